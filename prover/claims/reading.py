"""A claim and its assumptions, from whatever form a caller gives them in."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from pacproof.errors import InputError
from pacproof.prover.claims.functions import PI, E
from pacproof.prover.claims.terms import Call, Junction, Statement, Term, Variable, relations, subterms, variables
from pacproof.prover.claims.text import parse, variable_name

_E = Variable("e")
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
        _parsed(each, integers, role=f"the assumption {each[:60]!r}" if index < len(given) - 1 else "")
        if isinstance(each, str)
        else sympy_reader.from_sympy(each, integers)
        for index, each in enumerate(given)
    ]
    if not symbolic:
        _refuse_bounded_constants(statements[:-1])
        if has_free_e(statements[:-1], statements[-1]) and any(map(_is_power_of_e, subterms(*statements))):
            statements = [parse(each, integers, e_is_constant=True) for each in given]
    if named and (unused := sorted(named - {variable.name for variable in variables(*statements)})):
        raise InputError(f"the integer {unused[0]!r} is not a variable of the claim or its assumptions: check its name")
    assumptions = [part for each in statements[:-1] for part in _conjuncts(each)]
    return [*signs, *assumptions], statements[-1]


def _parsed(text: str, integers: frozenset[str], role: str) -> Statement:
    try:
        return parse(text, integers)
    except InputError as error:
        raise InputError(f"in {role}, {error}" if role else str(error)) from None


def has_free_e(assumptions: Sequence[Statement], claim: Statement) -> bool:
    """Whether there is a variable named e that no assumption compares with a number, so that it may mean 2.718..."""
    bounded = any(variables(found) == [_E] for each in assumptions for found in relations(each))
    return not bounded and _E in variables(*assumptions, claim)


def _is_power_of_e(term: Term) -> bool:
    """A power such as e^x, which has no value if e may be negative."""
    if not (isinstance(term, Call) and term.operator == "pow" and term.arguments[0] == _E):
        return False
    return not (isinstance(exponent := term.arguments[1], Fraction) and exponent.denominator == 1)


def _refuse_bounded_constants(assumptions: Sequence[Statement]) -> None:
    """Whoever assumes E > 0 means a variable, and a proof about 2.718... would mislead them."""
    for found in (found for each in assumptions for found in relations(each)):
        for name, constant in (("E", E), ("pi", PI)):
            if constant in (found.left, found.right) and not variables(found):
                raise InputError(f"an assumption bounds {name}, which is a constant: give the variable another name")


def _several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _names(given: Any) -> list[str]:
    return given.replace(",", " ").split() if isinstance(given, str) else [str(given)]


def _conjuncts(statement: Statement) -> list[Statement]:
    if isinstance(statement, Junction) and statement.connective == "and":
        return [each for part in statement.parts for each in _conjuncts(part)]
    return [statement]
