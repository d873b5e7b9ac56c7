"""The normal form of functions, quantities, sums and expectations: `linearity` and `history`, with proofs.

A quantity is read at the earliest outcome that knows it. So whatever may come out of an expectation no longer mentions
the outcome that the expectation runs over, and comes out as a constant does out of a sum.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from pacproof.prover.coq.goals import conjuncts_of
from pacproof.prover.coq.linked.binders import bound, names_in, opened, proposition, unused
from pacproof.prover.coq.linked.events import Events, is_logic
from pacproof.prover.coq.linked.polynomials import Equal, in_turn, is_arithmetic, order, with_argument
from pacproof.prover.coq.linked.ranges import Ranges
from pacproof.prover.coq.linked.section import Abstraction, Locals, Section, applied
from pacproof.prover.coq.scope import Normal
from pacproof.prover.coq.statement import MAX_EXPONENT
from pacproof.prover.coq.syntax import AND, FALSE, ONE, TRUE, ZERO, Expr, Node, chained, joined, node, raised, show
from pacproof.prover.decide.kernel.poly import Poly, total


class Operator(NamedTuple):
    """A sum or an expectation. `inner` ends with the variable that it runs over."""

    term: Node
    inner: Locals
    is_linear: str

    @property
    def body(self) -> Expr:
        return opened(self.term.arguments[1], self.inner.variable)

    def function(self, body: Expr) -> Node:
        return bound(self.inner.variable, body)

    def of(self, body: Expr) -> Node:
        return with_argument(self.term, 1, self.function(body))

    def varies(self, term: Expr) -> bool:
        return self.inner.variable.head in names_in(term)


class NormalForms(Events):
    def __init__(self, section: Section, sizes: Sequence[Expr], assumed: Callable[[Node], str]) -> None:
        super().__init__(section)
        self.ranges = Ranges(self, sizes, assumed)

    def _function(self, context: Locals, term: Node) -> Normal:
        if term.head in ("Ind", "truth"):
            return self._indicator(context, term)
        if simpler := _inverted(term):
            return self.via(context, *simpler)
        changed, proof = self.arguments(
            context, term, [0] if term.head in ("Total", "Mean") else range(len(term.arguments))
        )
        if proof:
            return self.via(context, changed, proof)
        if simpler := _evaluated(term) or self._scaled(context, term) or self._earlier(context, term):
            return self.via(context, *simpler)
        if term.head in ("Total", "Mean"):
            simpler = (self._total if term.head == "Total" else self._mean)(context, term)
        return self.via(context, *simpler) if simpler else self.unknown(term)

    def _indicator(self, context: Locals, term: Node) -> Normal:
        event = self.event(context, term.arguments[0])
        match event.formula:
            case Node("<", (0, Node("truth") as truth)) if term.head == "truth":
                return Normal(self.unknown(truth).poly, f"(truth_equal {event.equivalence})")
        proof = f"(Ind_iff {event.proof})" if event.proof else ""
        if event.formula in (TRUE, FALSE):
            value = "(Ind_true True I)" if event.formula == TRUE else "(Ind_false False (fun no => no))"
            return self.via(context, Fraction(event.formula == TRUE), in_turn(proof, value))
        return Normal(self.unknown(node("Ind", event.formula)).poly, proof)

    def _scaled(self, context: Locals, term: Node) -> Equal | None:
        """The inverse of a sum, as a multiple of that of a sum whose first coefficient is 1."""
        if term.head != "/" or len((poly := self.normal(context, term.arguments[0]).poly).terms) < 2:
            return None
        if (scale := Fraction(poly.terms[self.monomials(poly)[0]])) == 1:
            return None
        factored = node("*", scale, self.term(poly * (1 / scale)))
        return Equal(node("/", factored), applied("f_equal Rinv", self.identity(term.arguments[0], factored)))

    def _earlier(self, context: Locals, term: Node) -> Equal | None:
        """A quantity or an expectation, at the outcome that its own cannot be told from by the time it is known."""
        time = term.arguments[0] if term.head == "Mean" else self.ranges.time_of(term)
        if time is None or not (link := context.binder_of(term.arguments[-1])) or not link.guard:
            return None
        until, earlier, later = link.guard.arguments
        if not (soon := self.ranges.at_most(context, time, until)):
            return None
        known: str | None = applied("Mean_known", *term.arguments[:2])
        if term.head != "Mean" and not (
            known := self.ranges.declared(context, self.ranges.known[term.head], term.arguments[:-1])
        ):
            return None
        moved = with_argument(term, len(term.arguments) - 1, earlier)
        return Equal(moved, applied(known or "", earlier, later, f"(same_earlier {soon} {link.name})"))

    def _total(self, context: Locals, term: Node) -> Equal | None:
        upto, function = term.arguments
        if upto == 0:
            return Equal(ZERO, applied("Total_none", function))
        if last := context.last_index(upto):
            split = node("+", node("Total", node("-", upto, 1), function), opened(function, upto))
            return Equal(split, applied("Total_last", function, last))
        operator = Operator(term, context.up_to(upto), applied("Total_linear", upto))
        if operator.body == 1:
            whole, counts = self.ranges.whole(context, upto), self.ranges.at_most(context, ZERO, upto)
            return Equal(upto, applied("Total_ones", whole, counts)) if whole and counts else None
        if (found := self._multiplied_out(operator)) or self.exchanging:
            return found
        for other in self._exchanged(operator):
            self.exchanging = True
            try:
                poly, proof = self.normal(context, other.term)
            finally:
                self.exchanging = False
            if order(self.term(poly)) < order(term):
                return Equal(self.term(poly), in_turn(other.proof, proof))
        return None

    def _mean(self, context: Locals, term: Node) -> Equal | None:
        time, _, outcome = term.arguments
        operator = Operator(term, context.with_outcome(time, outcome), applied("Mean_linear", time, outcome))
        if operator.body == 1:
            return Equal(ONE, applied("Mean_constant", time, ONE, outcome))
        return self._multiplied_out(operator) or next(self._exchanged(operator), None) or self._tower(operator)

    def _multiplied_out(self, operator: Operator) -> Equal | None:
        """As a combination of the operator on single products, unless it is on one already."""
        poly, expanded = self.normal(operator.inner, operator.body)
        summands, merged = [], dict[Expr, Equal]()
        outsides: dict[Expr, list[Expr]] = {}
        for monomial in self.monomials(poly):
            factors = self.factors(monomial)
            before: list[Expr] = [Fraction(poly.terms[monomial])]
            after = list(before)
            for head, merge in (("exp", self._exponentials), ("Ind", self._indicators)):
                alike = [each for each, count in factors if each.head == head for _ in range(count)]
                if any(map(operator.varies, alike)) and (two := merge(operator, alike)):
                    factors = [(each, count) for each, count in factors if each.head != head]
                    merged[chained("*", alike)] = two
                    before.append(chained("*", alike))
                    after += proposition(two.term).arguments
            rest = [raised(each, count) for each, count in factors]
            summands.append(chained("*", [*before, *rest]))
            inside = chained("*", filter(operator.varies, [*after, *rest]))
            outside = chained("*", (each for each in (*after, *rest) if not operator.varies(each)))
            outsides.setdefault(inside, []).append(outside)
        if outsides == {operator.body: [ONE]}:
            return None
        pairs = [(chained("+", outside), inside) for inside, outside in outsides.items()]
        regrouped, combined = chained("+", summands), _combination(pairs)
        each = in_turn(expanded, self.identity(self.term(poly), regrouped), self.identity(regrouped, combined, merged))
        each = self.proved(operator.inner, node("=", operator.body, combined), each)
        listed = "".join(f"({show(outside)}, {show(operator.function(inside))}) :: " for outside, inside in pairs)
        proof = applied(
            "linearity",
            operator.is_linear,
            operator.term.arguments[1],
            f"({listed}nil)",
            operator.inner.last.over(each),
        )
        return Equal(_combination([(outside, operator.of(inside)) for outside, inside in pairs]), proof)

    def _exponentials(self, operator: Operator, factors: Sequence[Node]) -> Equal | None:
        """Their product as one that is constant, times one that varies."""
        exponent = total(self.normal(operator.inner, each.arguments[0]).poly for each in factors)
        varying = total(each for each in exponent.summands() if operator.varies(self.term(each)))
        if len(factors) == 1 and varying == exponent:
            return None
        split = node("*", node("exp", self.term(exponent - varying)), node("exp", self.term(varying)))
        abstract = Abstraction(is_arithmetic)
        sides = (
            chained("*", (node("exp", abstract(f.arguments[0])) for f in side)) for side in (factors, _nodes(split))
        )
        tactic = "rewrite <- !exp_plus; apply f_equal; field"
        return Equal(split, self.section.schema(node("=", *sides), abstract.values, "R", tactic))

    def _indicators(self, operator: Operator, factors: Sequence[Node]) -> Equal | None:
        """Likewise."""
        events = list(dict.fromkeys(part for each in factors for part in conjuncts_of(proposition(each.arguments[0]))))
        if len(factors) == 1 and all(map(operator.varies, events)):
            return None
        parts = ([each for each in events if operator.varies(each) is wanted] for wanted in (False, True))
        split = node("*", *(node("Ind", joined(AND, each)) for each in parts))
        abstract = Abstraction(lambda term: is_logic(term) or term.head in ("*", "Ind"))
        statement = node("=", abstract(chained("*", factors)), abstract(split))
        return Equal(
            split, self.section.schema(statement, abstract.values, "Prop", "rewrite !Ind_and; apply Ind_iff; tauto")
        )

    def _each_factor(self, operator: Operator, head: str) -> Iterator[tuple[Node, Expr]]:
        """The factors of one kind in a single product, each with the product of the others."""
        (monomial,) = self.normal(operator.inner, operator.body).poly.terms
        for atom, _ in sorted(monomial, key=lambda each: order(self.unknowns[each[0]])):
            if self.unknowns[atom].head == head:
                others = tuple((a, count - (a is atom)) for a, count in monomial if count - (a is atom))
                yield self.unknowns[atom], self.term(Poly({others: 1}))

    def _exchanged(self, operator: Operator) -> Iterator[Equal]:
        """With a sum that is inside it on the outside."""
        for factor, rest in self._each_factor(operator, "Total"):
            upto, function = factor.arguments
            if not operator.varies(upto):
                j, each = unused(), self.identity(operator.body, node("*", rest, factor))
                swapped = node("Total", upto, bound(j, operator.of(node("*", rest, opened(function, j)))))
                functions = operator.term.arguments[1], operator.function(rest), operator.function(function)
                yield Equal(
                    swapped,
                    applied(
                        "exchange", operator.is_linear, upto, *functions, operator.inner.last.over(each or "eq_refl")
                    ),
                )

    def _tower(self, operator: Operator) -> Equal | None:
        inner, b = operator.inner, operator.inner.variable
        for factor, rest in self._each_factor(operator, "Mean"):
            later, function, outcome = factor.arguments
            if outcome == b and (soon := self.ranges.at_most(inner, operator.term.arguments[0], later)):
                whole = node("*", rest, opened(function, b))
                if each := self.equal(inner, operator.body, node("Mean", later, operator.function(whole), b)):
                    functions = operator.term.arguments[1], operator.function(whole)
                    return Equal(operator.of(whole), applied("tower", *functions, soon, inner.last.over(each)))
        return None


def _nodes(term: Node) -> list[Node]:
    return list(map(proposition, term.arguments))


def _combination(pairs: Sequence[tuple[Expr, Expr]]) -> Expr:
    """As Coq's `combination` comes to."""
    whole: Expr = ZERO
    for scale, term in reversed(pairs):
        whole = node("+", node("*", scale, term), whole)
    return whole


