"""Steps for claims about whole numbers, factorials and sums."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import combinations, islice, permutations
from math import floor

from pacproof.prover.decide.kernel import induction, rules, sums
from pacproof.prover.decide.kernel.factors import factor
from pacproof.prover.decide.kernel.forms import growth
from pacproof.prover.decide.kernel.goal import Goal, Step
from pacproof.prover.decide.kernel.logic import Literal, atoms_of, literals, variables_of
from pacproof.prover.decide.kernel.poly import ONE, REPEATED, Atom, Intractable, Kind, Poly, number
from pacproof.prover.decide.search.numeric import SURE
from pacproof.prover.decide.search.position import Chain, Move, chain, points_of, then
from pacproof.prover.decide.search.roots import split_off
from pacproof.prover.decide.search.summation import closed_forms, estimates

STIRLING_FROM = 6  # a claim that is too tight for Stirling's bounds is tight at a smaller integer than this
SHIFTS = (1, 3)  # at which Stirling's series is taken for a real argument
MAX_GAP = 8  # between two factorials, or two limits, that are written one by the other
MAX_WRITTEN_OUT = 64  # terms of a sum, or values of an integer
EARLY = 4  # moves by derivatives that are tried before any induction


def discrete_atoms(goal: Goal) -> list[Atom]:
    """The claim's first, and outer ones before inner. The factorial of a number is only a number."""
    atoms = atoms_of(*goal.facts.forms, goal.claim)
    return [a for a in reversed(atoms) if a.kind in REPEATED or (a.kind is Kind.FACTORIAL and a.variables)]


