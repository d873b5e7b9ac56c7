"""UCB1: pull each of k arms once, and then always an arm whose upper confidence bound is greatest."""

from typing import Any

import numpy as np
from sympy import Rational, pi, symbols

from pacproof.library.confidence import misleads, seldom_fails
from pacproof.library.counting import exactly_one
from pacproof.prover.language import (
    Assumption, Count, Entry, Eq, ForAll, Implies, Ind, Index, IsMax, Lemma, Mean, Not, Total, at, averaging, define,
    eq, every, induction, le, log, quantity, sqrt, summing,
)  # fmt: skip
from pacproof.prover.specification import Call, Choice, Spec

k, T = symbols("k T", integer=True)
i, j, t = Index("i", k), Index("j", k), Index("t", T)

mu, best = quantity("mu", i, known=0), quantity("best", known=0)
arm = quantity("arm", t, known=t - 1, integer=True)  # a coin that breaks a tie is thrown before the reward is drawn
reward = quantity("reward", t, i, known=t)
pulls, earned = quantity("pulls", t, i, known=t, integer=True), quantity("earned", t, i, known=t)
pulled = Ind(Eq(arm(t), i))
bound = define("bound", earned(t - 1, i) / pulls(t - 1, i) + sqrt(2 * log(t - 1) / pulls(t - 1, i)), t, i)
gap = define("gap", best - mu(i), i)
regret = define("regret", Total(best - Entry(reward(t, i), i, arm(t)), t))
again = Eq(arm(t), i) & (pulls(t - 1, i) >= 1)

theorem = Lemma(
    "UCB1",
    "The expected regret is at most the sum, over the arms that are not best, of 8 ln(T)/gap + (1 + π²/3) gap.",
    given=[
        k >= 1,
        T >= 1,
        Assumption("rewards", (reward(t, i) >= 0) & (reward(t, i) <= 1), duty="user"),
        Assumption("means", Eq(Mean(reward(t, i), t - 1), mu(i)), duty="user"),
        Assumption("best", IsMax(best, mu(i), i), duty="user"),
        Assumption("start", Eq(pulls(0, i), 0) & Eq(earned(0, i), 0), duty="algorithm"),
        Assumption("pulls", Eq(pulls(t, i), pulls(t - 1, i) + pulled), duty="algorithm"),
        Assumption("earned", Eq(earned(t, i), earned(t - 1, i) + pulled * reward(t, i)), duty="algorithm"),
        Assumption("arm", (arm(t) >= 1) & (arm(t) <= k), duty="algorithm"),
        Assumption("each once", Implies(again, pulls(t - 1, j) >= 1), duty="algorithm"),
        Assumption(
            "choice", Implies(again & (pulls(t - 1, j) >= 1) & (t >= 2), bound(t, i) >= bound(t, j)), duty="algorithm"
        ),
    ],
)
in_range = theorem.step(
    (pulls(t - 1, i) >= 0) & (pulls(t - 1, i) <= t - 1), induction((pulls(t, i) >= 0) & (pulls(t, i) <= t), t)
)
theorem.recall(in_range, theorem.step(pulls(t - 1, j) >= 0, at(in_range, i, j)))

# An arm's average is seldom too high, and seldom too low.
excess = define("excess", earned(t, i) - mu(i) * pulls(t, i), t, i)
high, low = (
    define(name, misleads(pulls(t - 1, i), sign * excess(t - 1, i), t), t, i)
    for name, sign in (("high", 1), ("low", -1))
)
one_arm = {"pulled": pulled, "pulls": pulls(t, i)}
seldom_high = theorem.step(
    Mean(Count(high(t, i), t)) <= Rational(3, 2), seldom_fails(one_arm, X=reward(t, i), mu=mu(i), excess=excess(t, i))
)
seldom_low = theorem.step(
    Mean(Count(low(t, i), t)) <= Rational(3, 2),
    seldom_fails(one_arm, X=1 - reward(t, i), mu=1 - mu(i), excess=-excess(t, i)),
)

