"""Writing a proof down. Nothing is decided here: `checker` does that."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import FrameType

from sympy import Eq, Ge, Gt, Le, Lt, S

from pacproof.errors import InputError
from pacproof.prover.assumption import Assumption
from pacproof.prover.building import Term, event, real
from pacproof.prover.citing import Citation
from pacproof.prover.inference import Goal, Inference, Rule
from pacproof.prover.terms import Constant, Index, Quantity, parts


@dataclass(frozen=True, eq=False)
class Step:
    """One claim of a lemma, with its reasons. Only a conclusion, which has a label, may be used by other lemmas."""

    lemma: Lemma = field(repr=False)
    claim: Term
    supposed: tuple[Term, ...]
    reasons: tuple[Step | Rule, ...]
    recalled: tuple[Step, ...]
    number: int
    place: str
    label: str | None = None

    @property
    def statement(self) -> Term:
        return Goal(self.claim, self.supposed).statement

    @property
    def named(self) -> list[Step]:
        """The steps and conclusions that its reasons take as they stand."""
        each = (reason.premises if isinstance(reason, Rule) else (reason,) for reason in self.reasons)
        return list(dict.fromkeys(fact for facts in each for fact in facts))

    @property
    def name(self) -> str:
        if self.label is None:
            return f"{self.lemma.name}, step {self.number}" if self.number else f"{self.lemma.name}, hypotheses"
        joint = ": " if self.label[:1].isalpha() else " " if self.label[1:2].isdigit() else ""
        return self.lemma.name + joint + self.label

    def __call__(self, values: Mapping[Term, Term] | None = None, /, given: Term = 0, **named: Term) -> Rule:
        """Cite this conclusion with other values for its symbols, and for the law given all that is known at a time."""
        return Citation(self, {**(values or {}), **named}, given)


@dataclass(frozen=True)
class Link:
    """The next line of a chain."""

    relation: Term
    right: Term
    reasons: tuple[Step | Rule, ...]
    place: str


def _link(relation: Term, right: Term, reasons: tuple[Step | Rule, ...]) -> Link:
    return Link(relation, real(right), reasons, _caller())


def le(right: Term, *by: Step | Rule) -> Link:
    """The link "≤ right" of a chain, with its reasons."""
    return _link(Le, right, by)


def lt(right: Term, *by: Step | Rule) -> Link:
    """The link "< right" of a chain, with its reasons."""
    return _link(Lt, right, by)


def ge(right: Term, *by: Step | Rule) -> Link:
    """The link "≥ right" of a chain, with its reasons."""
    return _link(Ge, right, by)


def gt(right: Term, *by: Step | Rule) -> Link:
    """The link "> right" of a chain, with its reasons."""
    return _link(Gt, right, by)


def eq(right: Term, *by: Step | Rule) -> Link:
    """The link "= right" of a chain, with its reasons."""
    return _link(Eq, right, by)


class Transitivity(Rule):
    trusts = "chains of inequalities"

    def __init__(self, links: list[Step]) -> None:
        self.premises = tuple(links)
        kinds = {type(link.claim) for link in links} - {Eq}
        if kinds & {Le, Lt} and kinds & {Ge, Gt}:
            raise InputError(f"the chain at {links[0].place} goes both up and down, so its ends are not related")
        relation = next((kind for kind in (Lt, Gt, Le, Ge) if kind in kinds), Eq)
        self.ends = relation(links[0].claim.lhs, links[-1].claim.rhs, evaluate=False)

    def apply(self, step: Step) -> Inference:
        return Inference(gives=(Goal(self.ends, self.premises[0].supposed),))


class Lemma:
    """Hypotheses, and steps that lead from them to one or more conclusions.

    `example` suggests values at which the hypotheses hold; it is checked, not believed. A lemma with a `source` is
    taken on trust from there, and `verify` lists it.
    """

    def __init__(
        self,
        name: str,
        says: str = "",
        *,
        given: Iterable[Assumption | Term] = (),
        example: Mapping[Term, Term] | None = None,
        source: str = "",
    ) -> None:
        if not all(isinstance(text, str) for text in (name, says, source)):
            raise InputError("a lemma's name, words and source are text: its hypotheses go in given=[...]")
        given = given if isinstance(given, Iterable) else [given]
        self.name, self.says, self.source = name, says, source
        self.example = {symbol: real(value) for symbol, value in (example or {}).items()}
        self.assumptions = tuple(dict.fromkeys(map(_assumption, given)))
        self.steps: list[Step] = []
        self.hypotheses = Step(self, S.true, (), (), (), 0, _caller())  # checks that they are defined and can be met
        self._supposed: tuple[Term, ...] = ()
        self._recalled: tuple[Step, ...] = ()
        if not _calling_frame().f_globals.get("__name__", "").startswith("pacproof."):
            for written in _recordings:
                written.append(self)

    def __repr__(self) -> str:
        return f"Lemma({self.name!r})"

    @property
    def checks(self) -> tuple[Step, ...]:
        """All that gets a verdict: the hypotheses, then each step."""
        return (self.hypotheses, *self.steps)

    @property
    def conclusions(self) -> list[Step]:
        return [step for step in self.steps if step.label is not None]

    @property
    def stated(self) -> list[Term]:
        """All that a reader is told: the hypotheses and the conclusions."""
        return [*(each.statement for each in self.assumptions), *(step.statement for step in self.conclusions)]

    @property
    def cites(self) -> list[Lemma]:
        named = [fact for step in self.steps for fact in step.named]
        adapted = [rule.conclusion for step in self.steps for rule in step.reasons if isinstance(rule, Rule)]
        return list(dict.fromkeys(fact.lemma for fact in (*named, *adapted) if fact and fact.lemma is not self))

    def assuming(self, names: Collection[str]) -> tuple[str, ...]:
        """The lemmas behind this one that have a hypothesis of one of these names, and this one last."""
        return tuple(each.name for each in lemmas_in([self]) if any(given.name in names for given in each.assumptions))

    @property
    def constants(self) -> set[Constant]:
        statements = [*(each.statement for each in self.assumptions), *(step.statement for step in self.steps)]
        inside = {part for statement in statements for part in parts(statement)}
        declared = [
            part.size if isinstance(part, Index) else part.known_at
            for part in inside
            if isinstance(part, Index | Quantity)
        ]
        return {part for part in inside.union(*map(parts, declared)) if isinstance(part, Constant)}

    @contextmanager
    def suppose(self, *conditions: Term) -> Iterator[None]:
        """Steps in this block claim to hold only where the conditions do: on an event, or in one case of several."""
        outer = self._supposed
        self._supposed += tuple(map(event, conditions))
        try:
            yield
        finally:
            self._supposed = outer

    def step(self, claim: Term, *by: Step | Rule) -> Step:
        """A claim that follows from the hypotheses, the earlier steps named in `by`, and the rules named there."""
        return self._add(event(claim), by, _caller())

    def chain(self, start: Term, *links: Link) -> Step:
        """start ≤ ... ≤ end. Each link is a step of its own; the result relates the two ends."""
        if not links or not all(isinstance(link, Link) for link in links):
            raise InputError(f"the chain at {_caller()} needs links after its start: le(...), lt(...) or eq(...)")
        steps, left = [], real(start)
        for link in links:
            steps.append(self._add(link.relation(left, link.right, evaluate=False), link.reasons, link.place))
            left = link.right
        if len(steps) == 1:
            return steps[0]
        ends = Transitivity(steps)
        return self._add(ends.ends, (ends,), _caller())

    def conclude(self, claim: Term | Step, *by: Step | Rule, label: str = "") -> Step:
        """State a result that other lemmas may cite: a claim with its reasons, or an earlier step."""
        if isinstance(claim, Step):
            claim, by = Goal(claim.claim, claim.supposed[len(self._supposed) :]).statement, (claim, *by)
        if any(step.label == label for step in self.steps):
            raise InputError(f"{self.name} has two conclusions labelled {label!r}: give each its own label")
        return self._add(event(claim), by, _caller(), label)

    def recall(self, *facts: Step) -> None:
        """Let every later step use these results without naming them, as it may use the hypotheses."""
        for fact in facts:
            self._recalled += (fact if fact.lemma is self else self._add(fact.statement, (fact,), _caller()),)

    def _add(self, claim: Term, reasons: tuple[Step | Rule, ...], place: str, label: str | None = None) -> Step:
        for reason in reasons:
            if not isinstance(reason, Step | Rule):
                raise InputError(f"{reason!r}, at {place}, is no reason: name an earlier step, a conclusion or a rule")
        self.steps.append(Step(self, claim, self._supposed, reasons, self._recalled, len(self.steps) + 1, place, label))
        return self.steps[-1]


_recordings: list[list[Lemma]] = []


@contextmanager
def recording() -> Iterator[list[Lemma]]:
    """Collect the lemmas that are written in this block, other than those of our own spec."""
    _recordings.append([])
    try:
        yield _recordings[-1]
    finally:
        _recordings.pop()


def lemmas_in(values: Iterable[object]) -> list[Lemma]:
    """The lemmas among a module's values, or behind its steps, and all that they cite; each after those it cites."""
    found: dict[Lemma, None] = {}
    entered: set[Lemma] = set()

    def visit(value: object) -> None:
        lemma = value.lemma if isinstance(value, Step) else value
        if isinstance(lemma, Lemma) and lemma not in entered:
            entered.add(lemma)
            for cited in lemma.cites:
                visit(cited)
            found[lemma] = None
        elif isinstance(value, list | tuple | set | dict):
            for member in value.values() if isinstance(value, dict) else value:
                if isinstance(member, Lemma | Step):
                    visit(member)

    for value in values:
        visit(value)
    return list(found)


def _assumption(given: Assumption | Term) -> Assumption:
    if isinstance(given, Assumption):
        return given
    unnamed = Assumption("", given)
    return replace(unnamed, name=str(unnamed.statement))


def _caller() -> str:
    """The file and line in the proof that is being written."""
    frame = _calling_frame()
    file = Path(frame.f_code.co_filename)  # a notebook's cell has a made-up one
    return f"line {frame.f_lineno}" if file.parent.name.startswith("ipykernel_") else f"{file.name}:{frame.f_lineno}"


def _calling_frame() -> FrameType:
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__") in (__name__, "contextlib"):
        frame = frame.f_back
    return frame
