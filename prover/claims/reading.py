"""A claim and its assumptions, from whatever form a caller gives them in."""

from collections.abc import Iterable
from typing import Any

from pacproof.prover.claims.terms import Junction, Statement, variables
from pacproof.prover.claims.text import parse, variable_name
from pacproof.prover.errors import InputError

MAX_ASSUMPTIONS = 500  # the largest lemma of a long paper has about 50


def read(claim: Any, assume: Any = (), integer: Any = ()) -> tuple[list[Statement], Statement]:
    """The assumptions, with the signs that SymPy symbols declare, and the claim."""
    given = [*_several(assume), claim]
    if len(given) > MAX_ASSUMPTIONS + 1:
        raise InputError(f"{len(given) - 1} assumptions are more than the limit of {MAX_ASSUMPTIONS}")
    named = frozenset(variable_name(name) for each in _several(integer) for name in _names(each))
    integers, signs = named, []
    symbolic = [each for each in given if not isinstance(each, str)]
    if symbolic:
        from pacproof.prover.claims import symbolic as sympy_reader  # importing SymPy takes half a second

        if len(symbolic) < len(given):
            integers |= sympy_reader.declared_integers(symbolic)
        signs = list(sympy_reader.declared_signs(symbolic, integers))
    statements = [
        parse(each, integers) if isinstance(each, str) else sympy_reader.from_sympy(each, integers) for each in given
    ]
    if named and (unused := sorted(named - {variable.name for variable in variables(*statements)})):
        raise InputError(f"the integer {unused[0]!r} is not a variable of the claim or its assumptions: check its name")
    assumptions = [part for each in statements[:-1] for part in _conjuncts(each)]
    return [*signs, *assumptions], statements[-1]


def _several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _names(given: Any) -> list[str]:
    return given.replace(",", " ").split() if isinstance(given, str) else [str(given)]


def _conjuncts(statement: Statement) -> list[Statement]:
    if isinstance(statement, Junction) and statement.connective == "and":
        return [each for part in statement.parts for each in _conjuncts(part)]
    return [statement]
