"""The perceptron: T examples in d dimensions, and w gains y·x after each mistake."""

from typing import Any

import numpy as np
from sympy import symbols

from pacproof.library.cauchy_schwarz import cauchy_schwarz
from pacproof.prover.language import (
    Assumption, Count, Dot, Eq, Ge, Ind, Index, Lemma, Total, define, induction, quantity, summing,
)  # fmt: skip
from pacproof.prover.specification import Call, Spec

d, T = symbols("d T", integer=True)
R, gamma = symbols("R gamma", real=True)
j, t = Index("j", d), Index("t", T)

w = quantity("w", t, j)  # after round t; round t is played with w(t - 1, j)
x, y = quantity("x", t, j), quantity("y", t)
u = quantity("u", j)  # a separator, which the algorithm never sees
mistake = define("mistake", y(t) * Dot(w(t - 1, j), x(t, j), j) <= 0, t)
update = Eq(w(t, j), w(t - 1, j) + Ind(mistake(t)) * y(t) * x(t, j))

theorem = Lemma(
    "Perceptron",
    "If the examples lie within R of 0, and a unit vector separates them by γ, there are at most (R/γ)² mistakes.",
    given=[
        d >= 1,
        T >= 1,
        gamma > 0,
        Assumption("labels", Eq(y(t), 1) | Eq(y(t), -1), duty="user"),
        Assumption("radius", Dot(x(t, j), x(t, j), j) <= R**2, duty="user"),
        Assumption("separator", Dot(u(j), u(j), j) <= 1, duty="user"),
        Assumption("margin", y(t) * Dot(u(j), x(t, j), j) >= gamma, duty="user"),
        Assumption("start", Eq(w(0, j), 0), duty="algorithm"),
        Assumption("update", update, duty="algorithm"),
    ],
)

progress = define("progress", Dot(w(t, j), u(j), j), t)
length = define("length²", Dot(w(t, j), w(t, j), j), t)
mistakes, so_far = Count(mistake(t), t), Total(Ind(mistake(t)), t, upto=t)

# A mistake moves w along u by at least γ, and adds at most R² to its squared length.
advances = theorem.step(
    progress(t) >= progress(t - 1) + gamma * Ind(mistake(t)), summing(Eq(update.lhs * u(j), update.rhs * u(j)), j)
)
lengthens = theorem.step(
    length(t) <= length(t - 1) + R**2 * Ind(mistake(t)), summing(Eq(update.lhs**2, update.rhs**2), j)
)
far = theorem.step(
    progress(T) >= gamma * mistakes,
    advances,
    summing(Eq(w(0, j) * u(j), 0), j),
    induction(progress(t) >= gamma * so_far, t),
)
short = theorem.step(
    length(T) <= R**2 * mistakes,
    lengthens,
    summing(Eq(w(0, j) ** 2, 0), j),
    induction(length(t) <= R**2 * so_far, t),
)
along = theorem.step(
    progress(T) ** 2 <= length(T), cauchy_schwarz(i=j, x=w(T, j), y=u), summing(Ge(w(T, j) ** 2, 0), j)
)
mistake_bound = theorem.conclude(mistakes <= (R / gamma) ** 2, far, short, along, label="mistake bound")


def play(task: Any) -> None:
    weights = np.zeros(task.d)
    for _ in range(task.T):
        point, label = task.play(weights)
        if label * (weights @ point) <= 0:
            weights = weights + label * point


rounds = Call("play", sends=w(t - 1, j), gets=(x, y), each=t)
spec = Spec(theorem, name="perceptron", task=[d, T], calls=rounds, reference=play)