# After enough pulls, arm i is preferred to a better arm j only if one of their averages misleads.
enough = 8 * log(T) / gap(i) ** 2
misled = Ind(high(t, i)) + Ind(low(t, j))
radius = define("radius", sqrt(2 * log(t - 1) / pulls(t - 1, i)), t, i)
with theorem.suppose(gap(i) > 0, mu(j) >= best):
    with theorem.suppose(Eq(arm(t), i), pulls(t - 1, i) > enough):
        tried = theorem.step((pulls(t - 1, i) >= 1) & (t >= 2))
        tried = theorem.step(tried.claim & (pulls(t - 1, j) >= 1), tried)
        narrow = theorem.step(2 * radius(t, i) <= gap(i), tried, theorem.step(log(t - 1) <= log(T), tried))
        if_not_high = theorem.step(high(t, i) | (bound(t, i) < mu(i) + 2 * radius(t, i)), tried)
        if_not_low = theorem.step(low(t, j) | (bound(t, j) > mu(j)), tried)
        preferred = theorem.step(bound(t, i) >= bound(t, j), tried)
        blamed = theorem.step(high(t, i) | low(t, j), tried, narrow, if_not_high, if_not_low, preferred)
        blamed = theorem.step(misled >= 1, blamed)
    on_every_run = theorem.step(
        pulls(T, i) <= enough + 1 + Total(misled, t),
        blamed,
        induction(pulls(t, i) <= enough + 1 + Total(misled, t, upto=t), t),
    )
    few = Mean(pulls(T, i)) <= enough + 1 + pi**2 / 3
    against_j = theorem.step(few, seldom_high, at(seldom_low, i, j), on_every_run, averaging(on_every_run))
with theorem.suppose(gap(i) > 0):
    with theorem.suppose(Not(few)):
        none_is_best = theorem.step(ForAll(mu(j) < best, j), against_j, every(mu(j) < best, j))
    pulls_bound = theorem.conclude(few, none_is_best, label="pulls")

# Each pull of an arm costs its gap.
costs = theorem.step(
    Eq(Mean(best - Entry(reward(t, i), i, arm(t)), t - 1), Total(pulled * gap(i), i)),
    exactly_one(i=i, K=arm(t)),
    summing(Eq(pulled * Mean(reward(t, i), t - 1), pulled * mu(i)), i),
)
as_a_count = theorem.step(Eq(pulls(T, i), Total(pulled, t)), induction(Eq(pulls(t, i), Total(pulled, t, upto=t)), t))
per_round = theorem.step(
    Eq(Mean(best - Entry(reward(t, i), i, arm(t))), Mean(Total(pulled * gap(i), i))), averaging(costs)
)
per_arm = theorem.step(Eq(gap(i) * Mean(Total(pulled, t)), gap(i) * Mean(pulls(T, i))), averaging(as_a_count))
theorem.recall(theorem.step(gap(i) >= 0, theorem.step(ForAll(mu(i) <= best, i))))
# The indicator in the denominator only keeps a best arm's term, which is 0, defined.
cost = Ind(gap(i) > 0) * 8 * log(T) / (gap(i) + Ind(gap(i) <= 0)) + (1 + pi**2 / 3) * gap(i)
regret_bound = theorem.conclude(
    theorem.chain(
        Mean(regret),
        eq(Total(gap(i) * Mean(pulls(T, i)), i), summing(per_round, t), summing(per_arm, i)),
        le(Total(cost, i), pulls_bound, summing(gap(i) * Mean(pulls(T, i)) <= cost, i)),
    ),
    label="regret",
)


def play(task: Any) -> None:
    counts, totals = np.zeros(task.k), np.zeros(task.k)
    for done in range(task.T):
        chosen = done if done < task.k else int(np.argmax(totals / counts + np.sqrt(2 * np.log(done) / counts)))
        totals[chosen] += task.pull(chosen)
        counts[chosen] += 1


pull = Call("pull", sends=Choice(arm, i), gets=Entry(reward(t, i), i, arm(t)), each=t)
spec = Spec(theorem, name="ucb1", task=[k, T], calls=pull, reference=play)
