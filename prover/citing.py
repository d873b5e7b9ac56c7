"""Using one lemma's conclusion in another: every hypothesis of the first must be met in the second."""

from collections.abc import Mapping

from sympy import Eq, Ge, Gt, Le, Lt, Ne, Symbol

from pacproof.prover.history import is_fixed, known_by
from pacproof.prover.lemma import Goal, Inference, Misuse, Rule, Step
from pacproof.prover.terms import (
    Binomial,
    Constant,
    Index,
    Mean,
    Quantity,
    Term,
    free_indices,
    parts,
    rebuild,
    substitute,
    term,
    unfold,
)  # fmt: skip

_SIGNS = {"positive": Gt, "nonnegative": Ge, "negative": Lt, "nonpositive": Le, "nonzero": Ne}


class Citation(Rule):
    trusts = "citing a lemma, given the past"

    conclusion: Step

    def __init__(self, conclusion: Step, values: Mapping[Term | str, Term] | None = None, given: Term = 0) -> None:
        self.conclusion, self.time = conclusion, term(given)
        self.values = {key: term(value) for key, value in (values or {}).items()}

    def apply(self, step: Step) -> Inference:
        cited = self.conclusion
        if cited.label is None:
            raise Misuse(f"{cited.name} is not a conclusion, so no other lemma may use it")
        statements = [cited.statement, *(assumption.statement for assumption in cited.lemma.assumptions)]
        inside = {part for statement in statements for part in parts(statement)}
        needs: list[Goal] = []
        values: dict[Term, Term] = {}
        if all(map(_is_general, inside)):
            # Without expectations it speaks of one outcome at a time, and holds at any.
            horizon = self.time if any(isinstance(part, Mean | Binomial) for part in inside) else term(float("inf"))
            supposed = tuple(kept for kept in step.supposed if known_by(kept, horizon))
            values = self._resolved(inside)
            needs += [goal for old, new in values.items() for goal in _may_stand_for(old, new, horizon, supposed)]
            statements = [substitute(self._retimed(unfold(statement)), values) for statement in statements]
        elif self.values or self.time != 0:
            raise Misuse(f"{cited.name} speaks of rounds or players: cite it as it stands, in its own symbols")
        else:
            supposed = tuple(kept for kept in step.supposed if is_fixed(kept) and not free_indices(kept))
        own = {assumption.statement for assumption in step.lemma.assumptions}
        for assumption, statement in zip(cited.lemma.assumptions, statements[1:], strict=True):
            if statement not in own:
                needs.append(Goal(statement, supposed, f"the hypothesis '{assumption.name}' of {cited.lemma.name}"))
        return Inference(tuple(needs), (Goal(statements[0], supposed),), frozenset(values))

    def _resolved(self, inside: set[Term]) -> dict[Term, Term]:
        replaceable = [
            part for part in inside if isinstance(part, Symbol | Quantity) and not isinstance(part, Constant)
        ]
        values = {}
        for key, value in self.values.items():
            matches = [part for part in replaceable if key in (part, str(part))]
            if len(matches) != 1:
                names = ", ".join(sorted(map(str, replaceable)))
                raise Misuse(f"{key} does not name one symbol of {self.conclusion.name}, which has {names}")
            values[matches[0]] = value
        return values

    def _retimed(self, statement: Term) -> Term:
        args = [self._retimed(arg) for arg in statement.args]
        return rebuild(statement, [*args[:-1], self.time] if isinstance(statement, Mean | Binomial) else args)


def _is_general(part: Term) -> bool:
    """Whether a part of a statement makes sense on any probability space, with no rounds and no clock."""
    if isinstance(part, Mean | Binomial):
        return bool(part.given == 0)
    if isinstance(part, Quantity):
        return not part.indices and not part.known_at.is_finite and not part.known_at.free_symbols
    return not isinstance(part, Index)


def _may_stand_for(old: Term, new: Term, horizon: Term, supposed: tuple[Term, ...]) -> list[Goal]:
    goals = [Goal(Eq(new, new, evaluate=False), supposed, f"the value of {old} is defined")]
    if isinstance(old, Quantity):
        return goals
    if not known_by(new, horizon):
        raise Misuse(f"{old} is a parameter, but {new} is not known at time {horizon}")
    for quality, holds in old._assumptions_orig.items():
        if holds and quality in _SIGNS:
            goals.append(Goal(_SIGNS[quality](new, 0, evaluate=False), supposed, f"the value of {old} is {quality}"))
        elif quality not in ("real", "commutative") and getattr(new, f"is_{quality}") != holds:
            raise Misuse(f"{old} is declared {quality}={holds}, which {new} is not known to be")
    return goals
