"""The rules that a step may name. Each is taken on trust, so each is small, and says what it needs and what it gives.

A rule that ranges over an index or over outcomes keeps only those suppositions that hold all along the range.
"""

from sympy import Add, And, Ge, Gt, Le, Lt, Mul, Not, Or, Pow, S
from sympy.core.relational import Eq, Relational

from pacproof.errors import InputError
from pacproof.prover.building import build, event, real
from pacproof.prover.functions import exp, log
from pacproof.prover.history import is_fixed, known_by, no_later
from pacproof.prover.inference import Goal, Inference, Misuse, Rule
from pacproof.prover.lemma import Step
from pacproof.prover.terms import (
    Binder,
    Binomial,
    ForAll,
    Ind,
    Independent,
    Index,
    Law,
    Mean,
    Pr,
    Quantity,
    Term,
    Total,
    free_indices,
    substitute,
    unfold,
)  # fmt: skip


def _without(step: Step, *indices: Index) -> tuple[Term, ...]:
    return tuple(kept for kept in step.supposed if not kept.free_symbols & set(indices))


def _index(over: Index) -> Index:
    if not isinstance(over, Index):
        raise InputError(f"a rule runs over an Index, and {over} is not one: declare it as Index(name, size)")
    return over


def _check_stands_for(value: Term, index: Index) -> None:
    if not (value.is_integer and is_fixed(value)):
        raise Misuse(f"{value} is not a fixed integer, so it cannot stand for {index}: for a random one, use Entry")


class _FromPremise(Rule):
    """A rule whose premise is an earlier step, or a claim to be proved on the spot."""

    def __init__(self, premise: Step | Term) -> None:
        self.premises = (premise,) if isinstance(premise, Step) else ()
        self.premise = premise.claim if isinstance(premise, Step) else event(premise)

    def relation(self) -> Relational:
        if not isinstance(self.premise, Le | Lt | Ge | Gt | Eq):
            raise Misuse(f"{type(self).__name__} needs an inequality or an equation, not {self.premise}")
        return self.premise


class summing(_FromPremise):
    """From a ≤ b at every index, Σa ≤ Σb."""

    trusts = "summing over players or rounds"

    def __init__(self, premise: Step | Term, over: Index) -> None:
        super().__init__(premise)
        self.index = _index(over)

    def apply(self, step: Step) -> Inference:
        each, supposed = self.relation(), _without(step, self.index)
        summed = each.func(Total(each.lhs, self.index), Total(each.rhs, self.index), evaluate=False)
        return Inference((Goal(each, supposed, f"holds for every {self.index}"),), (Goal(summed, supposed),))


class one_term(Rule):
    """If every term is nonnegative, each is at most the sum."""

    trusts = "a term is at most a nonnegative sum"

    def __init__(self, body: Term, over: Index) -> None:
        self.body, self.index = real(body), _index(over)

    def apply(self, step: Step) -> Inference:
        supposed = _without(step, self.index)
        return Inference(
            (Goal(Ge(self.body, 0, evaluate=False), supposed, "every term is nonnegative"),),
            (Goal(Le(self.body, Total(self.body, self.index), evaluate=False), supposed),),
        )


class averaging(_FromPremise):
    """From a ≤ b on every outcome, E[a] ≤ E[b], given what is known at a time."""

    trusts = "averaging an inequality, as in Markov's, with finite expectations"

    def __init__(self, premise: Step | Term, given: Term = 0) -> None:
        super().__init__(premise)
        self.time = real(given)

    def apply(self, step: Step) -> Inference:
        each = self.relation()
        supposed = tuple(kept for kept in step.supposed if known_by(kept, self.time))
        averaged = each.func(Mean(each.lhs, self.time), Mean(each.rhs, self.time), evaluate=False)
        return Inference((Goal(each, supposed, "holds on every outcome"),), (Goal(averaged, supposed),))


