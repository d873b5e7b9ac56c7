"""What the prover answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, NoReturn

from pacproof.prover.decide.kernel.goal import Proof
from pacproof.prover.decide.kernel.poly import Atom, Kind, Poly
from pacproof.prover.decide.printing import explain, show
from pacproof.prover.verdict import Verdict


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    reason: str = ""
    point: Mapping[Atom, Poly] = field(default_factory=dict, repr=False)
    proof: Proof | None = field(default=None, repr=False)
    read_as: str = ""  # the claim and its assumptions, as they were understood
    timed_out: bool = field(default=False, repr=False)

    def __bool__(self) -> NoReturn:
        raise TypeError("a decision is proved, refuted or unknown, not true or false: compare its .verdict")

    @cached_property
    def witness(self) -> Mapping[str, Any]:
        """The exact value of each variable: a Fraction or, where no fraction will do, a SymPy closed form."""
        return {x.name: _exact(self.point[x]) for x in sorted(self.point)}

    @cached_property
    def witness_text(self) -> Mapping[str, str]:
        return {x.name: show(self.point[x]) for x in sorted(self.point)}

    @cached_property
    def steps(self) -> tuple[str, ...]:
        """The proof, a goal on each line, above the indented goals that it rests on."""
        return tuple(explain(self.proof)) if self.proof else ()

    @cached_property
    def obligations(self) -> tuple[str, ...]:
        """The polynomial problems that the proof needs to be unsatisfiable, each as an SMT-LIB script."""
        found, pending = [], [self.proof] if self.proof else []
        while pending:
            proof = pending.pop()
            found.append(proof.step.obligation)
            pending += reversed(proof.proofs)
        return tuple(dict.fromkeys(filter(None, found)))


def _exact(value: Poly) -> Any:
    if value.rational is not None:
        return Fraction(value.rational)
    import sympy  # half a second, which a claim given as text need not pay

    functions = {
        Kind.PI: lambda: sympy.pi,
        Kind.BASE: lambda base: base,
        Kind.EXP: sympy.exp,
        Kind.LOG: sympy.log,
        Kind.MAX: sympy.Max,
        Kind.CEIL: lambda u: sympy.ceiling(u, evaluate=False),
        Kind.POW: sympy.Pow,
        Kind.FACTORIAL: sympy.factorial,
        Kind.SIN: sympy.sin,
        Kind.COS: sympy.cos,
        Kind.ATAN: sympy.atan,
        Kind.ERFC: sympy.erfc,
        Kind.LAMBERTW: sympy.LambertW,
    }

    def built(poly: Poly) -> Any:
        return sympy.Add(
            *(
                sympy.Mul(c, *(functions[a.kind](*map(built, a.arguments)) ** sympy.Rational(e) for a, e in monomial))
                for monomial, c in poly.terms.items()
            )
        )

    return built(value)
