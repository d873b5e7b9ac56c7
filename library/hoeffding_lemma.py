"""Hoeffding's lemma: a bounded variable has the exponential moments of a normal one."""

from sympy import symbols

from pacproof.prover.language import Eq, Lemma, Mean, averaging, cases, eq, exp, le, quantity

X = quantity("X")
a, b, s = symbols("a b s", real=True)

unit = Lemma("Hoeffding's lemma on [0, 1]", "exp lies below its chord.", given=[X >= 0, X <= 1])
unit.recall(unit.step((Mean(X) >= 0) & (Mean(X) <= 1), averaging(X >= 0), averaging(X <= 1)))
unit_moment = unit.conclude(
    unit.chain(
        Mean(exp(s * X)),
        le(1 - Mean(X) + Mean(X) * exp(s), averaging(exp(s * X) <= 1 - X + X * exp(s))),
        le(exp(s * Mean(X) + s**2 / 8)),
    )
)

lemma = Lemma("Hoeffding's lemma", "The same for any interval, by rescaling.", given=[X >= a, X <= b])
bound = exp(s * Mean(X) + s**2 * (b - a) ** 2 / 8)
with lemma.suppose(a < b):
    scaled = (X - a) / (b - a)
    tilted = exp(s * (b - a) * scaled)
    wide = lemma.chain(
        Mean(exp(s * X)),
        eq(exp(s * a) * Mean(tilted), averaging(Eq(exp(s * X), exp(s * a) * tilted))),
        le(bound, unit_moment(X=scaled, s=s * (b - a))),
    )
with lemma.suppose(a >= b):
    certain = lemma.chain(
        Mean(exp(s * X)), eq(exp(s * a), averaging(Eq(exp(s * X), exp(s * a)))), le(bound, averaging(Eq(X, a)))
    )
hoeffding_lemma = lemma.conclude(Mean(exp(s * X)) <= bound, cases(wide, certain))
