"""Closed forms for the size of S. A schedule takes the least m that will do; these bound it from above."""

from sympy import And, E, Rational, symbols

from pacproof.prover.functions import log
from pacproof.prover.language import Lemma, le
from pacproof.spec import constants as c
from pacproof.spec.algorithms import NR1, R1
from pacproof.spec.guarantee import EXAMPLE
from pacproof.spec.setting import accuracy, alpha1, d, delta1, eps1, m

LARGEST_ALPHA, LARGEST_EPSILON = Rational(1, 12), Rational(1, 25)  # those of NR1-AVG, the largest of the four
LARGEST_ACCURACY = Rational(1, 96)
CONFIDENT = [d >= 1, delta1 > 0, delta1 <= Rational(1, 3)]

v = symbols("v", real=True)
lines = Lemma("Lines above a logarithm", "In one variable v, what the two closed forms come down to.", given=[v > 0])
with lines.suppose(v >= c.B1_SAMPLES * log(1 / LARGEST_EPSILON)):
    relative_line = lines.conclude(1 + log(v) + 2 * v / c.B1_SAMPLES <= v / (4 * (1 + LARGEST_ALPHA)), label="relative")
with lines.suppose(v >= c.VC_SAMPLES * log(1 / LARGEST_ACCURACY)):
    vc_line = lines.conclude(log(2 * E * v) + 2 * v / c.VC_SAMPLES <= v * log(2) / 2, label="realizable")


per_dimension = log(1 / eps1) + log(1 / delta1) / d
RELATIVE_SIZE = c.B1_SAMPLES * (d * log(1 / eps1) + log(1 / delta1)) / (alpha1 * eps1)

concrete = Lemma(
    "Lemma B.1, C = 16",
    "C(d ln(1/ε′) + ln(1/δ′))/(α′ε′) examples, or any more, are enough for Lemma B.1.",
    given=[
        *(*CONFIDENT, delta1 <= Rational(1, 4)),
        *(eps1 > 0, eps1 <= LARGEST_EPSILON, 2 * eps1 <= alpha1, alpha1 <= LARGEST_ALPHA, m >= RELATIVE_SIZE),
    ],
    example=EXAMPLE,
)
scaled = alpha1 * eps1 * m / d
logarithms = concrete.step(And(log(1 / delta1) >= log(4), log(1 / eps1) >= log(1 / LARGEST_EPSILON)))
large = concrete.step(scaled >= c.B1_SAMPLES * per_dimension)
above_the_bend = concrete.step(scaled >= c.B1_SAMPLES * log(1 / LARGEST_EPSILON), large, logarithms)
concrete.recall(concrete.step(And(m > 0, m >= d), above_the_bend))
ratio = concrete.step(log(2 * E * m / d) <= 1 + log(scaled) + 2 * log(1 / eps1))
in_logs = concrete.chain(
    (log(4) + log(1 / delta1)) / d + log(2 * E * m / d),
    le(1 + log(scaled) + 2 * per_dimension, ratio, logarithms),
    le(1 + log(scaled) + 2 * scaled / c.B1_SAMPLES, large),
    le(scaled / (4 * (1 + LARGEST_ALPHA)), above_the_bend, relative_line(v=scaled)),
    le(scaled / (4 * (1 + alpha1))),
)
c_is_enough = concrete.conclude(NR1.enough_training.statement, in_logs)


per_dimension = log(1 / accuracy) + log(1 / delta1) / d
VC_SIZE = c.VC_SAMPLES * (d * log(1 / accuracy) + log(1 / delta1)) / accuracy

realizable = Lemma(
    "Size of S in R1 and R2",
    "10(d ln(1/a) + ln(1/δ′))/a examples, or any more, are enough for the VC theorem at accuracy a.",
    given=[*CONFIDENT, accuracy > 0, accuracy <= LARGEST_ACCURACY, m >= VC_SIZE],
    example=EXAMPLE,
)
scaled = accuracy * m / d
logarithms = realizable.step(And(log(1 / delta1) >= log(2), log(1 / accuracy) >= log(1 / LARGEST_ACCURACY)))
large = realizable.step(scaled >= c.VC_SAMPLES * per_dimension)
above_the_bend = realizable.step(scaled >= c.VC_SAMPLES * log(1 / LARGEST_ACCURACY), large, logarithms)
realizable.recall(realizable.step(And(m > 0, m >= d, m >= 8 / accuracy), above_the_bend))
in_logs = realizable.chain(
    (log(2) + log(1 / delta1)) / d + log(2 * E * m / d),
    le(log(2 * E * scaled) + 2 * per_dimension, logarithms),
    le(log(2 * E * scaled) + 2 * scaled / c.VC_SAMPLES, large),
    le(scaled * log(2) / 2, above_the_bend, vc_line(v=scaled)),
)
vc_size_is_enough = realizable.conclude(R1.enough_training.statement, in_logs)
