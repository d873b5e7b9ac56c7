"""The same claims, put to z3, cvc5 and SymPy as directly as each allows."""

import multiprocessing
from fractions import Fraction
from typing import Any

import cvc5
import sympy
import z3

from pacproof.prover.claims.reading import readings
from pacproof.prover.claims.terms import Junction, Statement, Term, Variable, opposite, variables

_VERDICTS = {"unsat": "proved", "sat": "refuted"}


class _Script:
    """SMT-LIB that is satisfiable where the claim fails. A log or a root is an unknown with its equation."""

    def __init__(self, statements: list[Statement], exp: str) -> None:
        self.exp = exp
        self.lines = [f"(declare-const v_{x.name} {'Int' if x.integer else 'Real'})" for x in variables(*statements)]
        assertions = [f"(assert {self.statement(each)})" for each in statements]
        self.text = "\n".join([*self.lines, *assertions])

    def statement(self, statement: Statement) -> str:
        if isinstance(statement, Junction):
            return f"({statement.connective} {' '.join(map(self.statement, statement.parts))})"
        comparison = {"==": "=", "!=": "distinct"}.get(statement.comparison, statement.comparison)
        return f"({comparison} {self.term(statement.left)} {self.term(statement.right)})"

    def unknown(self, condition: str) -> str:
        name = f"u{len(self.lines)}"
        self.lines.append(f"(declare-const {name} Real)(assert {condition.replace('?', name)})")
        return name

    def term(self, term: Term) -> str:
        if isinstance(term, Fraction):
            size = f"(/ {abs(term.numerator)}.0 {term.denominator}.0)"
            return f"(- {size})" if term < 0 else size
        if isinstance(term, Variable):
            return f"(to_real v_{term.name})" if term.integer else f"v_{term.name}"
        a, *rest = [self.term(argument) for argument in term.arguments]
        match term.operator, term.arguments[-1]:
            case ("add" | "mul") as name, _:
                return f"({'+' if name == 'add' else '*'} {a} {' '.join(rest)})"
            case "exp", _:
                return self.exp.format(a)
            case "log", _:
                return self.unknown(f"(= {self.exp.format('?')} {a})")
            case "max", _:
                return f"(ite (> {a} {rest[0]}) {a} {rest[0]})"
            case "ceil", _:
                return f"(- (to_real (to_int (- {a}))))"
            case "pow", Fraction(numerator=p, denominator=q):
                root = a if q == 1 else self.unknown(f"(and (>= ? 0.0) (= (* {'? ' * q}) {a}))")
                return f"({'*' if p >= 0 else '/'} 1.0 1.0 {f'{root} ' * abs(p)})"
        logarithm = self.unknown(f"(= {self.exp.format('?')} {a})")
        return self.exp.format(f"(* {rest[0]} {logarithm})")


def _z3(facts: list[Statement], claim: Statement) -> str:
    solver = z3.Solver()
    solver.from_string(_Script([*facts, opposite(claim)], "(^ euler {})").text)
    return _VERDICTS.get(str(solver.check()), "unknown")


def _cvc5(facts: list[Statement], claim: Statement) -> str:
    solver = cvc5.Solver(cvc5.TermManager())
    parser = cvc5.InputParser(solver)
    text = _Script([*facts, opposite(claim)], "(exp {})").text
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, f"(set-logic ALL){text}", "claim")
    while not (step := parser.nextCommand()).isNull():
        step.invoke(solver, parser.getSymbolManager())
    return _VERDICTS.get(str(solver.checkSat()), "unknown")


def _symbolic(part: Statement | Term) -> Any:
    if isinstance(part, Fraction):
        return sympy.Rational(part)
    if isinstance(part, Variable):
        return sympy.Symbol(part.name, real=True, integer=part.integer or None)
    if isinstance(part, Junction):
        return (sympy.And if part.connective == "and" else sympy.Or)(*map(_symbolic, part.parts))
    if isinstance(part, tuple):
        names = {"add": "Add", "mul": "Mul", "pow": "Pow", "max": "Max", "ceil": "ceiling"}
        return getattr(sympy, names.get(part.operator, part.operator))(*map(_symbolic, part.arguments))
    return sympy.Rel(_symbolic(part.left), _symbolic(part.right), part.comparison)


def _sympy(facts: list[Statement], claim: Statement) -> str:
    given, stated = sympy.And(*map(_symbolic, facts)), _symbolic(claim)
    if len(free := stated.free_symbols | given.free_symbols) == 1:
        failures = sympy.solveset(~stated, *free, given.as_set() & sympy.Reals)
        return {True: "proved", False: "refuted", None: "unknown"}[failures.is_empty]
    return {True: "proved", False: "refuted", None: "unknown"}[sympy.ask(sympy.simplify(stated), given)]


PEERS = {"z3": _z3, "cvc5": _cvc5, "SymPy": _sympy}


def _answer(peer: str, claim: dict[str, Any]) -> str:
    return PEERS[peer](*readings(claim["claim"], claim["assume"], claim.get("integer", ()))[0][:2])


def verdict_of(peer: str, claim: dict[str, Any], seconds: float) -> str:
    """In a process of its own, since none of the three keeps to a time limit."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(_answer, (peer, claim)).get(seconds)
        except (multiprocessing.TimeoutError, NotImplementedError, TypeError, ValueError):
            return "unknown"
