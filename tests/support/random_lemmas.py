"""Random lemmas about the worlds.

Each generator uses one rule, rightly or wrongly. It gives a claim, its reasons, and the premises that the rule needs.
Those premises that the world makes true, outright or only under the supposition, become the hypotheses.
"""

from sympy import S
from worlds import (
    SIZES,
    TIMES,
    W,
    X,
    Y,
    a,
    arm,
    early,
    event,
    i,
    j,
    k,
    leaf,
    n,
    number,
    r,
    relation,
    t,
    u,
    w,
    x,
    z,
)  # fmt: skip

from pacproof.prover.checker import check_step
from pacproof.prover.language import (
    Abs,
    Binomial,
    Eq,
    ForAll,
    Ge,
    Gt,
    Implies,
    Ind,
    Independent,
    Le,
    Lemma,
    Mean,
    Not,
    Pr,
    Total,
    at,
    averaging,
    cases,
    every,
    exp,
    ge,
    gt,
    inclusion,
    independence,
    induction,
    le,
    log,
    lt,
    markov,
    moments,
    one_term,
    quantity,
    substituting,
    summing,
    union_bound,
)  # fmt: skip
from pacproof.prover.terms import parts, substitute


def sides(premise, change):
    return premise.func(change(premise.lhs), change(premise.rhs), evaluate=False)


def by_linearity(rng):
    p, q, (soon, late), index = number(rng, 1), number(rng, 1), rng.sample(TIMES, 2), rng.choice([i, r])
    other = j if index == i else u
    left, right = rng.choice(
        [
            (Mean(p * q, soon), p * Mean(q, soon)),
            (Mean(Mean(p, late), soon), Mean(p, rng.choice([soon, late]))),
            (Mean(Total(p, index) * q, soon), Total(Mean(p * q, soon), index)),
            (Total(p * q, index), p * Total(q, index)),
            (Total(p * q, index), Total(substitute(p, {index: other}) * substitute(q, {index: other}), other)),
            (Total(p, r, upto=r), Total(p, r, upto=r - 1) + rng.choice([p, substitute(p, {r: r - 1})])),
            (Mean(exp(z(r) + leaf(rng)), soon), exp(z(r)) * Mean(exp(leaf(rng)), soon)),
            (Mean(Abs(p - q)), Mean(Abs(q - rng.choice([p, -p])))),
        ]
    )
    return Eq(left, right), [], []


def by_the_tower_rule(rng):
    (p, q), (soon, late) = rng.choices([X, z(r), z(r - 1), a], k=2), rng.choices([0, r - 1, r], k=2)
    return Eq(Mean(p * Mean(q, late), soon), Mean(p * q, soon)), [], []


def by_renaming(rng):
    def nested(outer, inner):
        return Total(Abs(Total(w(r, rng.choice([outer, inner])) * rng.choice([x(outer), x(inner)]), inner)), outer)

    return Eq(nested(i, j), nested(*rng.choice([(i, j), (j, i)]))), [], []


def by_exchange(rng):
    ranges = [(index, rng.choice([None, None, r, r - 1, u]) if index.size == t else None) for index in (i, j, r, u)]
    ranges, factors = rng.sample(ranges, rng.choice([2, 2, 3])), [leaf(rng) for _ in range(3)]
    body = rng.choice([w(r, i), w(u, j) * z(r), x(i) * x(j) ** 2, Ind(Le(r, u)) * z(u)])

    def nested(order, inside):
        total = body * inside
        for index, upto in order:
            total = Total(total, index, upto)
        return total

    (inner, upto), *outer = rng.sample(ranges, len(ranges))
    partly = Total(body * factors[0], inner, upto) * factors[1]
    for index, end in outer:
        partly = Total(partly, index, end)
    return Eq(nested(ranges, factors[0] * factors[1]), partly), [], []


def by_substituting(rng):
    body, (index, value) = number(rng, 1), rng.choice([(i, j), (r, u), (r, u - 1), (r, t), (r, n), (i, 1)])
    same = Eq(body, substitute(body, {index: value}))
    return Implies(rng.choice([Eq, Eq, Le, Ge])(index, value), same), [substituting(body, index, value)], []


def by_hypothesis(rng):
    premise = event(rng, 1)
    return substitute(premise, {rng.choice([r, i]): rng.choice([1, t, k, 0, r - 1, j])}), [], [premise]


def by_summing(rng):
    premise, index = relation(rng, 1), rng.choice([i, r])
    return sides(premise, lambda side: Total(side, index)), [summing(premise, index)], [premise]


def by_one_term(rng):
    body, index = number(rng, 1), rng.choice([i, r])
    return Le(body, Total(body, index)), [one_term(body, index)], [Ge(body, 0)]


def by_averaging(rng):
    premise, time = relation(rng, 1), rng.choice(TIMES)
    return sides(premise, lambda side: Mean(side, time)), [averaging(premise, time)], [premise]


