"""The paper's notation, and what its proofs assume about a run.

A trailing 1 is the paper's prime: `eps1` is ε′. `log` is natural here, as in SymPy.
"""

from sympy import And, Rational, symbols

from pacproof.prover.assumption import Assumption
from pacproof.prover.inert import Eq
from pacproof.prover.terms import Binomial, FromClass, Index, Mean, Pr, Term, Total, define, quantity

# The problem: players, VC dimension, accuracy, confidence, the slack on OPT, and the best classifier's worst error.
k, d = symbols("k d", integer=True)
epsilon, delta, alpha, OPT = symbols("ε δ α OPT", real=True)

# The schedule: rounds, |S|, |T_i|, and the primed parameters.
t, m, n = symbols("t m n", integer=True)
eps1, delta1, alpha1 = symbols("ε′ δ′ α′", real=True)

accuracy = symbols("accuracy", real=True)  # in R1 and R2, the error on the mixture that S is large enough for: ε′/16
growth = symbols("growth", real=True)  # Φ grows by this factor in a round: 9/8 in R1, 1.135 on average in R2

# What tells the non-realizable algorithms apart. In NR2: α′², α′, α′², (1 + 2α′)/(1 − α′/2), 4α′², δ/4.
step = symbols("η", real=True)  # s_i = η err_T / B
cap = symbols("cap", real=True)  # the largest s_i
miss = symbols("miss", real=True)  # the chance of an inaccurate test
K = symbols("K", real=True)  # a player's mean s_i is at most Kη
lost = symbols("lost", real=True)  # the share of rounds in which a player's test may be inaccurate
risk = symbols("risk", real=True)  # what each use of Markov's inequality spends of δ

r = Index("r", t)
i = Index("i", k)


def trained(round_: Term) -> Term:
    """The time in a round at which f is fixed and the tests are not yet drawn. Round r ends at time r."""
    return round_ - Rational(1, 2)


w = quantity("w", r, i, known=r, latex="w^{{({0})}}_{{{1}}}")
s = quantity("s", r, i, known=r, latex="s^{{({0})}}_{{{1}}}")
Phi = define("Φ", Total(w(r, i), i), r, latex=r"\Phi^{{({0})}}")

# The error of round r's classifier on D_i, on T_i, on the weighted mixture, and on S.
err = quantity("err", r, i, known=trained(r), latex=r"\mathrm{{err}}_{{D_{1}}}(f^{{({0})}})")
err_T = quantity("err_T", r, i, known=r, latex=r"\mathrm{{err}}_{{T_{1}}}(f^{{({0})}})")
err_mix = quantity("err_mix", r, known=trained(r), latex=r"\mathrm{{err}}_{{\tilde D}}(f^{{({0})}})")
err_S = quantity("err_S", r, known=trained(r), latex=r"\mathrm{{err}}_S(f^{{({0})}})")

# The same for f*, the classifier that attains OPT.
best = quantity("best", i, known=0, latex=r"\mathrm{{err}}_{{D_{0}}}(f^*)")
best_mix = quantity("best_mix", r, known=r - 1, latex=r"\mathrm{{err}}_{{\tilde D^{{({0}-1)}}}}(f^*)")
best_S = quantity("best_S", r, known=trained(r), latex=r"\mathrm{{err}}_{{S^{{({0})}}}}(f^*)")

# After the run each player draws one more example: `wrong` is 1 if round r's classifier errs on it.
wrong = quantity("wrong", r, i, latex=r"\mathrm{{wrong}}^{{({0})}}_{{{1}}}")
final_error = quantity("final_error", i, known=t, latex=r"\mathrm{{err}}_{{D_{0}}}(f_{{\mathrm{{out}}}})")


def _share(value: Term) -> Term:
    return And(value >= 0, value <= 1)


SIZES = Assumption("sizes", And(k >= 1, t >= 1), "there is a player, and a round", duty="algorithm")
ERRORS = Assumption(
    "errors",
    And(_share(err(r, i)), _share(err_T(r, i)), _share(err_S(r)), _share(wrong(r, i)), _share(final_error(i))),
    "errors lie between 0 and 1",
    duty="definition",
)
TRUE_ERROR = Assumption(
    "true-error", Eq(err(r, i), Mean(wrong(r, i), t)), "an error is the chance of a mistake", duty="definition"
)
START = Assumption("start", Eq(w(0, i), 1), "weights start equal", duty="algorithm")
UPDATE = Assumption(
    "update", Eq(w(r, i), w(r - 1, i) * (1 + s(r, i))), "each round multiplies w_i by 1 + s_i", duty="algorithm"
)
MIXTURE = Assumption(
    "mixture",
    Eq(err_mix(r) * Phi(r - 1), Total(w(r - 1, i) * err(r, i), i)),
    "the mixture weighs each player by w_i",
    duty="algorithm",
)
FRESH_TRAINING = Assumption(
    "fresh-training",
    And(m >= 1, Binomial(best_S(r), m, best_mix(r), given=r - 1)),
    "S is m fresh examples from the mixture",
    duty="algorithm",
)
FROM_CLASS = Assumption(
    "from-class",
    FromClass(err_mix(r), err_S(r), m, d, given=r - 1),
    "f is a member of a class of VC dimension at most d, and these are its errors on the mixture and on S",
    duty="oracle",
)
FRESH_TESTS = Assumption(
    "fresh-tests",
    And(n >= 1, Binomial(err_T(r, i), n, err(r, i), given=trained(r))),
    "T_i is n examples from player i, independent of f",
    duty="algorithm",
)
CONSISTENT = Assumption("consistent", Eq(err_S(r), 0), "OPT = 0, so the oracle makes no mistake on S", duty="oracle")
NEAR_MINIMISER = Assumption(
    "near-minimiser", err_S(r) <= best_S(r) + eps1, "the oracle comes within ε′ of the least error on S", duty="oracle"
)
BEST = Assumption(
    "best",
    And(OPT >= 0, best(i) <= OPT + eps1, Eq(best_mix(r) * Phi(r - 1), Total(w(r - 1, i) * best(i), i))),
    "f* comes within ε′ of OPT on every player",
    duty="definition",
)
MAJORITY = Assumption(
    "majority",
    final_error(i) <= Pr(Total(wrong(r, i), r) >= t / 2, t),
    "the output is the rounds' majority vote, with any rule for ties",
    duty="algorithm",
)
AVERAGE = Assumption(
    "average",
    Eq(final_error(i), Total(err(r, i), r) / t),
    "the output is a uniformly random round's classifier",
    duty="algorithm",
)
