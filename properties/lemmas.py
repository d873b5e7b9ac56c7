"""Your own lemmas as Hypothesis properties on your own runs.

A run maps each of the lemma's symbols to a number, and each quantity to an array with an axis for each of its indices.
An axis one longer than its index starts at 0, as weights do. A key may also be the name of the symbol or quantity.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from numbers import Rational
from pprint import pformat
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy
from sympy import Symbol

from pacproof.errors import InputError
from pacproof.properties import extended_float as wide
from pacproof.properties.conjuncts import Conjunct, conjuncts_of
from pacproof.properties.evaluator import TOLERANCE, Evaluator, Table, Unbound
from pacproof.properties.expectations import ExactEvaluator, Laws, is_possible
from pacproof.properties.observations import Observation, Violation, merged
from pacproof.properties.shrinking import smallest_failure
from pacproof.properties.streaming import Observations
from pacproof.prover.assumption import Duty
from pacproof.prover.lemma import Lemma, Step
from pacproof.prover.terms import Binomial, Constant, Index, Law, Quantity, Term, parts

Run = Mapping[Any, Any]


@dataclass(frozen=True)
class Checked:
    findings: Sequence[Observation]  # on each hypothesis about the run, then on each conclusion
    counterexample: Run | None = None  # the smallest run found that violates one
    left_out: Mapping[str, int] = field(default_factory=dict)  # how many runs broke each hypothesis that selects them

    @property
    def passed(self) -> bool:
        """A statement whose premise never held, or that could not be evaluated, has not passed."""
        return all(finding.passed for finding in self.findings)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        def verdict(finding: Observation) -> str:
            return "holds" if finding.passed else "FAILS" if finding.violation else "undecided"

        lines = [f"{verdict(finding):9} {finding.name}: {finding}" for finding in self.findings]
        lines += [f"{'selects':9} {name}: {count:,} runs were left out" for name, count in self.left_out.items()]
        if self.counterexample is not None:
            run = {getattr(key, "__name__", str(key)): value for key, value in self.counterexample.items()}
            lines.append(f"smallest run: {pformat(run, compact=True, sort_dicts=False)}")
        return "\n".join(lines)


def check_run(claim: Lemma | Step, run: Run, *, tolerance: float = TOLERANCE) -> Checked:
    """Hold one run to a lemma, or to one of its conclusions."""
    judged = _Property(claim, tolerance)
    checked = Checked(judged.findings(run), None, judged.left_out)
    return replace(checked, counterexample=run) if any(each.violation for each in checked.findings) else checked


def check_runs(
    claim: Lemma | Step, runs: SearchStrategy[Run], *, examples: int = 100, seed: int = 0, tolerance: float = TOLERANCE
) -> Checked:
    """Let Hypothesis look for a run that violates a hypothesis or a conclusion, and shrink it."""
    if not isinstance(runs, SearchStrategy):
        raise InputError(f"runs is a {type(runs).__name__}: pass a Hypothesis strategy, or call check_run on one run")
    judged = _Property(claim, tolerance)
    totals = [Observation(name) for name in judged.statements]
    last_failure: list[Observation] = []

    def fails(run: Run) -> bool:
        findings = judged.findings(run)
        totals[:] = merged([*findings, *totals])  # the latest violation is kept, and it is the smallest
        if any(finding.violation for finding in findings):
            last_failure[:] = findings
            return True
        return False

    counterexample = smallest_failure(runs, fails, examples, seed)
    for place, finding in enumerate(last_failure):
        if totals[place].violation and not finding.violation:
            violation = totals[place].violation
            assert violation
            totals[place] = replace(
                totals[place], violation=replace(violation, relation=f"in a larger run, {violation.relation}")
            )
    for name in (name for name in judged.unstated if judged.left_out.get(name)):
        remedy = 'give it duty="user" if it selects inputs, or duty="algorithm" if the code must meet it'
        warnings.warn(f"{judged.left_out[name]:,} runs broke {name} and were left out: {remedy}", stacklevel=2)
    return Checked(totals, counterexample, judged.left_out)


def lemma_test(claim: Lemma | Step, runs: SearchStrategy[Run], **options: Any) -> Callable[[str], None]:
    """`test_bound = lemma_test(lemma, runs)` is one pytest test for each statement. Options as for `check_runs`."""
    import pytest

    results: list[Checked] = []

    @pytest.mark.parametrize("statement", list(_Property(claim).statements))
    def test(statement: str) -> None:
        results[:] = results or [check_runs(claim, runs, **options)]
        own = replace(results[0], findings=[each for each in results[0].findings if each.name == statement])
        if not own.passed:
            pytest.fail(str(own), pytrace=False)

    return test


class _Property:
    """A hypothesis selects runs if it is the user's duty or, with no duty stated, is on parameters alone.

    Any other is checked.
    """

    def __init__(self, claim: Lemma | Step, tolerance: float = TOLERANCE) -> None:
        if not isinstance(claim, Lemma | Step):
            raise InputError(f"{claim!r} is neither a Lemma nor a conclusion of one")
        lemma, conclusions = (claim, claim.conclusions) if isinstance(claim, Lemma) else (claim.lemma, [claim])
        if not conclusions:
            raise InputError(f"{lemma.name} concludes nothing: end it with conclude(...)")
        self.tolerance, self.laws = tolerance, Laws(each.statement for each in lemma.assumptions)
        self.selecting: dict[str, tuple[Conjunct, ...]] = {}
        self.statements: dict[str, tuple[Conjunct, ...]] = {}
        self.unstated = {each.name for each in lemma.assumptions if each.whose is Duty.UNSTATED}
        for each in lemma.assumptions:
            clauses, on_parameters = (
                conjuncts_of(each.statement),
                not any(isinstance(part, Quantity) for part in parts(each.statement)),
            )
            if each.whose is Duty.WORLD or (each.whose is Duty.UNSTATED and on_parameters):
                self.selecting[each.name] = self.selecting.get(each.name, ()) + clauses
            else:
                self.statements[each.name] = self.statements.get(each.name, ()) + clauses
        self.left_out = dict.fromkeys(self.selecting, 0)
        self.statements |= {step.name: conjuncts_of(step.statement) for step in conclusions}
        stated = [*(each.statement for each in lemma.assumptions), *(step.statement for step in conclusions)]
        used = [part for statement in stated for part in parts(statement)]
        kinds = {type(part): part for part in used if isinstance(part, Quantity)}
        indices = [*(index for part in kinds.values() for index in part.indices), *used]
        self.indices = list(dict.fromkeys(index for index in indices if isinstance(index, Index)))
        symbols = [*used, *(symbol for index in self.indices for symbol in index.size.free_symbols)]
        self.keys: dict[str, Any] = {kind.__name__: kind for kind in kinds}
        self.keys |= {part.name: part for part in symbols if isinstance(part, Symbol) and not isinstance(part, Index)}

    @np.errstate(all="ignore")
    def findings(self, run: Run) -> list[Observation]:
        evaluator = ExactEvaluator(Evaluator(self.indices, self._bindings(run), tolerance=self.tolerance), self.laws)
        try:
            broken = [name for name, own in self.selecting.items() if any(_judged(c, evaluator).violation for c in own)]
        except Unbound as reason:
            return [Observation(name, skipped=str(reason)) for name in self.statements]
        for name in broken:
            self.left_out[name] += 1
        if broken:
            return [Observation(name, cases=1) for name in self.statements]
        tally = Observations(self.statements)
        laws = {clause: _judged(clause, evaluator) for clause in tally.found if isinstance(clause.claim, Law)}
        tally.judge(evaluator, [clause for clause in tally.found if clause not in laws])
        tally.found |= laws
        return tally.findings()

    def _bindings(self, run: Run) -> dict[Term, Any]:
        if not isinstance(run, Mapping):
            raise InputError(f"a run is a {type(run).__name__}: it must be a dict with the keys {', '.join(self.keys)}")
        named = {_name(key): value for key, value in run.items()}
        if missing := [name for name, key in self.keys.items() if name not in named and not isinstance(key, Constant)]:
            raise InputError(f"the run has no value for {', '.join(missing)}: its keys are {', '.join(named)}")
        given = {key: named[name] for name, key in self.keys.items() if name in named}
        bindings = {key: _number(key, value) for key, value in given.items() if isinstance(key, Symbol)}
        sizes = Evaluator(self.indices, bindings)
        return bindings | {key: _table(key, value, sizes) for key, value in given.items() if isinstance(key, type)}


def _judged(clause: Conjunct, evaluator: Evaluator) -> Observation:
    """Hypothesis's draws are no random sample, so a law can be seen to fail here, but never to hold."""
    if not isinstance(clause.claim, Law):
        return clause.judge(evaluator)
    unseen = Observation(
        "", skipped="a law needs random draws: audit the code with a Spec, or say that it is the user's duty"
    )
    if not isinstance(clause.claim, Binomial):
        return unseen
    values = (wide.narrowed(evaluator.value(each)) for each in clause.claim.args[:3])
    share, trials, mean, applies = np.broadcast_arrays(*values, clause.applies(evaluator))
    if not (wrong := applies & ~is_possible(share, trials, mean, evaluator.tolerance)).any():
        return unseen
    required = f"a share that {trials[wrong][0]:,.0f} trials of chance {mean[wrong][0]:.6g} can give"
    return Observation("", 1, 1, violation=Violation(str(clause.claim), f"{share[wrong][0]:.13g}", required, {}))


