"""Statements about chance: as claims that draws can test, or as laws that the world can draw from."""

from __future__ import annotations

from dataclasses import dataclass, replace

from sympy import Add, Eq, Ge, Gt, Le, Lt, Mul, Ne, S

from pacproof.properties.conjuncts import Conjunct
from pacproof.properties.specs.timeline import Timeline, is_general
from pacproof.prover.building import AsWritten, Term, rebuild
from pacproof.prover.history import known_by
from pacproof.prover.printing import show
from pacproof.prover.terms import (
    Binomial,
    Ind,
    Independent,
    Index,
    Law,
    Mean,
    Quantity,
    Total,
    free_indices,
    substitute,
    unfold,
)


class Untestable(Exception):
    """The message says why, and what would help."""


@dataclass(frozen=True)
class ChanceClaim:
    """The mean of `drawn` stands in a relation to `bound`; or `drawn` is a binomial share, whose mean is `bound`."""

    name: str
    text: str
    premises: tuple[Term, ...]
    drawn: Term
    sign: str  # ≤, ≥ or =
    bound: Term
    trials: Term | None = None
    each_round: bool = False  # whether every round is a fresh draw, and not only every run
    is_conclusion: bool = False

    @property
    def is_one_of_many(self) -> bool:
        """Whether it gives the chance of each value of one draw, so that the chances of several values add."""
        event = self.drawn.args[0] if isinstance(self.drawn, Ind) and not self.premises else None
        if not (isinstance(event, Eq) and (values := [each for each in event.args if isinstance(each, Index)])):
            return False
        others = {index for term in self.terms for index in free_indices(term)} - set(values)
        return len(values) == 1 and len(others) <= self.each_round and event.count(values[0]) == 1

    @property
    def terms(self) -> tuple[Term, ...]:
        return (*self.premises, self.drawn, self.bound, *([] if self.trials is None else [self.trials]))


@dataclass
class WorldLaw:
    """What hypotheses say of the law of one of the world's quantities."""

    target: Term
    mean: Term | None = None
    trials: Term | None = None  # if it is a binomial share
    variance: Term | None = None
    chance: tuple[Term, Term] | None = None  # a value, which may be an index, and how likely it is

    @property
    def terms(self) -> list[Term]:
        return [each for each in (self.mean, self.trials, self.variance, *(self.chance or ())) if each is not None]


def is_about_chance(conjunct: Conjunct) -> bool:
    return any(isinstance(part, Mean | Law) for part in conjunct.parts)


def chance_claim(name: str, conjunct: Conjunct, timeline: Timeline) -> ChanceClaim:
    claim, premises, time = unfold(conjunct.claim), tuple(map(unfold, conjunct.premises)), timeline.time
    if any(premise.has(Mean, Law) for premise in premises):
        raise Untestable("its premise is itself a matter of chance")
    if isinstance(claim, Binomial):
        (drawn, trials, bound, given), sign = claim.args, "="
        times = {given}
    elif isinstance(claim, Le | Lt | Ge | Gt | Eq):
        claim = claim if claim.lhs.has(Mean) else claim.reversed
        terms = Add.make_args(claim.lhs - claim.rhs)
        drawn = Add(*(_without_means(each) for each in terms if each.has(Mean)))
        bound, trials = -Add(*(each for each in terms if not each.has(Mean))), None
        sign, times = {Le: "≤", Lt: "≤", Eq: "="}.get(type(claim), "≥"), {mean.given for mean in claim.atoms(Mean)}
    else:
        raise Untestable("no test of such a law is known: state instead what is likely given the past, with Pr or Mean")
    if not all(known_by(premise, given) for premise in premises for given in times):
        raise Untestable("its premise must be settled before the draw: give the premise's quantities their `known=`")
    given, *others = times
    each_round = time in conjunct.free and not others and known_by(drawn, substitute(given, {time: time + 1}))
    last = {} if each_round else {time: time.size}  # rounds that may depend on each other count as one draw

    def normal(statement: Term) -> Term:
        return timeline.normal(substitute(statement, last))

    found = ChanceClaim(name, show(conjunct.claim), tuple(map(normal, premises)), normal(drawn), sign, normal(bound))
    return replace(found, trials=None if trials is None else normal(trials), each_round=each_round)


