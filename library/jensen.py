"""Jensen's inequality for the usual functions. Each lies on one side of its tangent at the mean."""

from pacproof.prover.language import Abs, Ge, Lemma, Max, Mean, averaging, exp, log, quantity, sqrt

X, Y = quantity("X"), quantity("Y")
mean = Mean(X)

convex = Lemma("Jensen", "A convex function of the mean is at most the function's mean.")
jensen_exp = convex.conclude(exp(mean) <= Mean(exp(X)), averaging(exp(X) >= exp(mean) * (1 + X - mean)), label="exp")
jensen_square = convex.conclude(mean**2 <= Mean(X**2), averaging(Ge((X - mean) ** 2, 0)), label="square")
jensen_abs = convex.conclude(Abs(mean) <= Mean(Abs(X)), averaging(X <= Abs(X)), averaging(-X <= Abs(X)), label="abs")
jensen_max = convex.conclude(
    Max(mean, Mean(Y)) <= Mean(Max(X, Y)), averaging(X <= Max(X, Y)), averaging(Y <= Max(X, Y)), label="max"
)

root = Lemma("Jensen for the square root", "The square root is concave.", given=[X >= 0])
root.recall(root.step(mean >= 0, averaging(X >= 0)))
jensen_sqrt = root.conclude(Mean(sqrt(X)) <= sqrt(mean), jensen_square(X=sqrt(X)))

positive = Lemma("Jensen for positive variables", "log is concave; 1/x and x log x are convex.", given=[X > 0])
positive.recall(positive.step(mean > 0, averaging(X > 0)))
jensen_log = positive.conclude(Mean(log(X)) <= log(mean), averaging(log(X) <= log(mean) + X / mean - 1), label="log")
jensen_reciprocal = positive.conclude(
    1 / mean <= Mean(1 / X), averaging(1 / X >= 2 / mean - X / mean**2), label="reciprocal"
)
jensen_entropy = positive.conclude(
    mean * log(mean) <= Mean(X * log(X)), averaging(X * log(X) >= X * log(mean) + X - mean), label="x log x"
)
