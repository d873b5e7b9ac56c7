"""A linked proof: the standing of each result, computed from its own steps and from those that it rests on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from sympy import Symbol

from pacproof.errors import InputError
from pacproof.parallel import dwindling, on_every_core
from pacproof.prover import linearity
from pacproof.prover.building import real
from pacproof.prover.checker import Outcome, check_step, counterexample
from pacproof.prover.decide.kernel.clock import checked_seconds
from pacproof.prover.decide.search.store import Store
from pacproof.prover.history import is_fixed
from pacproof.prover.lemma import Lemma, Step, lemmas_in
from pacproof.prover.printing import Statement, show, statement_of
from pacproof.prover.terms import Constant, Index, Term, with_numbers
from pacproof.prover.verdict import STEP_SECONDS, Verdict

# A step and those that it uses, by their numbers, with the rules and the constants that it rests on.
_Proved = tuple[int, list[int], frozenset[str], frozenset[Constant]]


class Standing(StrEnum):
    PROVED = "proved"
    TRUSTED = "trusted"  # cited from elsewhere
    BROKEN = "broken"  # rests on a refuted step: the proof fails, though the statement may still be true
    UNKNOWN = "unknown"


class Proof:
    """Steps are checked when first asked about, so a question about one theorem costs only that theorem.

    `values` replaces constants, and may pin parameters too: the proof then speaks of that one point.
    `seconds` is the time limit for each step.
    """

    def __init__(
        self,
        lemmas: Iterable[Lemma | Step] = (),
        values: Mapping[Term, Term] | None = None,
        seconds: float = STEP_SECONDS,
    ) -> None:
        self.lemmas, self.seconds = lemmas_in(lemmas), checked_seconds(seconds)
        self.values = {key: real(value) for key, value in (values or {}).items()}
        for key, value in self.values.items():
            if not isinstance(key, Symbol) or isinstance(key, Index) or value.free_symbols or not is_fixed(value):
                raise InputError(
                    f"{key!r} cannot be {value}: each key must be a Constant or a symbol, and get a number"
                )
            if not isinstance(key, Constant) and any(key.name == each.name for each in self._constants):
                raise InputError(f"{key} is a symbol that only has the name of a constant: give the Constant itself")
            if key.is_integer and not value.is_integer:
                raise InputError(f"{key} is an integer, and cannot be {value}")
        self._store: Store | None = None
        self._outcomes: dict[Step, Outcome] = {}
        self._statements: dict[tuple[Lemma, int], Statement] = {}
        self._counterexamples: dict[Step, Mapping[Term, object] | None] = {}

    def checked(self, stored_in: Path | None = None) -> Proof:
        """Check every step now, on all cores. What the search finds is kept in the file, if one is given."""
        steps = self.steps
        number = {step: position for position, step in enumerate(steps)}
        waiting = [lemma for lemma in self.lemmas if lemma.hypotheses not in self._outcomes]
        store = self._store = Store(stored_in) if stored_in and waiting else None
        # Neighbours ask many of the same questions. The last are the longest, and should not be left to the end.
        batches = list(dwindling(waiting[::-1]))

        def proved_steps(position: int) -> tuple[list[_Proved], dict[str, bytes]]:
            outcomes = {step: self.outcome(step) for lemma in batches[position] for step in lemma.checks}
            proved = [
                (number[step], [number[used] for used in each.uses], each.trusts, each.constants)
                for step, each in outcomes.items()
                if each.verdict is Verdict.PROVED
            ]
            return proved, store.take_new() if store else {}

        results = on_every_core(proved_steps, len(batches))
        # A step that fails is left out here, and checked again when asked about, with its goal and its witness.
        for position, uses, trusts, constants in (each for proved, _ in results for each in proved):
            found = frozenset(steps[used] for used in uses), trusts, constants
            self._outcomes.setdefault(steps[position], Outcome(Verdict.PROVED, None, "", {}, *found))
        if store:
            store.save({key: entry for _, new in results for key, entry in new.items()})
        return self

    def outcome(self, step: Step) -> Outcome:
        if step not in self._outcomes:
            self._outcomes[step] = check_step(step, self.values, seconds=self.seconds, store=self._store)
        return self._outcomes[step]

    def counterexample(self, step: Step) -> Mapping[Term, object] | None:
        """For a refuted step, values at which its goal is false. None if it may be true, though it does not follow."""
        if step not in self._counterexamples and self.outcome(step).verdict is Verdict.REFUTED:
            self._counterexamples[step] = counterexample(step, self.outcome(step), self.values, self.seconds)
        return self._counterexamples.get(step)

    def support(self, *results: Step) -> Iterator[Step]:
        """The results and every step that they rest on, each after those that it uses."""
        seen: set[Step] = set()
        waiting = [(step, False) for step in reversed(results)]
        while waiting:
            step, expanded = waiting.pop()
            if expanded:
                yield step
            elif step not in seen:
                seen.add(step)
                used = sorted(self.outcome(step).uses, key=lambda each: (each.lemma.name, each.number), reverse=True)
                waiting += [(step, True), *((each, False) for each in used)]

    def failures(self, *results: Step) -> list[Step]:
        return [step for step in self.support(*results) if self.outcome(step).verdict is not Verdict.PROVED]

    def standing(self, result: Step | Lemma) -> Standing:
        lemma = result if isinstance(result, Lemma) else result.lemma
        steps = lemma.checks if isinstance(result, Lemma) else (result,)
        verdicts = {self.outcome(step).verdict for step in self.failures(*steps)}
        if Verdict.REFUTED in verdicts:
            return Standing.BROKEN
        if verdicts or not lemma.conclusions:
            return Standing.UNKNOWN
        return Standing.TRUSTED if lemma.source else Standing.PROVED

    @property
    def steps(self) -> list[Step]:
        return [step for lemma in self.lemmas for step in lemma.checks]

    @property
    def trusted_rules(self) -> list[str]:
        return [linearity.TRUSTS, *sorted({trust for step in self.steps for trust in self.outcome(step).trusts})]

    @cached_property
    def _constants(self) -> list[Constant]:
        return [each for lemma in self.lemmas for each in sorted(lemma.constants, key=str)]

    @cached_property
    def constants(self) -> dict[str, Constant]:
        """Every named constant in the lemmas' statements."""
        named: dict[str, Constant] = {}
        for each in self._constants:
            if (first := named.setdefault(each.name, each)) != each:
                raise InputError(
                    f"two constants are named {each.name}, of {first.value} and {each.value}: give each its own name"
                )
        return named

    @cached_property
    def changes(self) -> dict[Constant, Term]:
        """The constants that are checked at other values than their own."""
        return {key: value for key, value in self.values.items() if isinstance(key, Constant) and value != key.value}

    def statement(self, lemma: Lemma) -> Statement:
        """What the lemma says formally, at the values that are checked."""
        if (key := (lemma, len(lemma.steps))) not in self._statements:  # in a notebook, a lemma may grow
            self._statements[key] = statement_of(lemma, self.values)
        return self._statements[key]

    def prose(self, lemma: Lemma) -> str:
        """The author's words, unless they were written for other constants."""
        return "" if self.changes and self.changes.keys() & lemma.constants else lemma.says

    def shown(self, statement: Term) -> str:
        return show(self.with_numbers(statement))

    def with_numbers(self, statement: Term) -> Term:
        """The statement with each constant's value in place of its name."""
        return with_numbers(statement, self.values)

    def obligations(self) -> list[str]:
        """The polynomial problems that z3 found unsatisfiable, as SMT-LIB scripts for another solver to check."""
        decisions = (
            decision
            for step in self.steps
            for decision in check_step(step, self.values, seconds=self.seconds).decisions
        )
        return list(dict.fromkeys(script for decision in decisions for script in decision.obligations))