def _without_means(statement: Term) -> Term:
    """A term with the same mean, by linearity and the tower rule."""
    if not statement.has(Mean):
        return statement
    if isinstance(statement, Mean):
        return _without_means(statement.body)
    random = [each for each in statement.args if each.has(Mean)]
    factors = [each for each in statement.args if each not in random] if isinstance(statement, Mul) else []
    linear = isinstance(statement, Add | Total | AsWritten) or (isinstance(statement, Mul) and len(random) == 1)
    if not linear or not all(known_by(each, mean.given) for each in factors for mean in statement.atoms(Mean)):
        raise Untestable(f"{show(statement)} is not linear in its means, so no single draw estimates it")
    return rebuild(statement, list(map(_without_means, statement.args)))


def world_law(conjunct: Conjunct, timeline: Timeline) -> WorldLaw:
    """An inequality is met at its edge."""
    claim = unfold(conjunct.claim)
    if isinstance(claim, Binomial) and not conjunct.premises:
        share, trials, mean = map(timeline.normal, claim.args[:3])
        found = WorldLaw(share, mean, trials)
    elif isinstance(claim, Le | Ge | Eq) and not conjunct.premises and sum(each.has(Mean) for each in claim.args) == 1:
        side, bound = claim.args if claim.lhs.has(Mean) else claim.args[::-1]
        found = _law_of(timeline.normal(side.body) if isinstance(side, Mean) else S.Zero, timeline.normal(bound))
    else:
        found = WorldLaw(S.Zero)
    stray = {index for each in found.terms for index in free_indices(each)} - free_indices(found.target)
    if not (isinstance(found.target, Quantity) and is_general(found.target)) or stray - set((found.chance or ())[:1]):
        raise Untestable(
            "inputs cannot be built to meet it: state the law of an input X as Binomial(X, n, p), Eq(Mean(X), m), "
            "Eq(Pr(Eq(X, value)), p), or its mean with Mean((X - m)**2) <= v"
        )
    return found


def is_joint(conjunct: Conjunct) -> bool:
    return bool(conjunct.premises) or isinstance(conjunct.claim, Independent)


def is_met_by_independence(conjunct: Conjunct, law: WorldLaw, timeline: Timeline) -> bool:
    """The world draws each entry afresh. So it is independent of the past, and two are uncorrelated."""
    claim = unfold(conjunct.claim)
    if isinstance(claim, Independent):
        fixed_law = all(known_by(each, S.Zero) for each in law.terms)
        return bool(
            timeline.normal(claim.args[0]) == law.target and fixed_law and not known_by(claim.args[0], claim.given)
        )
    if not (isinstance(claim, Eq) and isinstance(claim.lhs, Mean) and claim.rhs == 0 and law.mean is not None):
        return False
    apart = [
        set(each.args)
        for each in conjunct.premises
        if isinstance(each, Ne) and all(isinstance(a, Index) for a in each.args)
    ]
    one, body = law.target - law.mean, timeline.normal(claim.lhs.body)
    pairs = ((own, other) for both in apart for own in both & free_indices(law.target) for other in both - {own})
    return any(body == one * substitute(one, {own: other}) for own, other in pairs)


def _law_of(body: Term, bound: Term) -> WorldLaw:
    if isinstance(body, Ind) and isinstance(body.args[0], Eq):
        target, value = sorted(body.args[0].args, key=lambda each: not isinstance(each, Quantity))
        return (
            WorldLaw(target, chance=(value, bound)) if isinstance(value, Index) or value.is_number else WorldLaw(body)
        )
    if body.is_Pow and body.exp == 2:  # about any point, this bounds the variance, and is the variance about the mean
        inside = [each for each in Add.make_args(body.base) if isinstance(each, Quantity)]
        if len(inside) == 1:
            centre = inside[0] - body.base
            return WorldLaw(
                inside[0], None if isinstance(centre, Mean) and centre.body == inside[0] else centre, variance=bound
            )
    return WorldLaw(body, bound)