def by_markov(rng):
    variable, level, time = leaf(rng), leaf(rng), rng.choice(TIMES)
    claim = Le(Pr(Ge(variable, level), time) * level, Mean(variable, time))
    return claim, [markov(variable, level, time)], [Ge(variable, 0), Gt(level, 0)]


def by_independence(rng):
    variable, time = rng.choice([z(r), z(r), X, x(i), early(r)]), rng.choice([r - 1, r - 1, r, 1, -1])
    law, other = Independent(variable, time), rng.choice([a, x(i), z(r - 1), X, Total(z(r), r), Mean(variable, r)])
    function = rng.choice([variable**2, Abs(variable - other), variable * other])
    return Eq(Mean(function, time), Mean(function)), [independence(law, function)], [law]


def by_moments(rng):
    coins, time = [Ind(Gt(each, 0)) for each in rng.sample([z(r), X, Y], rng.choice([1, 1, 2]))], rng.choice(TIMES)
    share, count = sum(coins) / len(coins), rng.choice([len(coins)] * 3 + [2])
    mean, tilt = rng.choice([Mean(share, time)] * 3 + [Mean(share), share]), rng.choice([S(1), a, X])
    law, tilted = Binomial(share, count, mean, time), Mean(exp(tilt * count * share), time)
    claim = rng.choice([Eq(Mean(share, time), mean), Eq(tilted, exp(count * log(1 - mean + mean * exp(tilt))))])
    return claim, [moments(law, tilt)], [law]


def by_inclusion(rng):
    first, second, times = event(rng, 0), event(rng, 0), [rng.choice(TIMES)] * 3 + [rng.choice(TIMES)]
    return Le(Pr(first, rng.choice(times)), Pr(second, rng.choice(times))), [inclusion], [Implies(first, second)]


def by_union_bound(rng):
    bad, index = relation(rng, 0), rng.choice([i, r])
    premise = Le(Pr(bad, rng.choice(TIMES)), rng.choice([0, 0, a, S.Half, r / 4, Y]))
    return Le(Pr(Not(ForAll(Not(bad), index))), index.size * premise.rhs), [union_bound(premise, index)], [premise]


def by_every(rng):
    premise, index = event(rng, 1), rng.choice([i, r])
    return ForAll(premise, index), [every(premise, index)], [premise]


def by_at(rng):
    premise, value = event(rng, 0), rng.choice([1, t, n, u, u - 1, 2, i])
    return substitute(premise, {r: value}), [at(premise, r, value)], [premise, Ge(value, 1), Le(value, t)]


def by_induction(rng):
    moving = rng.choice([z(r), w(r, i), W(r), Total(z(r), r, upto=r), z(r) - r])
    invariant = rng.choice([Le, Ge])(moving, rng.choice([0, 1, a, X]))
    base, before = (substitute(invariant, {r: value}) for value in (0, r - 1))
    claim = substitute(invariant, {r: rng.choice([t, r, r - 1, r + 1])})
    return claim, [induction(invariant, r)], [base, Implies(before, invariant)]


def by_citation(rng):
    general = Lemma("General", given=[n >= 0, Ge(X, a + n)])
    conclusions = [
        general.conclude(Ge(Mean(X), a + n), averaging(Ge(X, a + n)), label="mean"),
        general.conclude(Ge(X, a), label="pointwise"),
        general.conclude(Eq(Mean(a * X), a * Mean(X)), label="parameter"),
    ]
    cited, time = rng.choice(conclusions), rng.choice([*TIMES, n, n, n, n])
    values = {X: number(rng, rng.randrange(2)), a: leaf(rng), n: rng.choice([0, 0, n, r])}
    if rng.random() < 0.5:
        values[a] = values[X] = rng.choice([Y, Y, values[X]])
    claimed_at = rng.choice([time, 0, substitute(S(time), {n: values[n]})])
    mean, low = Mean(values[X], claimed_at), values[a] + values[n]
    claims = [Ge(mean, low), Ge(values[X], values[a]), Eq(Mean(values[a] * values[X], claimed_at), values[a] * mean)]
    return claims[conclusions.index(cited)], [cited(values, time)], [Ge(values[X], low)]


