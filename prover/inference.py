"""What a rule is: it turns a step into goals to prove and facts to use."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from sympy import Implies

from pacproof.prover.building import Term

if TYPE_CHECKING:
    from pacproof.prover.lemma import Step


class Misuse(Exception):
    """A rule does not fit the step that names it."""


@dataclass(frozen=True)
class Goal:
    """A claim that must hold wherever the suppositions do."""

    claim: Term
    supposed: tuple[Term, ...] = ()
    role: str = ""  # what it is for, if it is not the step's own claim

    @property
    def statement(self) -> Term:
        statement = self.claim
        for condition in reversed(self.supposed):
            statement = Implies(condition, statement, evaluate=False)
        return statement


@dataclass(frozen=True)
class Inference:
    """If what it `needs` is proved, then what it `gives` holds."""

    needs: tuple[Goal, ...] = ()
    gives: tuple[Goal, ...] = ()
    renames: frozenset[Term] = frozenset()  # symbols of a cited lemma, which must hold for all their values


class Rule(ABC):
    """A way of reasoning that the checker takes on trust. All of them are in `rules` and `citing`."""

    trusts: ClassVar[str]
    premises: tuple[Step, ...] = ()  # earlier steps that it starts from
    conclusion: Step | None = None  # another lemma's result that it cites

    @abstractmethod
    def apply(self, step: Step) -> Inference: ...
