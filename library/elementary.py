"""Facts of one line, proved once and cited wherever they serve."""

from sympy import symbols

from pacproof.prover.functions import exp, log
from pacproof.prover.language import Eq, Lemma

x, y, u = symbols("x y u", real=True)

elementary = Lemma("Elementary facts", "About exp and log.", given=[x > 0])
log_below_line = elementary.conclude(log(x) <= x - 1, label="log below its tangent")
with elementary.suppose(x <= y):
    log_rises = elementary.conclude(log(x) <= log(y), label="log rises")
with elementary.suppose(y > 0, log(y) > log(x) + u):
    out_of_logs = elementary.conclude(y >= x * exp(u), label="out of logs")
with elementary.suppose(Eq(u, 0) | Eq(u, 1)):
    doubled = elementary.conclude(Eq(x ** (y + u), x**y * (1 + (x - 1) * u)), label="one more factor")

tangent = Lemma("Tangent of exp", "For every real x.")
exp_above_line = tangent.conclude(1 + x <= exp(x))
