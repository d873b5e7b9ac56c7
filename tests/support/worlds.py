"""Random finite probability spaces, random terms about them, and an exact evaluator that shares nothing with ours."""

from itertools import product

import sympy
from sympy import Rational, S, symbols

from pacproof.prover import language as ours
from pacproof.prover.language import Binomial, ForAll, Ind, Independent, Index, Mean, Total, define, quantity

k, t, n = symbols("k t n", integer=True)
a, b = symbols("a b", real=True)
i, j, r, u = Index("i", k), Index("j", k), Index("r", t), Index("u", t)
x = quantity("x", i, known=0)
z = quantity("z", r, known=r)
w = quantity("w", r, i, known=r)
early = quantity("early", r, known=r - 1)
X, Y = quantity("X"), quantity("Y", known=n)
arm = quantity("arm", r, known=r, integer=True)
W = define("W", Total(w(r, j), j), r)
SIZES = [k >= 1, t >= 1, n >= 0]
TIMES = [0, 0, r - 1, r, t, 1, n]
VALUES = [Rational(value) for value in (-1, 0, 0, 1, 1, 2, "1/2")]


class Undefined(Exception):
    pass


class World:
    """A coin is thrown before the run, at each of the times 1 and 2, and after the run."""

    def __init__(self, rng, chance=True):
        self.rng, self.entries, self.known = rng, {}, {}
        self.parameters = {k: rng.randint(1, 2), t: rng.randint(1, 2), n: rng.randint(0, 2)}
        self.parameters |= {a: rng.choice(VALUES), b: rng.choice(VALUES)}
        self.parameters = {key: S(value) for key, value in self.parameters.items()}
        throws = [rng.choice([(0,), (0, 1), (0, 1)]) if chance else (0,) for _ in range(4)]
        self.weights = {outcome: rng.randint(1, 3) for outcome in product(*throws)}

    def seen(self, outcome, time):
        return outcome if time == S.Infinity else outcome[: max(0, min(3, int(sympy.floor(time)) + 1))]

    def entry(self, kind, place, seen):
        values = [value for value in VALUES if value.is_integer or kind is not arm]
        return self.entries.setdefault((kind, place, seen), self.rng.choice(values))

    def value(self, term, at, outcome):
        key = term, tuple(sorted((str(index), at[index]) for index in at if index in term.free_symbols)), outcome
        if key not in self.known:
            self.known[key] = self.work_out(term, at, outcome)
        return self.known[key]

    def work_out(self, term, at, outcome):
        def of(part, at=at, outcome=outcome):
            return self.value(part, at, outcome)

        if term.is_Symbol:
            return at[term] if isinstance(term, Index) else self.parameters[term]
        if hasattr(term, "indices"):
            place = tuple(map(of, term.args))
            own = dict(zip(term.indices, place, strict=True))
            if hasattr(term, "body"):
                return of(term.body, own)
            return self.entry(type(term), place, self.seen(outcome, of(term.known, own)))
        if isinstance(term, Total | ForAll):
            each = [of(term.body, at | {term.index: S(value)}) for value in range(1, of(term.upto) + 1)]
            return sympy.Add(*each) if isinstance(term, Total) else all(each)
        if isinstance(term, Mean):
            past = self.seen(outcome, of(term.given))
            possible = {each: weight for each, weight in self.weights.items() if each[: len(past)] == past}
            return sympy.Add(*(weight * of(term.body, at, each) for each, weight in possible.items())) / sum(
                possible.values()
            )
        if isinstance(term, Independent):
            variable, *times = term.args
            taken = {of(variable, at, each) for each in self.weights}
            laws = [[of(ours.Pr(ours.Eq(variable, value), time)) for value in taken] for time in times]
            return laws[0] == laws[1]
        if isinstance(term, Binomial):
            share, (coins, mean, time) = term.args[0], map(of, term.args[1:])
            return coins >= 1 and all(
                of(ours.Pr(ours.Eq(share, heads / coins), time))
                == sympy.binomial(coins, heads) * mean**heads * (1 - mean) ** (coins - heads)
                for heads in range(coins + 1)
            )
        if isinstance(term, sympy.Implies):
            return not of(term.args[0]) or of(term.args[1])
        if term in (S.true, S.false):
            return bool(term)
        return apply(term, [of(arg) for arg in term.args]) if term.args else term

    def places(self, statement):
        free = sorted((each for each in statement.free_symbols if isinstance(each, Index)), key=str)
        for values in product(*(range(1, self.parameters[index.size] + 1) for index in free)):
            yield dict(zip(free, map(S, values), strict=True))

    def holds(self, statement):
        """Whether it is defined and true on every outcome, at every value of its free indices."""
        try:
            return all(self.value(statement, at, each) for at in self.places(statement) for each in self.weights)
        except Undefined:
            return False


def apply(term, args):
    name = type(term).__name__
    if term.is_Relational:
        gap = sympy.expand(args[0] - args[1])
        gap = gap if gap.is_Rational else gap.evalf(60, chop=True)
        return bool(sympy.Rel(gap if abs(gap) > 1e-50 else 0, 0, term.rel_op))
    if (term.is_Pow and args[0] == 0 and args[1] < 0) or (name == "log" and args[0] <= 0):
        raise Undefined
    own = {"Ind": lambda p: S(int(p)), "AsWritten": lambda v: v, "Not": lambda p: not p}
    own |= {"And": lambda *p: all(p), "Or": lambda *p: any(p)}
    return (own.get(name) or getattr(sympy, name))(*args)


def leaf(rng):
    return rng.choice(
        [a, b, X, Y, x(i), x(j), z(r), z(r - 1), z(u), early(r), w(r, i), w(r - 1, i), W(r), r, S(1), S(2)]
    )


def number(rng, depth, chance=True):
    if depth <= 0:
        return leaf(rng)

    def part():
        return number(rng, rng.randrange(depth), chance)

    shapes = [
        *[lambda: part() + part(), lambda: part() - part(), lambda: part() * part(), lambda: part() * part()],
        *[lambda: part() ** 2, lambda: ours.Abs(part() - part()), lambda: ours.Max(part(), part())],
        *[lambda: ours.floor(leaf(rng) / 2), lambda: ours.exp(leaf(rng) - leaf(rng)), lambda: part() / (2 + X**2)],
        *[lambda: Ind(event(rng, depth - 1, chance)), lambda: Total(part(), rng.choice([i, j, r, u]))],
        lambda: Total(part(), rng.choice([r, u]), upto=rng.choice([r, r - 1, u])),
        *[lambda: Mean(part(), rng.choice(TIMES))] * (3 * chance),
    ]
    return rng.choice(shapes)()


def relation(rng, depth, chance=True):
    kind = rng.choice([ours.Le, ours.Le, ours.Ge, ours.Ge, ours.Lt, ours.Gt, ours.Eq])
    return kind(number(rng, depth, chance), rng.choice([S(0), S(1), a, number(rng, depth - 1, chance)]))


def event(rng, depth, chance=True):
    first = relation(rng, depth, chance)
    shapes = [
        *[lambda: first] * 4,
        lambda: ours.Not(ForAll(first, rng.choice([i, r]))),
        lambda: ForAll(first, r, upto=rng.choice([r, r - 1, t])),
        lambda: rng.choice([ours.And, ours.Or, ours.Implies])(first, relation(rng, 0, chance)),
    ]
    return rng.choice(shapes)()
