"""Checking the linked proof: as it stands, with a constant changed, tightened, and for a tuned schedule."""

import json
from collections.abc import Iterator

from benchmarks.harness import Figure, command

STANDARD = ("-k", 8, "-d", 4, "--epsilon", 0.1, "--delta", 0.1, "--alpha", 0.5)
LARGE = ("-k", 10_000, "-d", 200, "--epsilon", 0.003, "--delta", 1e-7, "--alpha", 0.02)
OWN_PROOF = "examples/weighted_majority/proof.py"
SAVINGS = {"R1": 2, "R2": 6, "NR1": 50, "NR2": 50, "NR1-AVG": 50, "NR2-AVG": 50}


def measure() -> Iterator[Figure]:
    verify = command("verify", "--no-store")
    yield Figure("verify", verify.seconds, "s", at_most=10, beside=f"{verify.megabytes:.0f} MB")
    yield Figure("verify --as-printed", command("verify", "--as-printed", status=1).seconds, "s")
    changes = ("fasttest.samples=147", "nr2.alpha_divisor=37")
    slowest = max(command("verify", "--set", change, "--no-store", status=1).seconds for change in changes)
    yield Figure("verify --set, the slower of two", slowest, "s", at_most=10)
    yield Figure("verify, a user's proof", command("verify", OWN_PROOF, "--no-store").seconds, "s")
    for name, arguments, limit in (("a user's proof", [OWN_PROOF], 1), ("the paper", [], None)):
        again = min(command("verify", *arguments).seconds for _ in range(3))
        yield Figure(f"verify again, {name}", again, "s", at_most=limit)
    slowest = max(command("tighten", name).seconds for name in ("r2.rounds", "nr2.alpha_divisor"))
    yield Figure("tighten one constant, the slower of two", slowest, "s", at_most=10)
    yield Figure("tighten all", command("tighten").seconds, "s", at_most=60)
    yield Figure("plan", command("plan", *STANDARD).seconds, "s")
    for point, where in ((STANDARD, "the standard point"), (LARGE, "k = 10,000")):
        times = []
        for name, least in SAVINGS.items():
            usage = command("plan", *point, "--algorithm", name, "--schedule", "tuned", "--json")
            (plan,) = json.loads(usage.output)["plans"]
            times.append(usage.seconds)
            saving = plan["paper_total_samples"] / plan["total_samples"]
            yield Figure(f"tuned {name} at {where}: saving in samples", saving, "×", at_least=least)
        yield Figure(f"a tuned and proved schedule at {where}, the slowest of six", max(times), "s", at_most=5)
    yield Figure("all six tuned schedules", command("plan", *STANDARD, "--schedule", "tuned").seconds, "s")
