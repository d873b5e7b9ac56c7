"""A claim and its assumptions, from whatever form a caller gives them in, in each of their natural readings."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import islice, pairwise
from typing import Any, NamedTuple

from pacproof.errors import InputError
from pacproof.prover.claims.constants import (
    CONSTANTS,
    constants_in,
    refuse_bounded_constants,
    refuse_defined_constants,
    refuse_imaginary_unit,
)
from pacproof.prover.claims.cursor import Context
from pacproof.prover.claims.functions import ALSO_VARIABLES
from pacproof.prover.claims.letters import refuse_two_forms
from pacproof.prover.claims.names import Choose, Vocabulary
from pacproof.prover.claims.operators import refuse_operators
from pacproof.prover.claims.parser import Parser, is_bound
from pacproof.prover.claims.remarks import refuse_remarks
from pacproof.prover.claims.syntax import Tree, joined, shown, statement_of
from pacproof.prover.claims.term_parser import TYPE_WORDS
from pacproof.prover.claims.terms import Call, Junction, Relation, Statement, subterms, variables
from pacproof.prover.claims.tokens import GREEK, Source, Token, tokens_of, variable_name

MAX_ASSUMPTIONS = 500  # the largest lemma of a long paper has about 50
# Each reading is decided. A claim with more is refused at once.
MAX_READINGS = 8

# As the limit of a sum, such a letter is as likely to be real as whole.
_USUALLY_REAL = re.compile(r"[u-zX-Zα-ω](?![a-zA-Z]).*")
_OF_COUNTS = ("factorial", "binomial")


class Reading(NamedTuple):
    assumptions: list[Statement]  # with the signs that SymPy symbols declare
    claim: Statement
    text: str  # all of it, in one plain way

    @property
    def real_counts(self) -> list[str]:
        """The real variables in a factorial or a binomial whose letters are usually whole."""
        calls = (each for each in subterms(self.claim) if isinstance(each, Call) and each.operator in _OF_COUNTS)
        inside = {x for each in calls for x in variables(Relation(each, ">", each)) if not x.integer}
        return sorted(x.name for x in inside if not _USUALLY_REAL.fullmatch(GREEK.get(x.name, x.name)))


def readings(claim: Any, assume: Any = (), integer: Any = (), known: Iterable[str] = ()) -> list[Reading]:
    """The usual reading first. Most claims have no other. The names in `known` are variables for certain."""
    given = [*_several(assume), claim]
    if len(given) > MAX_ASSUMPTIONS + 1:
        raise InputError(f"{len(given) - 1} assumptions are more than the limit of {MAX_ASSUMPTIONS}")
    named = frozenset(variable_name(name) for each in _several(integer) for name in _names(each))
    reader = _Reader(given, named, frozenset(map(variable_name, known)))
    found: dict[str, Reading] = {}
    errors = []
    pending: list[list[bool]] = [[]]
    for tried in range(MAX_READINGS + 1):
        if not pending:
            break
        choices = _Choices(pending.pop(0))
        try:
            reading = reader.read(choices)
            found.setdefault(reading.text, reading)
        except InputError as error:
            errors.append(error)
        pending += choices.untried()
        if tried == MAX_READINGS and found:
            raise ambiguity(list(found.values()))
    if not found:
        raise errors[0]
    return list(found.values())


def ambiguity(ways: Sequence[Reading]) -> InputError:
    listed = "".join(f"\n  {way.text}" for way in islice(ways, 2))
    return InputError(f"this can be read in two ways, so write the one that you mean:{listed}")


def from_sympy(claim: Any, facts: Iterable[Any]) -> tuple[list[Statement], Statement]:
    """For the checker of linked proofs, which has no text."""
    from pacproof.prover.claims import symbolic  # importing SymPy takes half a second

    given = [*facts, claim]
    *statements, last = map(symbolic.from_sympy, given)
    return [*symbolic.declared_signs(given), *(part for each in statements for part in _conjuncts(each))], last


class _Choices:
    """Answers as scripted, and then with the usual reading."""

    def __init__(self, script: list[bool]) -> None:
        self.script = script
        self.made: dict[object, bool] = {}

    def __call__(self, place: object) -> bool:
        number = len(self.made)
        return self.made.setdefault(place, number < len(self.script) and self.script[number])

    def untried(self) -> list[list[bool]]:
        made = list(self.made.values())
        return [[*made[:number], True] for number in range(len(self.script), len(made))][: MAX_READINGS + 1]


class _Reader:
    def __init__(self, given: Sequence[Any], integers: frozenset[str], known: frozenset[str]) -> None:
        self.named, self.claim = integers, given[-1]
        self.symbolic = [each for each in given if not isinstance(each, str)]
        self.assumed = [Source(each, f"the assumption {each[:60]!r}") for each in given[:-1] if isinstance(each, str)]
        sources = [*self.assumed, *([Source(self.claim)] if isinstance(self.claim, str) else [])]
        self.tokens = {source: tokens_of(source) for source in sources}
        refuse_two_forms(self.tokens)
        self.integers, self.declared = integers, integers | known
        self.symbols: frozenset[str] = frozenset()
        if self.symbolic:
            from pacproof.prover.claims import symbolic

            symbolic.require_unsettled(given[:-1], self.claim)
            self.integers |= symbolic.declared_integers(self.symbolic)
            self.symbols = symbolic.names(self.symbolic)
            self.declared |= self.symbols
        claim = self.tokens.get(Source(self.claim), []) if isinstance(self.claim, str) else []
        self.vocabulary = Vocabulary([self.tokens[source] for source in self.assumed], claim, self.declared)

    def read(self, choose: Choose) -> Reading:
        tokens = {source: self.vocabulary.resolved(each, choose) for source, each in self.tokens.items()}
        _refuse_variables_as_functions(tokens, self.declared)
        for source, each in tokens.items():
            refuse_operators(source, each)
            refuse_remarks(source, each)
        reals = set(self.symbols)
        plain = self.declared | {name for each in tokens.values() for name in _unapplied(each)}
        first = self.parsed(tokens, Context(plain, CONSTANTS, choose, reals))
        refuse_defined_constants(_with_premises(*first), _conclusion(first[1]))
        constants = constants_in(_with_premises(*first), _conclusion(first[1]), self.declared, choose)
        assumptions, claim = self.parsed(tokens, Context(plain, constants, choose, reals))
        refuse_bounded_constants(_with_premises(assumptions, claim))
        refuse_imaginary_unit(_with_premises(assumptions, claim), _conclusion(claim), self.declared)
        return self.reading(assumptions, claim, reals)

    def parsed(self, tokens: dict[Source, list[Token]], context: Context) -> tuple[list[Tree], Tree | None]:
        assumptions = [each for s in self.assumed for each in Parser(s, tokens[s], context).assumption().conjuncts]
        if not isinstance(self.claim, str):
            return assumptions, None
        worded, claim = Parser(Source(self.claim), tokens[Source(self.claim)], context).claim()
        assumptions += (each for condition in worded for each in condition.conjuncts)
        conditions, claim = _side_conditions(
            claim, {name for each in assumptions for name in each.names}, context.choose
        )
        return [*assumptions, *(each for condition in conditions for each in condition.conjuncts)], claim

    def reading(self, assumptions: list[Tree], claim: Tree | None, reals: Set[str]) -> Reading:
        trees = [*assumptions, *filter(None, [claim])]
        indices = {name for tree in trees for name in tree.indices}
        free = {name for tree in trees for name in tree.names} | (self.declared - self.named)
        if both := sorted(indices & free):
            raise InputError(
                f"{both[0]} is the index of a sum, and is also used outside it: put the whole summand in brackets, "
                "or give the index another name"
            )
        whole = [each for each in assumptions if each.kind == "integer" and each.parts[0].kind == "name"]
        integers = self.integers | {each.parts[0].text for each in whole}
        counts = claim.counts - indices - integers if claim and claim.kind == "chain" else set()
        _refuse_real_limits(counts, reals, {name for each in assumptions for name in _set_to_a_fraction(each)})
        integers |= counts
        assumptions = [each for each in assumptions if each not in whole and each.kind != "real"]
        facts, texts = [statement_of(each, integers) for each in assumptions], [shown(each, 1) for each in assumptions]
        statement, text = (statement_of(claim, integers), shown(claim)) if claim else (Junction("and", ()), "")
        if self.symbolic:
            from pacproof.prover.claims import symbolic

            others = self.symbolic if claim else self.symbolic[:-1]
            facts += [
                *symbolic.declared_signs(self.symbolic, integers),
                *(symbolic.from_sympy(o, integers) for o in others),
            ]
            texts += [*symbolic.signs_as_text(self.symbolic), *map(str, others)]
            if not claim:
                statement, text = symbolic.from_sympy(self.claim, integers), str(self.claim)
        used = {variable.name for variable in variables(*facts, statement)}
        if unused := sorted(self.named - used - indices):
            raise InputError(
                f"the integer {unused[0]!r} is not a variable of the claim or its assumptions: check its name"
            )
        texts += [f"{name} integer" for name in sorted(integers & used)]
        conjuncts = [part for each in facts for part in _conjuncts(each)]
        return Reading(conjuncts, statement, f"{text}, given {' and '.join(texts)}" if texts else text)


def _refuse_real_limits(counts: Set[str], reals: Set[str], fractions: Set[str]) -> None:
    """A proof for whole values would pass for one about all that were meant."""
    for name in sorted(counts):
        if name in reals | fractions or _USUALLY_REAL.fullmatch(GREEK.get(name, name)):
            raise InputError(
                f"{name} is a limit of a sum or product, but {'is' if name in reals else 'may be'} real: "
                f"write floor({name}) or ceil({name}) in the limit, or assume '{name} integer'"
            )


def _set_to_a_fraction(assumption: Tree) -> set[str]:
    """The name that an equation such as K = log2(T) defines. To take it for whole would rule out most T."""
    if (assumption.kind, assumption.text) != ("chain", "==") or all(map(_stays_whole, assumption.parts)):
        return set()
    return {side.text for side in assumption.parts if side.kind == "name"}


def _stays_whole(term: Tree) -> bool:
    if term.kind in ("call", "number"):
        return term.text in ("floor", "ceil") or term.text.isdecimal()
    return term.kind in ("name", "+", "-", "*", "^") and all(map(_stays_whole, term.parts))


def _refuse_variables_as_functions(tokens: dict[Source, list[Token]], declared: Set[str]) -> None:
    """Beside a variable gamma or γ, gamma(T + 1) may be a product or Γ."""
    names = [
        (source, token, after.text in ("(", "["))
        for source, each in tokens.items()
        for token, after in pairwise(each)
        if token.kind == "name"
    ]
    bare = {GREEK.get(name, name) for name in (*declared, *(token.text for _, token, applied in names if not applied))}
    for source, token, applied in names:
        if applied and (name := token.text) in ALSO_VARIABLES and GREEK.get(name, name) in bare:
            source.fail(
                f"{name} is also a variable, so this can be read in two ways: "
                f"write {name}*(...) for a product, or rename the variable",
                token.column,
            )


def _side_conditions(claim: Tree, constrained: set[str], choose: Choose) -> tuple[list[Tree], Tree]:
    """In "log(1 + x) <= x, x > 0" the bound is an assumption. Any other list may be of claims, or have conditions."""
    claim = _with_cases_together(claim)
    if claim.kind in ("=>", "or"):
        earlier = {name for part in claim.parts[:-1] for name in part.names}
        conditions, last = _side_conditions(claim.parts[-1], constrained | earlier, choose)
        return conditions, claim._replace(parts=(*claim.parts[:-1], last))
    if claim.kind != ",":
        return [], claim
    parts, conditions = list(claim.parts), []
    main = [part for part in parts if not is_bound(part)]
    if not _bounds_a_constant(parts[0]):
        refuse_bounded_constants(list(filter(_bounds_a_constant, parts[1:])))
    while main and is_bound(parts[-1]) and parts[-1].names.isdisjoint(constrained):
        if parts[-1].names.isdisjoint(name for part in parts[:-1] for name in part.names):
            break
        conditions.insert(0, parts.pop())
        constrained |= conditions[0].names if len(conditions[0].parts) > 2 else set()  # it has its whole range
    if len(parts) > 1 and choose("list of claims"):
        kept = main if 0 < len(main) < len(parts) else parts[:1]
        return [*(part for part in parts if part not in kept), *conditions], joined("and", kept)
    return conditions, joined("and", parts)


def _with_cases_together(claim: Tree) -> Tree:
    """In "x^2 >= x, x <= 0 or x >= 1" the `or` joins the two bounds."""
    if claim.kind != "or" or claim.parts[0].kind != "," or is_bound(claim.parts[0].parts[0]):
        return claim
    (*before, first), (*middle, end) = claim.parts[0].parts, claim.parts[1:]
    last, *after = end.parts if end.kind == "," else (end,)
    cases = Tree("or", (first, *middle, last))
    return Tree(",", (*before, cases, *after)) if all(map(is_bound, (cases, *after))) else claim


def _bounds_a_constant(part: Tree) -> bool:
    return not part.names and any(each.kind == "constant" for each in part.parts)


def _unapplied(tokens: Sequence[Token]) -> Iterator[str]:
    """Names that stand as variables do: not before a bracket, and not as a word beside another."""
    for before, (token, after) in zip((tokens[-1], *tokens), pairwise(tokens), strict=False):
        if token.kind == "name" and (after.text not in ("(", "[", "set") or (after.spaced and not token.typeset)):
            follows = token.spaced and (before.kind in ("name", "number") or before.text in (")", "]", "}"))
            leads = after.spaced and after.text not in TYPE_WORDS and (after.kind == "name" or after.text in ("(", "|"))
            yield from () if (follows or leads) and len(token.text) > 1 else (token.text,)


def _with_premises(assumptions: list[Tree], claim: Tree | None) -> list[Tree]:
    premises = (part.parts[0] for part in claim.walk() if part.kind == "=>") if claim else ()
    return [*assumptions, *(each for premise in premises for each in premise.conjuncts)]


def _conclusion(claim: Tree | None) -> Tree | None:
    return _conclusion(claim.parts[-1]) if claim and claim.kind == "=>" else claim


def _several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _names(given: Any) -> list[str]:
    return given.replace(",", " ").split() if isinstance(given, str) else [str(given)]


def _conjuncts(statement: Statement) -> list[Statement]:
    if isinstance(statement, Junction) and statement.connective == "and":
        return [each for part in statement.parts for each in _conjuncts(part)]
    return [statement]