def on_runs(shape, Z, V, P, K, c, r, i, j, start):
    """The hypotheses of a true lemma, its conclusion and the reasons. Z(r) is known at r, V(r) at r − 1, P(i) never."""
    if shape == "known":
        return [], Eq(Mean(V(r) * Z(r), start + r - 1), V(r) * Mean(Z(r), start + r - 1)), []
    if shape == "parameter":
        return [Ge(Z(r), c)], Ge(Mean(Z(r), start + r - 1), c), [averaging(Ge(Z(r), c), r - 1)]
    if shape == "looking back":
        return [Ge(Z(r), c)], Ge(Mean(Z(r), start + r - 2), c), [averaging(Ge(Z(r), c), r - 2)]
    if shape == "two indices":
        return [Le(P(i), P(j))], Le(Total(P(i), i), i.size * P(j)), [summing(Le(P(i), P(j)), i)]
    if shape == "sum":
        return [Ge(P(i), c)], Ge(Total(P(i), i), i.size * c), [summing(Ge(P(i), c), i)]
    if shape == "factor":
        return [], Eq(Total(Z(r) * P(i), i), Z(r) * Total(P(i), i)), []
    if shape == "time":
        return [], Eq(Total(Mean(Z(r), start + r - 1), i), i.size * Mean(Z(r), start + r - 1)), []
    if shape == "independent":
        law = Independent(Z(r), start, start + r - 1)
        return [law], Eq(Mean(Z(r), start + r - 1), Mean(Z(r), start)), [independence(law, Z(r))]
    return [], Implies(Gt(K, 0), Ge(K, 1)), []


SHAPES = ["known", "parameter", "looking back", "two indices", "sum", "factor", "time", "independent", "integer"]


def by_citation_of(shape):
    def rule(rng):
        return cited_naively(shape, rng)

    rule.__name__ = f"by_citation: {shape}"
    return rule


def cited_naively(shape, rng):
    """The claim is the lemma with the values put in naively, whatever they capture and whenever they are known."""
    names = {"Z": quantity("Z", r, known=r), "V": quantity("V", r, known=r - 1), "P": quantity("P", i)}
    names |= {"K": quantity("K", integer=True), "c": a, "r": r, "i": i, "j": j}
    given, claim, reasons = on_runs(shape, *names.values(), 0)
    cited = Lemma("General", given=[*SIZES, *given])
    conclusion = cited.conclude(claim, *reasons)

    round_, first, second = rng.choice([r, r, u]), rng.choice([i, i, j]), rng.choice([j, j, i])
    start = rng.choice([0, 0, 0, 1, -1, first])
    timed = [z(round_), z(round_), early(round_), z(round_ + 1), w(round_, first), x(first), Y, S(1)]
    values = {"Z": rng.choice(timed), "V": rng.choice(timed), "P": rng.choice([x(first), w(u, first), leaf(rng)])}
    values |= {"K": rng.choice([arm(r), z(r), n]), "r": round_, "i": first, "j": second}
    values["c"] = rng.choice([S(-1), a, x(j), x(first), values["Z"], values["P"]])

    def entries(name, index):
        return lambda place: substitute(values[name], {index: place})

    families = entries("Z", round_), entries("V", round_), entries("P", first)
    premises, claim, _ = on_runs(shape, *families, values["K"], values["c"], round_, first, second, start)
    mentioned = {part if part.args == () else part.func for each in cited.stated for part in parts(each)}
    return claim, [conclusion({old: values[name] for name, old in names.items() if old in mentioned}, start)], premises


def by_a_lemma_on_the_run(rng):
    premise = relation(rng, 0)
    summed = Lemma("Summed", given=[*SIZES, premise])
    claim = sides(premise, lambda side: Total(side, r))
    return claim, [summed.conclude(claim, summing(premise, r))], [premise]


def in_steps(rng, lemma):
    """By cases, and by a chain."""
    first, middle, last = (leaf(rng) for _ in range(3))
    if rng.random() < 0.5:
        links = rng.choice([(le, le), (le, lt), (ge, gt)])
        return lemma.chain(first, links[0](middle), links[1](last))
    claim, branches = Le(Ind(Le(first, 0)) * first, rng.choice([0, 0, -1])), []
    for condition in (Le(first, 0), rng.choice([Gt(first, 0), Gt(first, 1), Gt(middle, 0)])):
        with lemma.suppose(condition):
            branches.append(lemma.step(claim))
    return lemma.step(claim, cases(*branches))


RULES = [
    by_linearity, by_the_tower_rule, by_renaming, by_hypothesis, by_summing, by_one_term, by_averaging, by_markov,
    by_inclusion, by_union_bound, by_every, by_at, by_induction, by_citation, by_a_lemma_on_the_run,
    by_exchange, by_substituting, by_independence, by_moments, *map(by_citation_of, SHAPES),
]  # fmt: skip


def written(rule, rng, world):
    """A step, or None if what was drawn is refused or has no supposition that ever holds."""
    if rule is in_steps:
        true = [each for each in (relation(rng, 0) for _ in range(12)) if world.holds(each)]
        return in_steps(rng, Lemma("L", given=[*SIZES, *true]))
    claim, reasons, premises = rule(rng)
    supposed = rng.choice([[], [], premises, premises, [event(rng, 0)]])
    conditional = [Implies(supposed[0], each) for each in premises if supposed]
    lemma = Lemma("L", given=[*SIZES, *filter(world.holds, (*premises, *conditional))])
    with lemma.suppose(*supposed):
        return lemma.step(claim, *reasons)


def is_proved(step):
    outcome = check_step(step, {}, thorough=False)
    return outcome.verdict == "proved" and all(is_proved(used) for used in outcome.uses if used.number)
