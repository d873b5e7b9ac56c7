"""Chernoff's method: from one exponential moment that is at most a Poisson variable's, a tail bound."""

from sympy import symbols

from pacproof.prover.language import Lemma, Mean, Pr, Step, Term, exp, inclusion, le, log, markov, quantity

X = quantity("X")
mu, s = symbols("mu s", real=True)


def _tail(name: str, event: Term, tilt: Term, edge: Term, rate: Term) -> Step:
    """Markov's inequality on exp(tilt·X), for an event beyond edge·μ."""
    tilted, cutoff, moment = exp(tilt * X), exp(tilt * edge * mu), exp(mu * (exp(tilt) - 1))
    lemma = Lemma(f"Chernoff's method, {name} tail", given=[mu >= 0, s > 0, Mean(tilted) <= moment])
    return lemma.conclude(
        lemma.chain(
            Pr(event),
            le(Pr(tilted >= cutoff), inclusion),
            le(Mean(tilted) / cutoff, markov(tilted, cutoff)),
            le(moment / cutoff),
            le(exp(-rate * mu), lemma.step(exp(tilt) - 1 - tilt * edge <= -rate)),
        )
    )


lower_tail = _tail("lower", X <= (1 - s) * mu, -s, 1 - s, s**2 / 2)
upper_tail = _tail("upper", X >= (1 + s) * mu, log(1 + s), 1 + s, s**2 / (2 + s))
