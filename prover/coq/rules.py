"""How a counterexample to the goal of each kernel rule gives one to a premise. The kernel's proof is only a hint."""

from collections.abc import Sequence
from contextlib import suppress

from pacproof.prover.coq import boxes, calculus
from pacproof.prover.coq.arithmetic import compare_logs, compare_powers
from pacproof.prover.coq.goals import proposition_of, term_of
from pacproof.prover.coq.lemmas import Lemmas, Rule
from pacproof.prover.coq.logic import afresh, by_cases, prove, read, refute, split, substituted
from pacproof.prover.coq.scope import Scope, Stuck, compared
from pacproof.prover.coq.statement import variable
from pacproof.prover.coq.syntax import Expr, Node, node, parts_of
from pacproof.prover.decide.kernel import rules
from pacproof.prover.decide.kernel.forms import subtrahends
from pacproof.prover.decide.kernel.goal import Proof
from pacproof.prover.decide.kernel.logic import Literal, Some, variables_of
from pacproof.prover.decide.kernel.poly import Intractable, Poly


def _last(lemmas: Lemmas, scope: Scope, proof: Proof) -> str:
    """The last premise, once the others are known."""
    for premise in proof.proofs[:-1]:
        lemmas.learn(scope, premise)
    return lemmas.apply(scope, proof.proofs[-1])


def _all(lemmas: Lemmas, scope: Scope, proof: Proof) -> str:
    for premise in proof.proofs:
        lemmas.learn(scope, premise)
    return refute(scope)


def _project(lemmas: Lemmas, scope: Scope, proof: Proof) -> str:
    goal, (premise,) = proof.step.goal, proof.step.premises
    for x in sorted(variables_of(*goal.facts.formulas) - variables_of(premise.claim, *premise.facts.formulas)):
        calculus.add_bounds(scope, goal, x)
    return _last(lemmas, scope, proof)


def _cases(lemmas: Lemmas, scope: Scope, proof: Proof) -> str:
    def among(inner: Scope, alternatives: Node, proofs: Sequence[Proof]) -> str:
        if len(proofs) == 1:
            return lemmas.apply(inner, proofs[0])
        rest = parts_of(alternatives)[1]
        return by_cases(inner, alternatives, lambda s: lemmas.apply(s, proofs[0]), lambda s: among(s, rest, proofs[1:]))

    (fact,) = proof.step.terms
    assert isinstance(fact, Some)
    return among(scope, proposition_of(fact, defined=True), proof.proofs)


def _split(lemmas: Lemmas, scope: Scope, proof: Proof) -> str:
    *defined, holds, fails = proof.proofs
    for premise in defined:
        lemmas.learn(scope, premise)
    test = proof.step.terms[0]
    assert isinstance(test, Literal)
    return split(
        scope, proposition_of(test), lambda s: lemmas.apply(afresh(s), holds), lambda s: lemmas.apply(afresh(s), fails)
    )


def _named(proof: Proof) -> dict[Node, Expr]:
    """The variables that a step mentions, each with the term that follows it."""
    polys = [term for term in proof.step.terms if isinstance(term, Poly)]
    return {variable(x.atoms[0].name): term_of(value) for x, value in zip(polys[::2], polys[1::2], strict=True)}


def _name(lemmas: Lemmas, scope: Scope, proof: Proof) -> str:
    return lemmas.apply(scope, proof.proofs[0], _named(proof))


def _substitute(lemmas: Lemmas, scope: Scope, proof: Proof) -> str:
    values = _named(proof)
    for x, value in values.items():
        prove(scope, node("=", x, value))
    for x, value in values.items():
        scope = substituted(scope, x, value, scope.given[node("=", x, value)])
    return lemmas.apply(scope, proof.proofs[0])


def _both_sides(lemmas: Lemmas, scope: Scope, proof: Proof) -> str:
    step, (signed, transformed) = proof.step, proof.proofs
    claim, (exponent,) = step.goal.claim, step.terms
    assert isinstance(claim, Literal) and isinstance(exponent, int)

    def made_the_step(smaller: Poly) -> bool:
        with suppress(Intractable):
            return rules.both_sides(step.goal, smaller, exponent) == step
        return False

    if (smaller := next(filter(made_the_step, subtrahends(claim.poly)), None)) is None:
        raise Stuck
    sides = term_of(claim.poly + smaller), term_of(smaller)
    lemmas.learn(scope, signed)
    for side in sides:  # the smaller is above the larger at a counterexample
        prove(scope, compared(side, ">=" if exponent else ">"))
    read(scope)
    if exponent:
        compare_powers(scope, *sides, exponent)
    else:
        compare_logs(scope, *sides)
    return lemmas.apply(scope, transformed)


RULES: dict[str, Rule] = {
    **dict.fromkeys(("plain", "algebra", "as_it_stands", "each_part"), _all),
    **dict.fromkeys(("forget", "one_part", "contrapose", "cut", "relax", "without_factors", "scale"), _last),
    **dict.fromkeys(("name", "name_ceiling"), _name),
    "cases": _cases,
    "split": _split,
    "substitute": _substitute,
    "both_sides": _both_sides,
    "project": _project,
    "monotone": calculus.monotone,
    "subdivide": boxes.subdivide,
    "concave": calculus.concave,
}
