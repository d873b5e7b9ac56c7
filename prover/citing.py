"""Using one lemma's conclusion in another: every hypothesis of the first must be met in the second."""

from collections.abc import Mapping

from sympy import Eq, Ge, Gt, Le, Lt, Ne, S, Symbol

from pacproof.prover.building import real, rebuild
from pacproof.prover.history import is_fixed, known_by
from pacproof.prover.lemma import Goal, Inference, Misuse, Rule, Step
from pacproof.prover.terms import Constant, Index, Law, Mean, Quantity, Term, free_indices, parts, unfold

_SIGNS = {"positive": Gt, "nonnegative": Ge, "negative": Lt, "nonpositive": Le, "nonzero": Ne}


class Citation(Rule):
    trusts = "citing a lemma, given the past"

    conclusion: Step

    def __init__(self, conclusion: Step, values: Mapping[Term | str, Term] | None = None, given: Term = 0) -> None:
        self.conclusion, self.time = conclusion, real(given)
        self.values = {key: real(value) for key, value in (values or {}).items()}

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
            horizon = self.time if any(isinstance(part, Mean | Law) for part in inside) else S.Infinity
            supposed = tuple(kept for kept in step.supposed if known_by(kept, horizon))
            values = self._resolved(inside)
            needs += [goal for old, new in values.items() for goal in _may_stand_for(old, new, horizon, supposed)]
            statements = [self._instance(unfold(statement), values) for statement in statements]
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
        values: dict[Term, Term] = {}
        for key, value in self.values.items():
            matches = [part for part in replaceable if key == (str(part) if isinstance(key, str) else part)]
            if len(matches) != 1:
                names = ", ".join(sorted(map(str, replaceable)))
                raise Misuse(f"{key} does not name one symbol of {self.conclusion.name}, which has {names}")
            if values.setdefault(matches[0], value) != value:
                raise Misuse(f"{key} is given two values in citing {self.conclusion.name}: keep one")
        return values

    def _instance(self, statement: Term, values: Mapping[Term, Term]) -> Term:
        """In one pass, so that no value is put into the new time, and no value's own expectations are moved to it."""
        if statement in values:
            return values[statement]
        args = [self._instance(arg, values) for arg in statement.args]
        return rebuild(statement, [*args[:-1], self.time] if isinstance(statement, Mean | Law) else args)


def _is_general(part: Term) -> bool:
    """Whether a part of a statement makes sense on any probability space, with no rounds and no clock."""
    if isinstance(part, Mean | Law):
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
