"""The trusted core: all that can make a theorem, and the last check of every verdict.

Anything else in `prover/` only proposes rules and points, or shows results. A mistake there can cost an answer, and
cannot give a wrong one. Beyond this list we trust Python, z3, FLINT and Arb, and SymPy's sums, products and powers.
"""

from collections.abc import Mapping, Sequence

from pacproof.prover.claims.terms import Statement, opposite, variables
from pacproof.prover.decide.kernel import boxes, calculus, induction, jensen, rules, sums, taylor
from pacproof.prover.decide.kernel.goal import Facts, Goal, Proof
from pacproof.prover.decide.kernel.logic import conjuncts
from pacproof.prover.decide.kernel.poly import Atom, Poly
from pacproof.prover.decide.kernel.translate import atom_of, holds_at, translate

LINKED_RULES = "the rules of linked proofs"
# Modules and packages under `prover`, by what each is trusted with. A test holds their imports to this list.
MODULES = {
    "reading a claim": ("claims",),
    "algebra, bounds and the rules below": ("decide.kernel", "trusted", "verdict"),
    "that terms are defined and assumptions can hold": ("decide.asking", "decide.questions", "decide.decision"),
    "that a stored proof is checked again": ("decide.recalling",),
    "reading a proof as it was written": (
        "terms",
        "functions",
        "notation",
        "building",
        "inert",
        "floats",
        "loading",
        "rewriting",
        "as_written",
        "foreign",
        "unrun",
        "specification",
    ),
    LINKED_RULES: ("assumption", "inference", "lemma", "rules", "citing", "linearity", "binders", "history"),
    "from a step to inequalities": ("domain", "flatten", "plain_sums", "premises", "goals", "checker"),
    "that hypotheses can be met, and what rests on what": ("models", "proof"),
    "showing what was checked": ("printing", "decide.printing"),
}

# Each gives a step from a goal to premises that imply it.
RULES = (
    *(rules.plain, rules.algebra, rules.as_it_stands, boxes.subdivide),
    *(rules.forget, rules.each_part, rules.one_part, rules.contrapose, rules.cases, rules.split, rules.cut),
    *(rules.substitute, rules.name, rules.name_gap, rules.relax, rules.name_ceiling, rules.name_lambertw),
    *(rules.parity, rules.generalise, rules.combine, rules.symmetry, rules.exponentials),
    *(rules.without_factors, rules.both_sides, rules.scale),
    *(calculus.project, calculus.monotone, calculus.concave, jensen.jensen),
    *(induction.induction, induction.recurrence, induction.stirling, induction.wendel),
    *(sums.peel, sums.product_as_sum, sums.telescope, sums.decays, sums.compare_series, taylor.taylor),
)
_MAKERS = frozenset(rule.__code__ for rule in RULES)


def goal_of(facts: Sequence[Statement], claim: Statement) -> Goal:
    return Goal(Facts(tuple(part for fact in facts for part in conjuncts(translate(fact)))), translate(claim))


def simplified(goal: Goal) -> Goal:
    return Goal.of(Facts.of(goal.facts.formulas), goal.claim)


def proves(proof: Proof, facts: Sequence[Statement], claim: Statement) -> bool:
    """Whether the proof is of this very goal, each step was made by a rule above, and each premise is closed."""
    goal = goal_of(facts, claim)
    if proof.step.goal != goal and proof.step.goal != simplified(goal):
        return False
    pending, seen = [proof], set()
    while pending:
        if id(part := pending.pop()) not in seen:
            if part.step.maker not in _MAKERS or tuple(each.step.goal for each in part.proofs) != part.step.premises:
                return False
            seen.add(id(part))
            pending += part.proofs
    return True


def refutes(point: Mapping[Atom, Poly], facts: Sequence[Statement], claim: Statement) -> bool:
    """Whether the facts, as written, are certainly true at the point, and the claim certainly false."""
    complete = all(atom_of(variable) in point for variable in variables(*facts, claim))
    return complete and all(holds_at(point, statement) for statement in (*facts, opposite(claim)))
