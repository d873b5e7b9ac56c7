"""EXP3: exponential weights on k arms, of which only the one that is pulled shows its reward."""

from typing import Any

import numpy as np
from sympy import E, symbols

from pacproof.library.exponential_weights import distribution, positive, total_gain
from pacproof.prover.language import (
    Assumption, Drawn, Entry, Eq, ForAll, Ind, Index, Lemma, Mean, Total, averaging, define, exp, le, log, quantity,
    summing,
)  # fmt: skip
from pacproof.prover.specification import Call, Choice, Spec

k, T = symbols("k T", integer=True)
gamma, G = symbols("gamma G", real=True)
i, t = Index("i", k), Index("t", T)

w = quantity("w", t, i, known=t)  # arm i's weight after round t
p = quantity("p", t, i, known=t - 1)
arm = quantity("arm", t, known=t, integer=True)
reward = quantity("reward", t, i, known=t - 1)  # it may depend on the earlier pulls, but not on this one
estimate = quantity("estimate", t, i, known=t)
W = define("W", Total(w(t, i), i), t)
won = define("won", Entry(reward(t, i), i, arm(t)), t)
regret = define("regret", Total(reward(t, i), t) - Total(won(t), t), i)
pulled = Ind(Eq(arm(t), i))

theorem = Lemma(
    "EXP3",
    "The expected regret against each arm is at most (e − 1)γT + k ln(k)/γ.",
    given=[
        k >= 1,
        T >= 1,
        gamma > 0,
        gamma <= 1,
        Assumption("rewards", (reward(t, i) >= 0) & (reward(t, i) <= 1), duty="user"),
        Assumption("start", Eq(w(0, i), 1), duty="algorithm"),
        Assumption("mixture", Eq(p(t, i), (1 - gamma) * w(t - 1, i) / W(t - 1) + gamma / k), duty="algorithm"),
        Assumption("arm", (arm(t) >= 1) & (arm(t) <= k), duty="algorithm"),
        Assumption("draw", Drawn(arm(t), p(t, i), i, t - 1), duty="algorithm"),
        Assumption("estimate", Eq(estimate(t, i), pulled * reward(t, i) / p(t, i)), duty="algorithm"),
        Assumption("update", Eq(w(t, i), w(t - 1, i) * exp(gamma * estimate(t, i) / k)), duty="algorithm"),
    ],
)

gain, q = gamma * estimate(t, i) / k, w(t - 1, i) / W(t - 1)
run = {"i": i, "w": w, "gain": gain}
Z = Total(q * exp(gain), i)
theorem.recall(theorem.step((w(t - 1, i) > 0) & (W(t - 1) > 0), positive(run)))
theorem.recall(theorem.step((p(t, i) >= gamma / k) & (p(t, i) > 0)))
theorem.recall(theorem.step(Eq(Total(q, i), 1) & (Z > 0), distribution(run, p=q)))

# Exploration keeps each gain below 1, where exp is below a parabola.
small = theorem.step((estimate(t, i) >= 0) & (gain <= 1))
parabola = theorem.step(exp(gain) <= 1 + gain + (E - 2) * gain**2, small)
first = theorem.step((1 - gamma) * q * estimate(t, i) <= pulled * reward(t, i), small)
second = theorem.step((1 - gamma) * q * estimate(t, i) ** 2 <= estimate(t, i), small, first)
growth = gamma / k * pulled * reward(t, i) + (E - 2) * (gamma / k) ** 2 * estimate(t, i)
each = theorem.chain(
    (1 - gamma) * q * (exp(gain) - 1),
    le((1 - gamma) * q * (gain + (E - 2) * gain**2), parabola),
    le(growth, first, second),
)
one_round = theorem.chain((1 - gamma) * log(Z), le((1 - gamma) * (Z - 1)), le(Total(growth, i), summing(each, i)))
estimated = Total(estimate(t, i), t)
on_every_run = theorem.step(
    (1 - gamma) * estimated <= k * log(k) / gamma + Total(won(t), t) + (E - 2) * gamma / k * Total(estimated, i),
    theorem.chain(
        (1 - gamma) * Total(gain, t),
        le((1 - gamma) * (log(k) + Total(log(Z), t)), total_gain(run, p=q)),
        le(log(k) + Total(Total(growth, i), t), summing(one_round, t)),
    ),
)

# The estimates are unbiased.
given_the_past = theorem.step(
    Eq(Mean(estimate(t, i), t - 1), reward(t, i)), averaging(Eq(estimate(t, i), pulled * reward(t, i) / p(t, i)), t - 1)
)
earns = Mean(Total(reward(t, i), t))
unbiased = theorem.step(
    Eq(Mean(estimated), earns),
    summing(theorem.step(Eq(Mean(estimate(t, i)), Mean(reward(t, i))), averaging(given_the_past)), t),
)
on_average = theorem.step(
    Mean(regret(i)) <= gamma * earns + (E - 2) * gamma / k * Total(earns, i) + k * log(k) / gamma,
    unbiased,
    averaging(on_every_run),
    summing(unbiased, i),
)

with theorem.suppose(ForAll(earns <= G, i)):
    by_the_best_arm = theorem.conclude(
        Mean(regret(i)) <= (E - 1) * gamma * G + k * log(k) / gamma,
        on_average,
        summing(earns <= G, i),
        label="by the best arm",
    )
at_most_all = theorem.step(
    earns <= T, averaging(theorem.step(Total(reward(t, i), t) <= T, summing(reward(t, i) <= 1, t)))
)
regret_bound = theorem.conclude(
    Mean(regret(i)) <= (E - 1) * gamma * T + k * log(k) / gamma,
    on_average,
    at_most_all,
    summing(at_most_all, i),
    label="regret",
)


def play(task: Any) -> None:
    log_weights = np.zeros(task.k)
    for _ in range(task.T):
        weights = np.exp(log_weights - log_weights.max())
        chances = (1 - task.gamma) * weights / weights.sum() + task.gamma / task.k
        chosen = int(chances.cumsum()[:-1].searchsorted(task.rng.random(), "right"))
        log_weights[chosen] += task.gamma * task.pull(chosen, chances) / (task.k * chances[chosen])


pull = Call("pull", sends=Choice(arm, i), optional=p, gets=won, each=t)
spec = Spec(theorem, name="exp3", task=[k, T, gamma], calls=pull, reference=play)
