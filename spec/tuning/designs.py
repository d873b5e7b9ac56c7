"""What the tuner searches: a few free numbers, from which the constants follow at the least values the proof allows.

Nothing here is trusted. A mistake can only make the proof reject a schedule, or leave samples unsaved.
"""

from collections.abc import Callable
from functools import partial
from math import ceil, e, expm1, log, log1p, log2, sqrt
from typing import NamedTuple

from pacproof.spec.schedule import Schedule
from pacproof.spec.setting import alpha1, cap, eps1, miss, step

RoundUp = Callable[[float], float]

# Scaled by this, a number that is then rounded up stays below the whole number that it aims at.
JUST_SHORT = 1 - 2e-5
# Per player. A larger factor on a failing player's weight saves under 1% of the samples.
LARGEST_FACTOR = 100


class Design(NamedTuple):
    constants: dict[str, float]
    total: float  # the samples that it draws
    ratios: list[float]  # the proof needs each to be at most 1


class Family(NamedTuple):
    design: Callable[..., Design]
    starts: list[list[float]]  # free numbers to search from
    counts_rounds: bool  # whether the first two, t and a number of bad rounds, are small enough to need rounding


def family_of(paper: Schedule) -> Family:
    k, t = paper.parameters.k, paper.rounds
    if paper.name == "R1":  # one long round suits few players, and several short ones suit many
        one_round, several = [1.0, 1, 10 * k, 4 * k, 3, 2], [15, 6, sqrt(k) + 1, 8 * sqrt(k), 3, 2]
        return Family(partial(_realizable, paper), [[t, 0.4 * t, 1, 16, 3, 2], one_round, several], True)
    if paper.name == "R2":
        return Family(partial(_realizable, paper), [[t, 0.4 * t, 1, 16, 3, 2, 0.01, 1, 1]], True)
    own = [float(paper.values[symbol]) for symbol in (alpha1, eps1, step, cap)]
    return Family(partial(_non_realizable, paper), [[t, *own, float(paper.values.get(miss, 1)), 1]], False)


def _training_size(d: int, rate: float, confidence: float) -> float:
    """The m at which (2em/d)^d·exp(−rate·m) falls to exp(−confidence)."""
    size = (d + confidence) / rate
    for _ in range(12):
        size = (d * log(2 * e * size / d) + confidence) / rate
    return size


def _realizable(
    paper: Schedule, t: float, too_many: float, gain: float, learner: float, threshold_odds: float, low_odds: float,
    chance: float = 0.01, potential_weight: float = 1, missed_weight: float = 1, *, up: RoundUp,
) -> Design:  # fmt: skip
    """No player has `too_many` bad rounds. Shares are searched as odds, which keeps them between 0 and 1."""
    k, d, epsilon, delta = paper.parameters.k, paper.parameters.d, *_accuracies(paper)
    name, fast = paper.name.lower(), paper.name == "R2"
    bad_share, vote_share = up(too_many / t * JUST_SHORT), up(max(too_many - 1, 1e-6) / t)
    threshold = up(_share(threshold_odds))
    low, factor, learner, chance = up(threshold * _share(low_odds)), up(1 + gain), up(learner), up(chance)
    divisor = up((1 - vote_share) / (0.5 - vote_share))
    samples = max(2 / (1 - threshold) ** 2, 3 * max(low / (threshold - low), 1) / (threshold - low))
    growth = log1p((factor - 1) * (1 / (learner * low) + (chance if fast else 0)))
    constants = {"epsilon_divisor": divisor, "learner_divisor": learner, "factor": factor}
    constants |= {"bad_share": bad_share, "vote_share": vote_share}
    if fast:
        weights = 1 + potential_weight + missed_weight
        shares = up(weights), up(weights / potential_weight), up(weights / missed_weight)
        constants |= dict(zip(("delta_divisor", "potential_divisor", "missed_divisor"), shares, strict=True))
        bad_rounds = (log(shares[1] * k / delta) + t * growth) / log(factor)
        bad_rounds += (log(shares[2] * k / delta) + t * chance) / log(2)
        test = {"samples": up(samples * log(1 / chance)), "miss": chance}
        confidence, doublings, size = log(shares[0] * t / delta), log2(k / delta), test["samples"]
    else:
        constants["growth"] = up(growth / log(factor))
        bad_rounds = constants["growth"] * t + log(k) / log(factor)
        test = {"samples": up(samples)}
        confidence, doublings = log(3 * t / delta), log2(k)
        size = test["samples"] * (log(k) + confidence)
    constants["rounds"] = up(t / ceil(doublings) * JUST_SHORT)
    test |= {"threshold": threshold, "low": low}
    training = _training_size(d, epsilon / divisor / learner * log(2) / 2, log(2) + confidence)
    return Design(
        _named(name, constants) | _named("fasttest" if fast else "test", test),
        t * (training + k * size * divisor / epsilon),
        [
            bad_rounds / (bad_share * t),
            JUST_SHORT**20 / too_many,
            2 * vote_share,
            2 * chance,
            factor / (LARGEST_FACTOR * k),
        ],
    )


