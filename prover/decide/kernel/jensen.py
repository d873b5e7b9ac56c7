"""Jensen's inequality for powers and the logarithm, which covers Cauchy and Schwarz's, Hölder's and the means'."""

from collections.abc import Sequence

from pacproof.prover.decide.kernel.functions import divide, log, power
from pacproof.prover.decide.kernel.goal import Goal, Step
from pacproof.prover.decide.kernel.logic import Literal, all_of, at_least_zero, compare, domain
from pacproof.prover.decide.kernel.poly import Poly, Rational, total


def jensen(goal: Goal, exponent: Rational, weighted: Sequence[tuple[Poly, Poly]]) -> Step | None:
    """The sum of w f(u) is at least the total weight times f of the mean, for positive w and u, and convex f.

    f(u) is u^exponent; or its negative, for an exponent between 0 and 1; or -log(u), for exponent 0.
    """
    if not (isinstance(claim := goal.claim, Literal) and claim.is_inequality and weighted):
        return None
    positive = all_of(c for pair in weighted for each in pair for c in (*domain(each), compare(each, ">")))
    facts = goal.facts.plus(positive)

    def convex(u: Poly) -> Poly:
        return power(u, exponent, facts.signs) * (-1 if 0 < exponent < 1 else 1) if exponent else -log(u, facts.signs)

    weight = total(w for w, _ in weighted)
    spread = total(w * convex(u) for w, u in weighted)
    pooled = weight * convex(divide(total(w * u for w, u in weighted), weight))
    rest = Goal.of(facts, at_least_zero(claim.poly - spread + pooled, claim.strict))
    return Step(goal, "by Jensen's inequality, {0} >= {1}", (spread, pooled), (Goal.of(goal.facts, positive), rest))
