"""Markov's and Chebyshev's inequalities."""

from sympy import symbols

from pacproof.prover.language import Abs, Ge, Lemma, Mean, Pr, Variance, inclusion, le, markov, quantity

X = quantity("X")
a = symbols("a", real=True)

first_moment = Lemma("Markov", "A nonnegative variable is seldom far above its mean.", given=[X >= 0, a > 0])
markov_inequality = first_moment.conclude(Pr(X >= a) <= Mean(X) / a, markov(X, a))

second_moment = Lemma("Chebyshev", "A variable is seldom many standard deviations from its mean.", given=[a > 0])
squared = (X - Mean(X)) ** 2
chebyshev = second_moment.conclude(
    second_moment.chain(
        Pr(Abs(X - Mean(X)) >= a),
        le(Pr(Ge(squared, a**2)), inclusion),
        le(Variance(X) / a**2, markov_inequality(X=squared, a=a**2)),
    )
)
