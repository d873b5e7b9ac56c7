"""The Cauchy–Schwarz inequality, for sums and for expectations."""

from collections.abc import Callable

from sympy import symbols

from pacproof.prover.language import (
    Dot, Ge, Index, Lemma, Mean, Norm, Step, Term, averaging, quantity, summing,
)  # fmt: skip
from pacproof.prover.inference import Rule

n = symbols("n", integer=True)
i = Index("i", n)
x, y = quantity("x", i), quantity("y", i)
X, Y = quantity("X"), quantity("Y")


def _squared(lemma: Lemma, u: Term, v: Term, dot: Callable[[Term, Term], Term], add_up: Callable[[Term], Rule]) -> Step:
    """No combination of u and v has a negative square. The last one serves where v is 0."""
    uu, uv, vv = dot(u, u), dot(u, v), dot(v, v)
    squares = (add_up(Ge(each**2, 0)) for each in (u, v, vv * u - uv * v, uv * u - (uu + 1) * v))
    return lemma.step(uv**2 <= uu * vv, *squares)


for_sums = Lemma("Cauchy–Schwarz", "An inner product is at most the product of the lengths.", given=[n >= 1])
for_sums.recall(*(for_sums.step(Dot(u, u, i) >= 0, summing(Ge(u**2, 0), i)) for u in (x(i), y(i))))
cauchy_schwarz = for_sums.conclude(
    _squared(for_sums, x(i), y(i), lambda u, v: Dot(u, v, i), lambda square: summing(square, i)), label="squares"
)
below_norms = for_sums.conclude(Dot(x(i), y(i), i) <= Norm(x(i), i) * Norm(y(i), i), cauchy_schwarz, label="norms")

for_means = Lemma("Cauchy–Schwarz for expectations", "The same, for random variables.")
cauchy_schwarz_for_means = for_means.conclude(_squared(for_means, X, Y, lambda u, v: Mean(u * v), averaging))
