"""A linked proof: the standing of each result, computed from its own steps and from those that it rests on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum

from pacproof.prover import linearity
from pacproof.prover.checker import Outcome, check_step
from pacproof.prover.lemma import Lemma, Step, lemmas_in
from pacproof.prover.terms import Constant, Term
from pacproof.prover.verdict import Verdict


class Standing(StrEnum):
    PROVED = "proved"
    TRUSTED = "trusted"  # cited from elsewhere
    BROKEN = "broken"  # rests on a refuted step: the proof fails, though the statement may still be true
    UNKNOWN = "unknown"


class Proof:
    """Steps are checked when first asked about, so a question about one theorem costs only that theorem.

    `values` replaces constants, and may pin parameters too: the proof then speaks of that one point.
    """

    def __init__(self, lemmas: Iterable[Lemma | Step] = (), values: Mapping[Term, Term] | None = None) -> None:
        self.lemmas, self.values = lemmas_in(lemmas), dict(values or {})
        self._outcomes: dict[Step, Outcome] = {}

    def changed(self, values: Mapping[Constant, Term]) -> Proof:
        """The same proof with other values for some constants. Steps that never met those keep their outcomes."""
        other = Proof(self.lemmas, {**self.values, **values})
        other._outcomes = {step: old for step, old in self._outcomes.items() if old.constants.isdisjoint(values)}
        return other

    def outcome(self, step: Step) -> Outcome:
        if step not in self._outcomes:
            self._outcomes[step] = check_step(step, self.values)
        return self._outcomes[step]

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
        steps = (lemma.hypotheses, *lemma.steps) if isinstance(result, Lemma) else (result,)
        verdicts = {self.outcome(step).verdict for step in self.failures(*steps)}
        if Verdict.REFUTED in verdicts:
            return Standing.BROKEN
        if verdicts or not lemma.conclusions:
            return Standing.UNKNOWN
        return Standing.TRUSTED if lemma.source else Standing.PROVED

    @property
    def steps(self) -> list[Step]:
        return [step for lemma in self.lemmas for step in (lemma.hypotheses, *lemma.steps)]

    @property
    def trusted_rules(self) -> list[str]:
        return [linearity.TRUSTS, *sorted({trust for step in self.steps for trust in self.outcome(step).trusts})]
