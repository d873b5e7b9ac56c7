"""Terms and lemmas as text: what was checked, for a reader to hold against what was meant."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from sympy import And, Implies, Not, NumberSymbol, Or, S, Symbol
from sympy.printing.pretty.pretty_symbology import greek_unicode
from sympy.printing.str import StrPrinter

from pacproof.prover.building import Function, Term
from pacproof.prover.lemma import Lemma
from pacproof.prover.terms import Constant, Defined, ForAll, Index, Quantity, parts, unfold, with_numbers

_SIGNS = ("zero", "positive", "negative", "nonnegative", "nonpositive", "nonzero")
_READS_AS_A_FORMULA = re.compile(r"^[\d.]|[-\s+*/<>=!|&~,−·×÷±≤≥≠]|\^\d")


@dataclass(frozen=True)
class Statement:
    """A lemma, formally. A hypothesis or a conclusion holds at every value of its free indices."""

    variables: list[str]  # what each name is: these are hypotheses too
    hypotheses: list[tuple[str, str]]  # each with its name, or with ""
    definitions: list[str]
    conclusions: list[tuple[str, str]]  # each with its label


def statement_of(lemma: Lemma, values: Mapping[Term, Term]) -> Statement:
    def shown(statement: Term) -> str:
        return show(with_numbers(statement, values))

    hypotheses = [(each.label, shown(each.statement)) for each in lemma.assumptions if each.statement is not S.true]
    pinned = (part for part in names_in(lemma.stated) if part in values and not isinstance(part, Constant))
    return Statement(
        variables(lemma.stated, shown),
        [*hypotheses, *(("", f"{show(part)} = {show(values[part])}") for part in pinned)],
        list(dict.fromkeys(f"{show(part)} := {shown(part.body)}" for part in definitions(lemma.stated))),
        [(step.label or "", shown(step.statement)) for step in lemma.conclusions],
    )


def variables(statements: Iterable[Term], shown: Callable[[Term], str]) -> list[str]:
    """What each name in the statements is, as in "n, T integer"."""
    kinds: dict[str, list[Term]] = {}
    for part in names_in(statements):
        if isinstance(part, Index):
            kinds.setdefault(f"= 1..{shown(part.size)}", []).append(part)
        elif isinstance(part, Symbol) and not isinstance(part, Constant):
            sign = next((f"{sign} " for sign in _SIGNS if part.assumptions0.get(sign)), "")
            kinds.setdefault(sign + ("integer" if part.is_integer else "real"), []).append(part)
        elif isinstance(part, Quantity) and part.args == part.indices:
            known = "" if part.known is S.Infinity else f", known at time {shown(part.known)}"
            kinds.setdefault(f"random{' integer' * bool(part.is_integer)}{known}", []).append(part)
    return [f"{', '.join(map(shown, names))} {kind}" for kind, names in kinds.items()]


def definitions(statements: Iterable[Term]) -> list[Term]:
    """Each abbreviation in the statements, at its own indices."""
    return [part for part in names_in(statements) if isinstance(part, Defined) and part.args == part.indices]


def names_in(statements: Iterable[Term]) -> list[Term]:
    """Each name in the statements or in their declarations, at its own indices."""
    return list(dict.fromkeys(part for each in statements for part in _declared(each)))


def shared_name(statements: Sequence[Term]) -> str | None:
    """A name that two different things have, in the statements or their declarations. Constants print as values."""
    inside = dict.fromkeys(part for each in statements for part in parts(each))
    functions = {type(part).__name__ for part in inside if isinstance(part, Function)}
    named: dict[str, object] = {}
    for part in (*names_in(statements), *(part for part in inside if isinstance(part, NumberSymbol))):
        if part.args and _name(part) in functions:
            return _name(part)
        for look in () if isinstance(part, Constant) else _looks(part):
            if named.setdefault(look, _meaning(part)) != _meaning(part):
                return look
    return None


def quoted(name: str) -> str:
    """A name such as 1-δ goes in quotes, or twice it would read 2*1-δ."""
    return f"“{name}”" if _READS_AS_A_FORMULA.search(name) else name


def _name(part: Term) -> str:
    return type(part).__name__ if isinstance(part, Quantity | Defined) else str(part)


def _looks(part: Term) -> list[str]:
    """What a reader knows it by. Typeset, delta is δ."""
    spellings = filter(None, [_name(part), getattr(part, "latex", None)])
    return [greek_unicode.get(each.removeprefix("\\"), each) for each in spellings]


def _meaning(part: Term) -> object:
    if isinstance(part, Defined):
        return part.indices, unfold(part.body)
    return type(part) if isinstance(part, Quantity) else part


@lru_cache(maxsize=4096)
def _declared(statement: Term) -> tuple[Term, ...]:
    """Each name in the statement, at its own indices, and the names in its declaration."""

    def names(inside: Term) -> Iterator[Term]:
        for part in parts(inside):
            if isinstance(part, Quantity | Defined):
                yield type(part)(*part.indices)
                yield from (name for each in (*part.indices, getattr(part, "known", S.Zero)) for name in names(each))
            elif isinstance(part, Symbol):
                yield from names(part.size) if isinstance(part, Index) else ()
                yield part

    return tuple(dict.fromkeys(names(statement)))


@lru_cache(maxsize=4096)
def show(statement: Term) -> str:
    return str(_Printer().doprint(statement))


class _Printer(StrPrinter):  # type: ignore[misc]
    def _print(self, part: Term, **options: object) -> str:
        text = str(super()._print(part, **options))
        if isinstance(part, Symbol | Quantity | Defined):
            name = part.name if isinstance(part, Symbol) else _name(part)
            return quoted(name) + text.removeprefix(name)
        return text

    def _print_Relational(self, relation: Term) -> str:
        return f"{self._print(relation.lhs)} {relation.rel_op.replace('==', '=')} {self._print(relation.rhs)}"

    def _joined(self, word: str, statement: Term) -> str:
        return word.join(map(self._operand, statement.args))

    def _operand(self, statement: Term) -> str:
        return f"({self._print(statement)})" if isinstance(statement, And | Or | Implies) else self._print(statement)

    def _print_And(self, statement: Term) -> str:
        return self._joined(" and ", statement)

    def _print_Or(self, statement: Term) -> str:
        return self._joined(" or ", statement)

    def _print_Implies(self, statement: Term) -> str:
        return self._joined(" => ", statement)

    def _print_Not(self, statement: Term) -> str:
        (inner,) = statement.args
        if isinstance(inner, ForAll):
            return "∃" + str(self._print(ForAll(Not(inner.body), inner.index, inner.upto))).removeprefix(inner.sign)
        return f"not ({self._print(inner)})" if inner.is_Relational else f"not {self._operand(inner)}"

    def _print_Dummy(self, symbol: Term) -> str:
        return str(symbol.name)