class independence(Rule):
    """If X is independent of what is known at a time, so is a function of X: its mean then is its mean at time 0."""

    trusts = "independence"

    def __init__(self, law: Step | Term, function: Term) -> None:
        self.premises, law = ((law,), law.claim) if isinstance(law, Step) else ((), law)
        if not isinstance(law, Independent):
            raise InputError(f"independence starts from Independent(X, time), and not from {law}")
        self.law, self.function = law, real(function)

    def apply(self, step: Step) -> Inference:
        if not self._varies_only_with_it(unfold(self.function)):
            raise Misuse(f"{self.function} depends on more than {self.law.args[0]}: take the other factors out first")
        before, after = (Mean(self.function, time) for time in self.law.times)
        defined = Goal(Eq(before + after, before + after, evaluate=False), step.supposed, "the function is defined")
        return Inference(
            (Goal(self.law, step.supposed, "the variable is independent"), defined),
            (Goal(Eq(after, before, evaluate=False), step.supposed),),
        )

    def _varies_only_with_it(self, part: Term) -> bool:
        if part == unfold(self.law.args[0]) or all(known_by(part, time) for time in self.law.times):
            return True
        return not isinstance(part, Quantity | Binder | Mean | Law) and all(map(self._varies_only_with_it, part.args))


class moments(Rule):
    """From Binomial(X, n, μ): X and μ lie in [0, 1], E[X] = μ, and E[exp(tilt·n·X)] = (1 − μ + μ·exp(tilt))ⁿ."""

    trusts = "the moments of an average of coins"

    def __init__(self, law: Step | Term, tilt: Term = 0) -> None:
        self.premises, law = ((law,), law.claim) if isinstance(law, Step) else ((), law)
        if not isinstance(law, Binomial):
            raise InputError(f"moments starts from Binomial(X, n, mean), and not from {law}")
        self.law, self.tilt = law, real(tilt)

    def apply(self, step: Step) -> Inference:
        share, n, mean, time = self.law.args
        for each in (n, mean, self.tilt):
            if not known_by(each, time):
                raise Misuse(f"{each} must be known at time {time}, when the coins are thrown")
        between = (Le(*pair, evaluate=False) for each in (share, mean) for pair in ((0, each), (each, 1)))
        tilted = Mean(exp(build(Mul, [self.tilt, n, share])), time)
        one_coin = build(Add, [S.One, -mean, build(Mul, [mean, exp(self.tilt)])])
        gives = (
            *between,
            Eq(Mean(share, time), mean, evaluate=False),
            Eq(tilted, exp(n * log(one_coin)), evaluate=False),
        )
        return Inference(
            (
                Goal(self.law, step.supposed, "the variable is an average of coins"),
                Goal(Ge(n, 1, evaluate=False), step.supposed, "there is a coin"),
                Goal(Eq(tilted, tilted, evaluate=False), step.supposed, "the tilt is defined"),
            ),
            tuple(Goal(each, step.supposed) for each in gives),
        )


def markov(variable: Term, level: Term, given: Term = 0) -> Rule:
    """Pr[variable ≥ level] ≤ E[variable]/level."""
    variable, level = real(variable), real(level)
    return averaging(
        Le(
            Ind(Ge(variable, level, evaluate=False)),
            build(Mul, [variable, build(Pow, [level, S.NegativeOne])]),
            evaluate=False,
        ),
        given,
    )


def _outermost_means(part: Term) -> set[Term]:
    return {part} if isinstance(part, Mean) else set().union(*map(_outermost_means, part.args))


class _Inclusion(Rule):
    """For a claim such as Pr[A] ≤ Pr[B] + Pr[C]: show that A lies within B or C."""

    trusts = averaging.trusts

    def apply(self, step: Step) -> Inference:
        means = _outermost_means(step.claim)
        if len({mean.given for mean in means}) != 1:
            raise Misuse("inclusion compares probabilities that are all given the same history")
        return averaging(substitute(step.claim, {mean: mean.body for mean in means}), means.pop().given).apply(step)


inclusion = _Inclusion()


