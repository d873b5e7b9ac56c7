"""The kernel's rules of calculus, as uses of the theorems of Calculus.v."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from pacproof.prover.coq.functions import equal
from pacproof.prover.coq.goals import proposition_of, term_of
from pacproof.prover.coq.lemmas import Lemmas
from pacproof.prover.coq.limits import continued
from pacproof.prover.coq.logic import Refuter, assume, prove, read, refute, split, substituted
from pacproof.prover.coq.scope import Scope, Stuck
from pacproof.prover.coq.statement import variable
from pacproof.prover.coq.syntax import AND, OR, TRUE, Expr, Lacking, Node, node, parts_of, replaced, show, variables_in
from pacproof.prover.decide.kernel.goal import Goal, Proof
from pacproof.prover.decide.kernel.logic import Literal, conjuncts
from pacproof.prover.decide.kernel.poly import Atom, Poly

# The constructors of `formula`. The four functions below mirror those of Calculus.v, which Coq checks by conversion.
_CONSTRUCTORS = {"+": "Sum", "*": "Product", "/": "Inverse", "^": "Power"}
_CONSTRUCTORS |= {"exp": "Exp", "ln": "Ln", "root": "Root", "xlnx": "XLnX"}
_HEADS = {constructor: head for head, constructor in _CONSTRUCTORS.items()}


def _formula(term: Expr, x: Node) -> Node:
    if isinstance(term, Fraction) or x not in variables_in(term):
        return node("Constant", term)
    if term == x:
        return Node("Argument")
    if term.head not in _CONSTRUCTORS:
        raise Lacking(f"the derivative of {term.head}")
    inner = 1 if term.head in ("^", "root") else 2
    return node(_CONSTRUCTORS[term.head], *(_formula(a, x) for a in term.arguments[:inner]), *term.arguments[inner:])


def _value(f: Expr, at: Expr) -> Expr:
    if isinstance(f, Fraction):
        return f
    if f.head in ("Argument", "Constant"):
        return f.arguments[0] if f.arguments else at
    return node(_HEADS[f.head], *(_value(each, at) for each in f.arguments))


def _derivative(f: Node) -> Node:
    if f.head in ("Argument", "Constant"):
        return node("Constant", int(f.head == "Argument"))
    g, last = parts_of(f)[0], f.arguments[-1]
    if f.head in ("Sum", "Product"):
        h = parts_of(f)[1]
        if f.head == "Sum":
            return node("Sum", _derivative(g), _derivative(h))
        return node("Sum", node("Product", _derivative(g), h), node("Product", g, _derivative(h)))
    if f.head == "Power" and isinstance(last, Fraction):
        outer = node("Product", node("Constant", last), node("Power", g, max(last - 1, Fraction(0))))
    elif f.head == "Root":
        outer = node("Product", f, node("Product", node("Constant", last), node("Inverse", g)))
    elif f.head == "XLnX":
        outer = node("Sum", node("Ln", g), node("Constant", 1))
    elif f.head == "Inverse":
        outer = node("Product", node("Constant", -1), node("Power", f, 2))
    else:
        outer = f if f.head == "Exp" else node("Inverse", g)
    return node("Product", outer, _derivative(g))


def _regular(f: Node, at: Expr, smoothly: bool) -> Node:
    if f.head in ("Argument", "Constant"):
        return TRUE
    inner = [_regular(part, at, smoothly) for part in parts_of(f)]
    if f.head == "Inverse":
        inner.append(node("<>", _value(f.arguments[0], at), 0))
    elif f.head == "Ln" or (smoothly and f.head in ("Root", "XLnX")):
        inner.append(node("<", 0, _value(f.arguments[0], at)))
    elif f.head in ("Root", "XLnX"):
        inner.append(node("<", 0, f.arguments[1] if f.head == "Root" else 1))
    return node(AND, *inner) if len(inner) > 1 else inner[0]


def add_bounds(scope: Scope, goal: Goal, x: Atom) -> list[Node]:
    """The kernel solves its facts for a variable in silence."""
    found = []
    for bound in goal.facts.bounds(x):
        with suppress(Stuck):
            stated = proposition_of(Literal((x.poly - bound.value) * bound.side, ">" if bound.strict else ">="))
            prove(scope, stated)
            found.append(stated)
    return found


class _Function:
    """The difference of the sides of a goal, as a function of one variable."""

    def __init__(self, lemmas: Lemmas, scope: Scope, proof: Proof) -> None:
        goal, (x, *places) = proof.step.goal, proof.step.terms
        assert isinstance(x, Poly) and isinstance(goal.claim, Literal)
        function = continued(goal.claim.poly, x.atoms[0], places)
        self.ends = [term_of(place) for place in places if isinstance(place, Poly)]
        self.lemmas, self.x = lemmas, variable(x.atoms[0].name)
        self.f = _formula(function, self.x)
        self.bounds = add_bounds(scope, goal, x.atoms[0])

    def continuous(self, scope: Scope, ends: Sequence[Expr]) -> str:
        try:
            return " ".join(prove(scope, _regular(self.f, end, smoothly=False)) for end in ends)
        except Stuck:
            raise Lacking("limits") from None

    def between(
        self, scope: Scope, ends: Sequence[Expr], known: Sequence[Node], signed: Expr, premise: Proof
    ) -> tuple[str, str]:
        """That between the ends f is smooth and `signed` is at least 0: whether strictly, and the proof."""
        script = scope.script
        inner, start = Scope(scope.units, script), script.position
        y = Node(f"y_{start}")
        for proposition, proof in scope.given.items():
            if self.x not in variables_in(proposition) or proposition in (*self.bounds, *known):
                assume(inner, proposition, proof)
        inside = node("<", ends[0], y), node("<", y, ends[1])
        names = [script.hypothesis() for _ in inside]
        for proposition, name in zip(inside, names, strict=True):
            assume(inner, proposition, name)
        self.lemmas.learn(inner, premise, {self.x: y})
        smooth = prove(inner, _regular(self.f, y, smoothly=True))
        last = conjuncts(premise.step.goal.claim)[-1:]
        strictly = any(isinstance(each, Literal) and each.strict for each in last)
        sign = replaced(node("<" if strictly else "<=", 0, signed), self.x, y)
        for learnt in (replaced(proposition_of(each), self.x, y) for each in last):
            with suppress(Stuck):
                if learnt.head == sign.head:
                    identity = equal(inner, sign.arguments[1], learnt.arguments[1])
                    assume(inner, sign, f"({'pos' if strictly else 'nonneg'}_equal {inner.given[learnt]} {identity})")
        tactic = script.block(start, f"intros {y} {' '.join(names)}", f"exact (conj {smooth} {prove(inner, sign)})")
        body = node("->", inside[0], node("->", inside[1], node(AND, _regular(self.f, y, smoothly=True), sign)))
        return str(strictly).lower(), script.have(f"forall {y} : R, {show(body, 99)}", tactic)

    def at(self, end: Expr, premise: Proof | None = None) -> Refuter:
        """For the case in which x is at an end."""

        def refuter(scope: Scope) -> str:
            equality = prove(scope, node("=", self.x, end))
            if premise:
                with suppress(Stuck):
                    return self.lemmas.apply(scope, premise)
            return refute(substituted(scope, self.x, end, equality))

        return refuter


def monotone(lemmas: Lemmas, scope: Scope, proof: Proof) -> str:
    function = _Function(lemmas, scope, proof)
    (anchor,), x, f = function.ends, function.x, function.f
    premises = dict(zip(proof.step.roles, proof.proofs, strict=False))
    lemmas.learn(scope, proof.proofs[0])
    read(scope)

    def beyond(side: int, role: str) -> Refuter:
        def refuter(inner: Scope) -> str:
            if role in premises:
                low, high = ends = (anchor, x)[::side]
                order, slope = node("<", low, high), node("*", side, _value(_derivative(f), x))
                strictly, rises = function.between(inner, ends, [order], slope, premises[role])
                gain = node(
                    "<" if strictly == "true" else "<=", 0, node("*", side, node("-", _value(f, high), _value(f, low)))
                )
                used = (
                    f"monotone {strictly} ({side}) {f} {inner.given[order]} {function.continuous(inner, ends)} {rises}"
                )
                assume(inner, gain, inner.script.have(gain, f"exact ({used})"))
            return refute(inner)

        return refuter

    there = function.at(anchor, proof.proofs[-1] if len(proof.proofs) > len(premises) else None)
    return split(
        scope,
        node("<", anchor, x),
        beyond(1, "it rises with {0}"),
        lambda inner: split(inner, node("<", x, anchor), beyond(-1, "it falls with {0}"), there),
    )


def concave(lemmas: Lemmas, scope: Scope, proof: Proof) -> str:
    function = _Function(lemmas, scope, proof)
    (low, high), x, f = function.ends, function.x, function.f
    continuous = function.continuous(scope, function.ends)
    for premise in proof.proofs[:2]:
        lemmas.learn(scope, premise)
    orders = node("<", low, x), node("<", x, high)

    def inside(inner: Scope) -> str:
        bend = node("*", -1, _value(_derivative(_derivative(f)), x))
        strictly, bends = function.between(inner, function.ends, orders, bend, proof.proofs[2])
        above = node(
            OR, *(node("<" if strictly == "true" else "<=", _value(f, end), _value(f, x)) for end in (low, high))
        )
        used = f"concave {strictly} {f} {inner.given[orders[0]]} {inner.given[orders[1]]} {continuous} {bends}"
        assume(inner, above, inner.script.have(above, f"exact ({used})"))
        return refute(inner)

    return split(scope, orders[0], lambda inner: split(inner, orders[1], inside, function.at(high)), function.at(low))
