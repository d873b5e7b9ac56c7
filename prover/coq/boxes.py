"""The kernel's branch and bound, with plain intervals in place of its Taylor bounds."""

from contextlib import suppress
from fractions import Fraction
from itertools import count

from pacproof.prover.coq.goals import term_of
from pacproof.prover.coq.intervals import Interval, Intervals
from pacproof.prover.coq.lemmas import Lemmas
from pacproof.prover.coq.logic import assume, prove, refute
from pacproof.prover.coq.scope import Scope, Stuck
from pacproof.prover.coq.script import lra
from pacproof.prover.coq.syntax import AND, Expr, Lacking, Node, node, show
from pacproof.prover.decide.kernel.goal import Proof
from pacproof.prover.decide.kernel.logic import Literal

BITS = 24
MAX_BOXES = 100  # with those that are halved: Coq takes about a quarter of a second over each of the others


def _between(x: Expr, low: Fraction, high: Fraction) -> Node:
    return node(AND, node("<=", low, x), node("<=", x, high))


def subdivide(_: Lemmas, scope: Scope, proof: Proof) -> str:
    goal, script, boxes = proof.step.goal, scope.script, count()
    assert isinstance(goal.claim, Literal)
    f = term_of(goal.claim.poly)
    claim = node("<", 0, f)

    def positive(box: dict[Expr, Interval]) -> str:
        if next(boxes) > MAX_BOXES:
            raise Lacking("Taylor's remainder, for the rule `subdivide`")
        with suppress(Stuck):
            if (found := Intervals(script, BITS, box)(f)).low > 0:
                return f"apply (between_pos {found.proof}); {lra([])}"
        x = max(box, key=lambda x: (box[x].high - box[x].low) / (widths[x] or 1))
        low, high, known = box[x]
        middle, halves = (low + high) / 2, []
        for ends in ((low, middle), (middle, high)):
            start, name = script.position, script.hypothesis()
            tactic = script.block(start, f"intros {name}", positive({**box, x: Interval(*ends, name)}))
            halves.append(script.have(node("->", _between(x, *ends), claim), tactic))
        return f"exact (bisect {show(middle)} {known} {' '.join(halves)})"

    whole = {}
    for atom in sorted(goal.claim.poly.variables):
        x, (low, high) = term_of(atom.poly), map(Fraction, goal.facts.signs.range(atom.poly)[:2])
        whole[x] = Interval(low, high, prove(scope, _between(x, low, high)))
    widths = {x: high - low for x, (low, high, _) in whole.items()}
    assume(scope, claim, script.have(claim, positive(whole)))
    return refute(scope)