def _inverted(term: Node) -> Equal | None:
    """The inverse of a product is the product of the inverses, even at 0."""
    match term:
        case Node("/", (Node("*", (a, b)),)):
            return Equal(node("*", node("/", a), node("/", b)), applied("Rinv_mult", a, b))
        case Node("/", (Node("/", (a, b)),)):
            return Equal(node("/", b, a), applied("Rinv_div", a, b))
        case Node("/", (Node("/", (a,)),)):
            return Equal(a, applied("Rinv_inv", a))
        case Node("/", (Node("^", (a, n)),)):
            return Equal(node("^", node("/", a), n), f"(eq_sym {applied('pow_inv', a, n)})")
        case Node("/", (Node("exp", (a,)),)):
            return Equal(node("exp", node("-", a)), f"(eq_sym {applied('exp_Ropp', a)})")
    return None


def _evaluated(term: Node) -> Equal | None:
    """Of arguments in normal form."""
    match term:
        case Node("exp", (0,)):
            return Equal(ONE, "exp_0")
        case Node("ln", (1,)):
            return Equal(ZERO, "ln_1")
        case Node("ln", (Node("exp", (a,)),)):
            return Equal(a, applied("ln_exp", a))
        case Node("Rmin", (a, b)):
            return Equal(node("-", node("Rmax", node("-", a), node("-", b))), applied("min_by_max", a, b))
        case Node("Rabs", (a,)):
            return Equal(node("Rmax", a, node("-", a)), applied("abs_by_max", a))
        case Node("Rmax", (a, b)) if order(b) < order(a):
            return Equal(node("Rmax", b, a), applied("Rmax_comm", a, b))
        case Node("power", (a, Fraction(denominator=1) as n)) if 0 <= n <= MAX_EXPONENT:
            return Equal(node("^", a, n), applied("power_natural", a, n))
    return None