def simplification(goal: Goal) -> Step | None:
    """A step that loses nothing, and leaves fewer factorials or sums, or fewer values for them."""
    atoms, signs = discrete_atoms(goal), goal.facts.signs
    for atom in (each for each in atoms if each.kind in (Kind.SUM, Kind.PRODUCT)):
        length = atom.limits[1] - atom.limits[0] + 1
        if isinstance(count := length.rational, int) and count <= MAX_WRITTEN_OUT:
            return sums.peel(goal, atom, count)
        if signs.weak_sign(length) <= 0 and length.variables:
            return rules.split(goal, Literal(length, ">"))
    if step := _by_recurrence(goal):
        return step
    if (step := rules.without_factors(goal)) and len(discrete_atoms(step.premises[0])) < len(atoms):
        return step
    for size in (size for atom in atoms for size in _sizes(atom) if size.is_integer and size.variables):
        low, high, _, _ = signs.range(size)
        if 0 < high - low <= MAX_WRITTEN_OUT:
            return rules.split(goal, Literal(size - (low + high) // 2, ">"))
    return None


def _sizes(atom: Atom) -> list[Poly]:
    ends = atom.limits if atom.kind in REPEATED else atom.arguments
    return [x.poly for end in ends for x in sorted(end.variables)] + [ends[-1] - ends[0]]


def _by_recurrence(goal: Goal) -> Step | None:
    for first, second in permutations(discrete_atoms(goal), 2):
        if (first.kind, first.body) != (second.kind, second.body) or first.kind is Kind.CONVERGES:
            continue
        gaps = [(a - b).rational for a, b in zip(first.arguments, second.arguments, strict=True)]
        whole = [gap for gap in gaps if isinstance(gap, int) and abs(gap) <= MAX_GAP]
        if len(whole) < len(gaps):
            continue
        if first.kind is Kind.FACTORIAL:
            if step := induction.recurrence(goal, first, second):
                return step
        elif not any(whole[len(first.limits) :]):
            if whole[0] < 0:
                return sums.peel(goal, first, -whole[0])
            if len(first.limits) > 1 and whole[1] > 0:
                return sums.peel(goal, first, whole[1], last=True)
    return None


def discrete_moves(goal: Goal, smooth: Iterator[Move]) -> Iterator[Move]:
    """The best `smooth` moves lose nothing, and so come early."""
    atoms = discrete_atoms(goal)
    outermost = next((atom for atom in atoms if atom.kind in REPEATED), None)
    yield from (Move(0, partial(chain, *steps)) for steps in _eliminations(goal))
    with suppress(Intractable):
        yield from closed_forms(goal, outermost) if outermost else ()
    late: list[Move] = []
    yield from islice(smooth, EARLY)
    yield from inductions(goal, late)
    with suppress(Intractable):
        yield from estimates(goal, outermost) if outermost else _by_stirling(goal, atoms)
    yield from late
    yield Move(0, then((), rules.generalise, goal, *atoms))
    for size in dict.fromkeys(size for atom in atoms for size in (atom.argument, *_sizes(atom)) if size.variables):
        low = goal.facts.signs.range(size).low
        if 0 <= low < STIRLING_FROM:
            yield Move(0, then((), rules.split, goal, Literal(size - (low if size.is_integer else 1 + low), ">")))
    yield from smooth


def inductions(goal: Goal, late: list[Move]) -> Iterator[Move]:
    """Those that look untidy are added to `late`."""
    repeated = [atom for atom in discrete_atoms(goal) if atom.kind in REPEATED]
    inside = {x for atom in repeated for value in atom.parameters.values() for x in value.variables}
    integers = [x for x in sorted(variables_of(goal.claim) - inside) if x.kind is Kind.INTEGER]
    options = [{n: -1} for n in integers] + [{n: -1, k: -1} for n, k in combinations(integers, 2)]
    for moves in (*options, *({n: 1} for n in integers)):
        with suppress(Intractable):
            for steps in _inductions(goal, moves):
                starts = list(_later_start(goal, steps[-1].premises[-1], moves))
                if _is_neat(goal, steps[-1].premises[-1]):
                    yield from (Move(0, partial(chain, *steps)), *starts)
                else:
                    late += (Move(0, partial(chain, *steps)), *starts)


def _is_neat(goal: Goal, step: Goal) -> bool:
    """Whether the base cases are equations, and the step has no factorial left in it."""
    whole = (fact.poly for fact in goal.facts.forms if any(x.kind is Kind.INTEGER for x in fact.poly.variables))
    left = rules.without_factors(step)
    return all(poly.is_integer for poly in whole) and not (left and discrete_atoms(left.premises[0]))


def _inductions(goal: Goal, moves: Mapping[Atom, int]) -> Iterator[Chain]:
    steps: Chain = ()
    step = induction.induction(goal, moves)
    while step:
        steps = (*steps, step)
        step = _by_recurrence(step.premises[-1]) if len(steps) < MAX_GAP * 2 else None
    if steps:
        last, before = steps[-1].premises[-1], len(discrete_atoms(goal))
        for ending in _eliminations(last, goal) if len(discrete_atoms(last)) <= before + 3 else ():
            yield (*steps, *ending)


def _later_start(goal: Goal, step: Goal, moves: Mapping[Atom, int]) -> Iterator[Move]:
    """Cases that let an induction start later, or run from both sides towards a peak."""
    points = points_of(step)
    failing = points.margin(step.claim) < -SURE
    for atom, _ in factor(step.claim.poly).powers if isinstance(step.claim, Literal) and len(moves) == 1 else ():
        plain = all(each.kind is Kind.INTEGER for each in atom.poly.atoms) and len(atom.variables) > 1
        if plain and {1, -1} <= set(points.signs(atom.poly)):
            yield Move(0, then((), rules.split, goal, Literal(atom.poly, ">")))
    for n in (n for n in moves if moves[n] < 0 and n in points.variables and failing.any()):
        last, low = points[n][failing].max(), goal.facts.signs.range(n.poly).low
        # With other variables, the last failure may be only the last that was sampled.
        if last - low <= (MAX_WRITTEN_OUT if len(points.variables) == 1 else MAX_GAP) and last < points[n].max():
            yield Move(0, then((), rules.split, goal, Literal(n.poly - int(last), ">=")))


def _eliminations(goal: Goal, before: Goal | None = None) -> Iterator[Chain]:
    """Take a multiple of a fact from the claim, so that a factorial, a sum or a power drops out.

    In an induction, the fact is the hypothesis, and this compares the differences or the ratios of successive terms.
    """
    if not isinstance(claim := goal.claim, Literal):
        return
    hard = set(discrete_atoms(goal))
    if smooth := bool(before and not hard):
        hard = {atom for monomial in claim.poly.terms for atom, _ in growth(monomial)}
    ours = split_off(claim.poly, hard.__contains__)
    for fact in goal.facts.forms:
        if not fact.is_inequality or hard.isdisjoint(fact.poly.atoms) or (before and fact in before.facts.formulas):
            continue
        theirs = split_off(fact.poly, hard.__contains__)
        options = [(theirs[part], ours[part]) for part in sorted(ours.keys() & theirs.keys(), key=len, reverse=True)]
        for a, b in dict.fromkeys([*options, (ONE, ONE)] if smooth else options):
            sign = -1 if (points_of(goal).signs(a) < 0).any() or goal.facts.signs.weak_sign(a) < 0 else 1
            with suppress(Intractable):
                if step := rules.combine(goal, fact, a * sign, b * sign):
                    rest = step.premises[-1]
                    if not any(atom.kind in REPEATED for atom in set(atoms_of(rest.claim)) & set(fact.poly.atoms)):
                        yield step, rules.forget(rest, [each for each in rest.facts.formulas if each != fact])


def _by_stirling(goal: Goal, factorials: list[Atom]) -> Iterator[Move]:
    real = not all(atom.argument.is_integer for atom in factorials)
    for atom in factorials if real else ():
        low = goal.facts.signs.range(atom.argument).low
        for u in (*(other.argument for other in factorials if other is not atom), number(floor(max(low, 0)))):
            yield Move(0, then((), induction.wendel, goal, atom, u))
    signs = goal.facts.signs
    for larger, smaller in permutations(factorials, 2):
        gap = larger.argument - smaller.argument
        if real and signs.weak_sign(gap) > 0 and not signs.weak_sign(gap - 1) and not gap.is_integer:
            yield Move(0, then((), rules.split, goal, Literal(gap - 1, ">")))
        elif not real and _are_opposite(goal, larger, smaller):
            yield Move(0, partial(_by_ratio, goal, larger, smaller))
    for shift in (0, *SHIFTS) if real else (0,):
        yield Move(0, partial(_all_by_stirling, goal, shift))


def _are_opposite(goal: Goal, first: Atom, second: Atom) -> bool:
    """Whether the claim has only their ratio, so that both go when one is written by the other."""
    powers = [dict(monomial) for literal in literals(goal.claim) for monomial in literal.poly.terms]
    return len({each.get(first, 0) + each.get(second, 0) for each in powers}) == 1


def _by_ratio(goal: Goal, larger: Atom, smaller: Atom) -> Chain | None:
    step = induction.wendel(goal, larger, smaller.argument)
    return chain(step, rules.without_factors(step.premises[0])) if step else None


def _all_by_stirling(goal: Goal, shift: int) -> Chain | None:
    """An argument that may be 0 is taken apart first, while that case is still exact."""
    steps: list[Step] = []
    while (atoms := discrete_atoms(goal)) and len(steps) <= 2 * MAX_GAP:
        small = [atom.argument for atom in atoms if not shift and goal.facts.signs.strict_sign(atom.argument) <= 0]
        step = rules.split(goal, Literal(-small[0], ">=")) if small else induction.stirling(goal, atoms[0], shift)
        if not step:
            return None
        steps.append(step)
        goal = step.premises[-1]
    return None if atoms else tuple(steps)