class union_bound(_FromPremise):
    """From Pr[bad | anything] ≤ b at every index, the chance of any bad event is at most b times their number."""

    trusts = "the union bound"

    def __init__(self, premise: Step | Term, *over: Index) -> None:
        super().__init__(premise)
        if not over:
            raise InputError("union_bound needs the index to run over, as in union_bound(step, i)")
        self.indices = tuple(map(_index, over))

    def apply(self, step: Step) -> Inference:
        each = self.relation()
        chance, bound = each.args
        if not (isinstance(each, Le | Lt) and isinstance(chance, Mean) and isinstance(chance.body, Ind)):
            raise Misuse(f"the union bound starts from Pr[event] ≤ bound, not from {each}")
        if not is_fixed(bound) or free_indices(bound) & set(self.indices) or not no_later(real(0), chance.given):
            raise Misuse(f"the union bound needs one fixed bound for all events, and {bound} varies")
        supposed = tuple(kept for kept in _without(step, *self.indices) if is_fixed(kept))
        never = Not(chance.body.args[0])
        for index in self.indices:
            never = ForAll(never, index)
        total = Le(Pr(Not(never)), Mul(*(index.size for index in self.indices)) * bound, evaluate=False)
        return Inference((Goal(each, supposed, "holds for every event of the union"),), (Goal(total, supposed),))


class every(_FromPremise):
    """From a claim at an arbitrary index, the event that it holds at all of them."""

    trusts = "from any index to all or one"

    def __init__(self, premise: Step | Term, over: Index) -> None:
        super().__init__(premise)
        self.index = _index(over)

    def apply(self, step: Step) -> Inference:
        supposed = _without(step, self.index)
        return Inference(
            (Goal(self.premise, supposed, f"holds for every {self.index}"),),
            (Goal(ForAll(self.premise, self.index), supposed),),
        )


class at(every):
    """From a claim at an arbitrary index, the claim at a particular one."""

    def __init__(self, premise: Step | Term, index: Index, value: Term) -> None:
        super().__init__(premise, index)
        self.value = real(value)

    def apply(self, step: Step) -> Inference:
        _check_stands_for(self.value, self.index)
        supposed = _without(step, self.index)
        within = And(Ge(self.value, 1, evaluate=False), Le(self.value, self.index.size, evaluate=False))
        return Inference(
            (*super().apply(step).needs, Goal(within, supposed, f"{self.value} is a value of {self.index}")),
            (Goal(substitute(self.premise, {self.index: self.value}), supposed),),
        )


class substituting(Rule):
    """Where an index equals a value, a term is the same at both."""

    trusts = "equals for equals"

    def __init__(self, body: Term, index: Index, value: Term) -> None:
        self.body, self.index, self.value = real(body), _index(index), real(value)

    def apply(self, step: Step) -> Inference:
        _check_stands_for(self.value, self.index)
        same = Eq(self.body, substitute(self.body, {self.index: self.value}), evaluate=False)
        return Inference(
            (Goal(Eq(self.body, self.body, evaluate=False), step.supposed, "the term is defined"),),
            (Goal(same, (*step.supposed, Eq(self.index, self.value, evaluate=False))),),
        )


class induction(Rule):
    """From P(0), and P(r) wherever P(r − 1): P before and after each round, and so after the last."""

    trusts = "induction over rounds"

    def __init__(self, invariant: Term, over: Index) -> None:
        self.invariant, self.index = event(invariant), _index(over)

    def apply(self, step: Step) -> Inference:
        supposed, index = _without(step, self.index), self.index
        first, before, last = (substitute(self.invariant, {index: value}) for value in (0, index - 1, index.size))
        return Inference(
            (
                Goal(first, supposed, "the induction's base"),
                Goal(self.invariant, (*supposed, before), "the induction's step"),
            ),
            tuple(Goal(claim, supposed) for claim in (before, self.invariant, last)),
        )


class cases(Rule):
    """From steps under different suppositions, what each of them implies, if together they leave no case out."""

    trusts = "exhaustive cases"

    def __init__(self, *branches: Step) -> None:
        self.premises = branches

    def apply(self, step: Step) -> Inference:
        splits = [tuple(own for own in branch.supposed if own not in step.supposed) for branch in self.premises]
        return Inference(
            (
                Goal(
                    Or(*(Not(Goal(S.false, split).statement) for split in splits)),
                    step.supposed,
                    "the cases are exhaustive",
                ),
                *(Goal(step.claim, step.supposed + split, f"holds where {And(*split)}") for split in splits),
            ),
            (Goal(step.claim, step.supposed),),
        )
