"""Euclidean projection onto a ball."""

from sympy import symbols

from pacproof.library.cauchy_schwarz import below_norms
from pacproof.prover.language import (
    Assumption, Dot, Eq, Ge, Index, Lemma, Max, Norm, Projection, Total, cases, eq, le, quantity, summing,
)  # fmt: skip

n = symbols("n", integer=True)
radius = symbols("radius", real=True)
i = Index("i", n)
x, y, u = (quantity(name, i) for name in "xyu")

lemma = Lemma(
    "Projection",
    "The projection x of y onto a ball lies in it, and is no farther than y from any point u of the ball.",
    given=[
        n >= 1,
        radius > 0,
        Assumption("inside", Dot(u(i), u(i), i) <= radius**2),
        Assumption("projection", Eq(x(i), Projection(y(i), i, radius))),
    ],
)
yy, yu, uu = Dot(y(i), y(i), i), Dot(y(i), u(i), i), Dot(u(i), u(i), i)
lemma.recall(lemma.step((yy >= 0) & (uu >= 0), summing(Ge(y(i) ** 2, 0), i), summing(Ge(u(i) ** 2, 0), i)))
length = Norm(y(i), i)
scale = radius / Max(radius, length)

in_the_ball = lemma.conclude(
    lemma.chain(Dot(x(i), x(i), i), eq(scale**2 * yy, summing(Eq(x(i) ** 2, (scale * y(i)) ** 2), i)), le(radius**2)),
    label="in the ball",
)

overlap = lemma.step(yu <= radius * length, below_norms(x=y, y=u))
shrunk = scale**2 * yy - 2 * scale * yu <= yy - 2 * yu
with lemma.suppose(length <= radius):
    stays = lemma.step(shrunk)
with lemma.suppose(length > radius):
    moves = lemma.step(shrunk, overlap)
no_farther = lemma.conclude(
    Total((x(i) - u(i)) ** 2, i) <= Total((y(i) - u(i)) ** 2, i),
    lemma.step(shrunk, cases(stays, moves)),
    summing(Eq((x(i) - u(i)) ** 2, (scale * y(i) - u(i)) ** 2), i),
    label="no farther",
)