def _name(key: Any) -> str:
    return key.__name__ if isinstance(key, type) else type(key).__name__ if isinstance(key, Quantity) else str(key)


def _number(symbol: Term, value: Any) -> Any:
    array = _array(str(symbol), value)
    if array.ndim or (symbol.is_integer and array % 1):
        raise InputError(f"{symbol} = {value!r} is not one {'whole ' if symbol.is_integer else ''}number")
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    return Fraction(int(array)) if array % 1 == 0 else np.float64(array)


def _table(kind: Any, value: Any, sizes: Evaluator) -> Table:
    array, lengths = _array(kind.__name__, value), tuple(len(sizes.span(index)) for index in kind.indices)
    if not array.size and 0 in lengths:
        array = array.reshape(lengths)
    extra = [actual - length for actual, length in zip(array.shape, lengths, strict=False)]
    if array.ndim != len(lengths) or not set(extra) <= {0, 1}:
        raise InputError(
            f"{kind.__name__} has shape {array.shape}, but its indices {kind.indices} run to {lengths}: "
            "give each axis that length, or one more to start it at 0"
        )
    return Table(array, tuple(1 - more for more in extra))


def _array(name: str, value: Any) -> Any:
    try:
        array = np.asarray(value)
        if array.dtype.kind not in "biufO":
            raise TypeError
        array = array if array.dtype.kind in "biu" else array.astype(float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"the run's {name} is not a number, or an array of numbers with rows of one length") from None
    if np.isnan(array).any():  # it would make a premise false, and so pass unseen
        raise InputError(f"the run's {name} holds NaN: the run went wrong before it could be judged")
    return array
