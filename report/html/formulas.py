"""SymPy terms as MathML. SymPy's own MathML printer neither escapes names nor knows our sums and probabilities."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

import sympy
from sympy import S
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanFunction

from pacproof.prover.building import AsWritten
from pacproof.prover.functions import Abs, Max, Min, ceiling, factorial, floor, gamma, log
from pacproof.prover.terms import Binder, Binomial, Defined, ForAll, Ind, Independent, Mean, Quantity, Term, Total
from pacproof.report.html.markup import Markup, joined, tag
from pacproof.report.html.names import from_latex, named, row

Parts = list[Markup]

RELATIONS = {"==": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}
_CONNECTIVES = {sympy.And: "∧", sympy.Or: "∨", sympy.Implies: "⟹", sympy.Equivalent: "⟺"}
_FENCES = {Abs: "||", ceiling: "⌈⌉", floor: "⌊⌋"}
_FUNCTIONS = {log: "ln", Min: "min", Max: "max", gamma: "Γ"}
_ATOMS = {S.Exp1: "e", S.Pi: "π", S.Infinity: "∞", S.true: "true", S.false: "false"}

SPACE = Markup("<mspace/>")
NEGATIVE = tag("mo", "−", form="prefix")
# Browsers do not break a line of MathML, so a formula is cut before each of these that no bracket holds.
_BREAKS = {tag("mo", sign): sign for sign in (*RELATIONS.values(), *_CONNECTIVES.values(), "+", "−")}


@lru_cache(maxsize=4096)
def formula(term: Term) -> Markup:
    return breakable(_parts(term))


def breakable(parts: Parts) -> Markup:
    pieces: list[Parts] = []
    for part in parts:
        if pieces and part in _BREAKS:
            pieces.append([tag("mo", _BREAKS[part], form="infix")])
        elif pieces:
            pieces[-1].append(part)
        else:
            pieces.append([part])
    return joined(tag("math", piece) for piece in pieces)


def _parts(term: Term) -> Parts:
    match term:
        case sympy.Symbol():
            return [named(term.name)]
        case Quantity() | Defined():
            declared = term.latex and from_latex(term.latex, [row(_parts(index)) for index in term.args])
            return [declared] if declared else _applied(type(term).__name__, term.args)
        case AsWritten():
            return [fenced(_parts(term.args[0]))]
        case Relational():
            return between(RELATIONS[term.rel_op], map(_parts, term.args))
        case BooleanFunction() | ForAll():
            return _logic(term)
        case sympy.Add():
            return _sum(term.args)
        case sympy.Mul() | sympy.Rational():
            return _product(term)
        case sympy.Pow():
            return _product(term) if term.exp.is_Rational and term.exp < 0 else [_power(*term.args)]
        case Total():
            limits = row([*_parts(term.index), _sign("="), tag("mn", "1")]), row(_parts(term.upto))
            return [tag("munderover", _sign("∑"), limits), *_factor(term.body, last=True)]
        case Ind() | Mean() | Binomial() | Independent():
            return _probability(term)
        case factorial():
            return [_base(term.args[0]), _sign("!")]
    if type(term) in _FENCES:
        return [fenced(_parts(term.args[0]), _FENCES[type(term)])]
    if term.args:
        return _applied(_FUNCTIONS.get(type(term), type(term).__name__), term.args)
    return [tag("mn" if term.is_Float else "mi", _ATOMS.get(term, str(term)))]


def _sign(sign: str) -> Markup:
    return tag("mo", sign)


def fenced(parts: Parts, fences: str = "()") -> Markup:
    tall = any("<mfrac>" in part or "<munderover>" in part for part in parts)
    left, right = (tag("mo", fence, stretchy=None if tall else "false") for fence in fences)
    return row([left, *parts, right])


def between(sign: str, operands: Iterable[Parts]) -> Parts:
    return [part for operand in operands for part in (_sign(sign), *operand)][1:]


def _applied(name: str, arguments: Sequence[Term]) -> Parts:
    return [named(name), fenced(between(",", map(_parts, arguments)))] if arguments else [named(name)]


def _logic(term: Term) -> Parts:
    def operand(inner: Term) -> Parts:
        loose = type(inner) in _CONNECTIVES or isinstance(inner, ForAll)
        return [fenced(_parts(inner))] if loose else _parts(inner)

    if isinstance(term, ForAll):
        limit = [] if term.upto == term.index.size else [_sign("≤"), *_parts(term.upto)]
        body = _parts(term.body) if isinstance(term.body, ForAll) else operand(term.body)
        return [row([tag("mi", "∀"), *_parts(term.index), *limit, _sign(",")]), *body]
    if isinstance(term, sympy.Not):
        (event,) = term.args
        return [_sign("¬"), *(_parts(event) if isinstance(event, Defined) else [fenced(_parts(event))])]
    if type(term) not in _CONNECTIVES:
        return _applied(type(term).__name__, term.args)
    if isinstance(term, sympy.And):
        return between("∧", _with_ranges(term.args, operand))
    operands = list(map(operand, term.args))
    if isinstance(term, sympy.Implies) and isinstance(term.args[1], sympy.Implies):
        operands[1] = _parts(term.args[1])  # a ⟹ b ⟹ c groups to the right
    return between(_CONNECTIVES[type(term)], operands)


def _with_ranges(conjuncts: Sequence[Term], operand: Callable[[Term], Parts]) -> Iterator[Parts]:
    """x ≥ 0 and x ≤ 1 are written 0 ≤ x ≤ 1."""
    lower = {each.lhs: each for each in conjuncts if isinstance(each, sympy.Ge | sympy.Gt)}
    upper = {each.lhs: each for each in conjuncts if isinstance(each, sympy.Le | sympy.Lt)}
    for each in conjuncts:
        ranged = isinstance(each, Relational) and each.lhs in lower and each.lhs in upper
        if ranged and each is upper[each.lhs]:
            low = lower[each.lhs]
            yield [*_parts(low.rhs), _sign("<" if isinstance(low, sympy.Gt) else "≤"), *_parts(each)]
        elif not (ranged and each is lower[each.lhs]):
            yield operand(each)


def _history(time: Term) -> Markup:
    return tag("msub", tag("mi", "ℱ"), row(_parts(time)))


def _given(time: Term) -> Parts:
    return [] if time == 0 else [_sign("∣"), _history(time)]


def _probability(term: Term) -> Parts:
    if isinstance(term, Ind):
        return [tag("mn", "𝟏"), fenced(_parts(term.args[0]), "[]")]
    past = _given(term.times[0])
    if isinstance(term, Independent):
        return [row([*_factor(term.args[0]), _sign("⫫"), _history(term.given), *past])]
    if isinstance(term, Binomial):
        share, size, mean, _ = term.args
        count = [*_factor(size), SPACE, *_factor(share)]
        return [row([*count, *past, _sign("∼"), *_applied("Binomial", (size, mean))])]
    sign, inside = ("Pr", term.body.args[0]) if isinstance(term.body, Ind) else ("𝔼", term.body)
    return [tag("mi", sign), fenced([*_parts(inside), *past], "[]")]


def _sum(terms: Sequence[Term]) -> Parts:
    """In the order that people write: 1 + α′, r − 1, and (2 + α)OPT + ε."""

    def rank(term: Term) -> tuple[bool, bool, bool, bool]:
        return term.could_extract_minus_sign(), not term.is_Number, term.has(Total), term.as_coeff_Mul()[1].is_Symbol

    parts: Parts = []
    for term in sorted(terms, key=rank):
        own = [fenced(_parts(term))] if term.is_Add else _parts(term)
        if not parts:
            parts = own
        else:
            parts += [_sign("−"), *own[1:]] if own[0] == NEGATIVE else [_sign("+"), *own]
    return parts


def _product(term: Term) -> Parts:
    above: list[Term] = []
    below: list[Term] = []
    negative = False
    for factor in sympy.Mul.make_args(term):
        if factor.is_Rational:
            negative ^= factor.p < 0
            above += [abs(factor.p)] * (abs(factor.p) != 1)
            below += [factor.q] * (factor.q != 1)
        elif factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
            below.append(factor.base if factor.exp == -1 else sympy.Pow(factor.base, -factor.exp, evaluate=False))
        else:
            above.append(factor)

    def side(factors: list[Term]) -> Markup:
        return row(_parts(factors[0]) if len(factors) == 1 and not isinstance(factors[0], int) else _factors(factors))

    # What is tall or long reads better beside a short fraction than on top of it.
    beside = [each for each in above if isinstance(each, Binder | Mean)]
    if below:
        fraction = tag("mfrac", side([each for each in above if each not in beside]), side(below))
        return [NEGATIVE] * negative + [fraction, *([SPACE, *_factors(beside)] if beside else [])]
    return [NEGATIVE] * negative + _factors(above)


def _factors(factors: list[Term]) -> Parts:
    """Numbers, then letters, then brackets, then the rest; a sum over an index reaches to the end."""

    def rank(factor: Term) -> int:
        if isinstance(factor, int):
            return 0
        base = factor.base if factor.is_Pow else factor
        letter = base.is_Number or (base.is_Atom and len(str(base).rstrip("′")) == 1)
        return 1 if letter else 2 if base.is_Add else 4 if isinstance(base, Binder) else 3

    parts: Parts = []
    for place, factor in enumerate(sorted(factors, key=rank) or [1], 1):
        own = _factor(factor, last=place == len(factors))
        starts_with_digit = isinstance(factor, int) or (factor.base if factor.is_Pow else factor).is_Number
        starts_with_digit |= isinstance(factor, Ind) and bool(parts) and parts[-1].startswith("<mn>")  # not 8𝟏
        parts += [_sign("⋅") if starts_with_digit else SPACE, *own] if parts else own
    return parts


def _factor(term: Term, *, last: bool = False) -> Parts:
    if isinstance(term, int):
        return [tag("mn", f"{term:,}".replace(",", "\N{NARROW NO-BREAK SPACE}") if term >= 10**5 else str(term))]
    parts = _parts(term)
    loose = term.is_Add or parts[0] == NEGATIVE or (isinstance(term, Binder) and not last)
    return [fenced(parts)] if loose else parts


def _power(base: Term, exponent: Term) -> Markup:
    if exponent == S.Half:
        return tag("msqrt", _parts(base))
    return tag("msup", _base(base), row(_parts(exponent)))


def _base(term: Term) -> Markup:
    parts = _parts(term)
    tight = (term.is_Atom and not term.is_Number) or (term.is_Integer and term >= 0) or type(term) in _FENCES
    return row(parts) if tight else fenced(parts)