def _non_realizable(
    paper: Schedule, t: float, a: float, slack: float, eta: float, largest: float, chance: float, risk_odds: float, *,
    up: RoundUp,
) -> Design:  # fmt: skip
    """`a` is α′, `slack` is ε′, `largest` is the cap, and `chance` is that of an inaccurate test."""
    k, d, epsilon, delta = paper.parameters.k, paper.parameters.d, *_accuracies(paper)
    alpha, averages, small_tests = float(paper.parameters.alpha or 0), paper.algorithm.averages, miss in paper.values
    own = {"alpha_divisor": up(alpha / a), "epsilon_divisor": up(epsilon / slack)}
    a, slack = alpha / own["alpha_divisor"], epsilon / own["epsilon_divisor"]
    unit = slack * a if averages else a * a
    own |= {"step": up(eta / unit), "cap": up(largest / a)}
    eta, largest = own["step"] * unit, own["cap"] * a

    if small_tests:
        own |= {"markov_divisor": up(2 / _share(risk_odds)), "delta_divisor": up(2 + 2 * risk_odds)}
        own["miss"] = up(chance / unit)
        chance, logarithm = own["miss"] * unit, log(own["markov_divisor"] * k / delta)
        own["missed_rounds"] = up((logarithm / (t * chance) + 1) / log(2))
        lost, extra_growth, test = own["missed_rounds"] * chance, largest * chance, log(2 / chance)
    else:
        logarithm, lost, extra_growth, test = log(k), 0, 0, log(4 * k * t / delta)
    own["rounds"] = up(t * unit * a / logarithm)
    own["drift"] = up((logarithm / t + extra_growth) / (eta * a))

    top = up(a)  # Lemmas B.1 and B.2 are proved for every α′ up to this
    spread = up(2 + top)
    b1 = {"alpha_factor": up(1 + spread * (1 + top)), "epsilon_factor": up((1 + spread * top) * (3 + top) + spread)}
    K = (1 + own["drift"] * a) / (1 - largest / 2)
    on_opt = expm1(log1p(own["drift"] * a) - log1p(-largest / 2) + log1p(b1["alpha_factor"] * a) - log1p(-a))
    mean_alpha, mean_epsilon = up(on_opt / a), up((K * b1["epsilon_factor"] + 1) / (1 - a))
    if averages:
        own |= {"mean_epsilon": mean_epsilon} if small_tests else {}
        ratios = [mean_alpha * a / alpha, (mean_epsilon * slack + lost) / epsilon, eta / (spread * slack * largest)]
    else:
        own |= {"mean_alpha": mean_alpha, "mean_epsilon": mean_epsilon}
        bad = K * eta / largest + lost
        ratios = [2 * (mean_alpha * a + bad * (2 + alpha)) / alpha, 2 * mean_epsilon * slack / epsilon + 2 * bad]

    confidence = log(4 * own.get("delta_divisor", 4) * t / delta)
    training = _training_size(d, a * slack / (4 * (1 + a)), confidence)
    return Design(
        _named(paper.name.lower().replace("-", "_"), own)
        | _named("b1", b1 | {"alpha_range": top})
        | _named("b2", {"alpha_factor": spread, "epsilon_factor": spread}),
        t * (training + k * 3 * test / (a * slack)),
        [*ratios, 2 * slack / a],
    )


def _accuracies(paper: Schedule) -> tuple[float, float]:
    return float(paper.parameters.epsilon), float(paper.parameters.delta)


def _share(odds: float) -> float:
    return odds / (1 + odds)


def _named(prefix: str, constants: dict[str, float]) -> dict[str, float]:
    return {f"{prefix}.{name}": value for name, value in constants.items()}
