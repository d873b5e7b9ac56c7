"""Projected online gradient descent: T steps of size η, in a ball round 0 in d dimensions."""

from typing import Any

import numpy as np
from sympy import symbols

from pacproof.library.projection import no_farther
from pacproof.prover.language import (
    Assumption, Dot, Eq, Ge, Index, Lemma, Projection, Total, define, induction, quantity, sqrt, summing,
)  # fmt: skip
from pacproof.prover.specification import Call, Spec

d, T = symbols("d T", integer=True)
eta, radius, G = symbols("eta radius G", real=True)
j, t = Index("j", d), Index("t", T)

x = quantity("x", t, j)  # after round t; round t is played with x(t - 1, j)
gradient = quantity("gradient", t, j)
u = quantity("u", j)  # any fixed point of the ball, which the algorithm never sees
moved = x(t - 1, j) - eta * gradient(t, j)
steepness = Dot(gradient(t, j), gradient(t, j), j)
regret = define("regret", Total(Dot(gradient(t, j), x(t - 1, j) - u(j), j), t))

theorem = Lemma(
    "Online gradient descent",
    "The regret against each point of the ball is at most radius²/(2η) + ηTG²/2, which at the best η is radius·G·√T. "
    "It is stated for linear losses; that of convex losses with these subgradients is no greater.",
    given=[
        d >= 1,
        T >= 1,
        eta > 0,
        radius > 0,
        G > 0,
        Assumption("gradients", steepness <= G**2, duty="user"),
        Assumption("comparator", Dot(u(j), u(j), j) <= radius**2, duty="user"),
        Assumption("start", Eq(x(0, j), 0), duty="algorithm"),
        Assumption("update", Eq(x(t, j), Projection(moved, j, radius)), duty="algorithm"),
    ],
)
theorem.recall(theorem.step(Dot(moved, moved, j) >= 0, summing(Ge(moved**2, 0), j)))

# What a round adds to the regret, it takes from the squared distance to u.
distance = define("distance²", Total((x(t, j) - u(j)) ** 2, j), t)
excess = Dot(gradient(t, j), x(t - 1, j) - u(j), j)
nearer = theorem.step(
    distance(t) <= distance(t - 1) - 2 * eta * excess + eta**2 * steepness, no_farther(i=j, x=x(t, j), y=moved, u=u)
)
at_first = theorem.step(distance(0) <= radius**2, summing(Eq((x(0, j) - u(j)) ** 2, u(j) ** 2), j))
telescoped = theorem.step(
    distance(T) <= radius**2 - 2 * eta * regret + eta**2 * Total(steepness, t),
    nearer,
    at_first,
    induction(distance(t) <= radius**2 + Total(eta**2 * steepness - 2 * eta * excess, t, upto=t), t),
)

by_the_gradients = theorem.conclude(
    regret <= radius**2 / (2 * eta) + eta * Total(steepness, t) / 2,
    telescoped,
    summing(Ge((x(T, j) - u(j)) ** 2, 0), j),
    label="by the gradients",
)
regret_bound = theorem.conclude(
    regret <= radius**2 / (2 * eta) + eta * T * G**2 / 2,
    by_the_gradients,
    summing(steepness <= G**2, t),
    label="regret",
)
with theorem.suppose(Eq(eta * G * sqrt(T), radius)):
    tuned_regret_bound = theorem.conclude(regret <= radius * G * sqrt(T), regret_bound, label="at the best η")


def play(task: Any) -> None:
    point = np.zeros(task.d)
    for _ in range(task.T):
        point = point - task.eta * task.play(point)
        point *= task.radius / max(task.radius, np.sqrt(point @ point))


rounds = Call("play", sends=x(t - 1, j), gets=gradient, each=t)
spec = Spec(theorem, name="ogd", task=[d, T, eta, radius], calls=rounds, reference=play)
