"""Deciding claims: reach and speed, beside z3, cvc5 and SymPy.

claims.jsonl holds model-labelled claims from textbook proofs, and slips of them. The search was tuned on those named
"dev". Those named "unseen" were held out until the first measurement; one has since served to find a slowdown.
"""

import json
import statistics
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.claims_peers import PEERS, verdict_of
from benchmarks.harness import Figure, command, seconds
from pacproof.prover.decide import prove

CLAIMS = [json.loads(line) for line in Path(__file__).with_name("claims.jsonl").read_text().splitlines()]
UNSEEN = [claim for claim in CLAIMS if claim["id"].startswith("unseen")]
PEER_CLAIMS, PEER_SECONDS = UNSEEN[::6], 0.5  # more would not fit in the time that a benchmark has
SMALL_FILE, LARGE_FILE = 100, 1000


def _tally(claims: list[dict[str, Any]], verdicts: list[str]) -> tuple[int, int]:
    """How many are right, and how many wrong."""
    pairs = list(zip(verdicts, ("proved" if claim["true"] else "refuted" for claim in claims), strict=True))
    return sum(found == label for found, label in pairs), sum(found not in (label, "unknown") for found, label in pairs)


def _ours(claim: dict[str, Any], limit: float = 5) -> str:
    return prove(claim["claim"], claim["assume"], integer=claim.get("integer", ()), seconds=limit).verdict


def _written(folder: str, claims: list[dict[str, Any]]) -> Path:
    path = Path(folder) / f"{len(claims)}.jsonl"
    path.write_text("".join(json.dumps(claim) + "\n" for claim in claims))
    return path


def _scaled(count: int) -> list[dict[str, Any]]:
    """Everyday claims, each with constants of its own so that no cache helps."""
    shapes = [
        ("{n}*exp(-2*m*t**2) <= d", ["t > 0", "0 < d < 1", "m >= log({n}/d)/(2*t**2)"]),
        ("log(1 + x/{n}) >= x/({n} + x)", ["x >= 0"]),
        ("(1 - x)**{n} <= 1 - {n}*x", ["0 < x < 1"]),
        ("sqrt(a + {n}*b) <= sqrt(a) + sqrt({n}*b)", ["a >= 0", "b >= 0"]),
        ("{n}*log(1 + x) >= {n}*(x - x**2/2)", ["x >= 0"]),
    ]
    return [
        {"id": n, "claim": claim.format(n=n), "assume": [each.format(n=n) for each in assume]}
        for n, (claim, assume) in enumerate(islice(cycle(shapes), count), 40)
    ]


def measure() -> Iterator[Figure]:
    beside = []
    for peer in PEERS:
        right, wrong = _tally(PEER_CLAIMS, [verdict_of(peer, claim, PEER_SECONDS) for claim in PEER_CLAIMS])
        beside.append((right, f"{peer} {right} right and {wrong} wrong"))
    right, _ = _tally(PEER_CLAIMS, [_ours(claim, PEER_SECONDS) for claim in PEER_CLAIMS])
    name = f"prove: right of {len(PEER_CLAIMS)} unseen claims, at {PEER_SECONDS} s each"
    yield Figure(name, right, "claims", at_least=2 * max(beside)[0], beside=", ".join(text for _, text in beside))

    with tempfile.TemporaryDirectory() as folder:
        for label, claims in (("unseen", UNSEEN), ("dev", [claim for claim in CLAIMS if claim not in UNSEEN][::2])):
            results = json.loads(command("prove", "--file", _written(folder, claims), "--json", status=1).output)
            right, wrong = _tally(claims, [result["verdict"] for result in results["results"]])
            times = [result["seconds"] for result in results["results"]]
            name = f"prove --file, {len(claims)} {label} claims"
            yield Figure(f"{name}: decided", 100 * right / len(claims), "%", at_least=90)
            yield Figure(f"{name}: wrong", wrong, "claims", at_most=0)
            yield Figure(f"{name}: median", statistics.median(times), "s", at_most=0.2)
            yield Figure(f"{name}: slowest", max(times), "s", at_most=5)
        small, large = (
            command("prove", "--file", _written(folder, _scaled(count)), status=1) for count in (SMALL_FILE, LARGE_FILE)
        )
    growth = f"{SMALL_FILE} claims: {small.seconds:.1f} s"
    most = small.seconds * LARGE_FILE / SMALL_FILE
    yield Figure(f"prove --file, {LARGE_FILE:,} claims", large.seconds, "s", at_most=most, beside=growth)
    yield Figure(f"prove --file, {LARGE_FILE:,} claims: memory", large.megabytes, "MB", at_most=2 * small.megabytes)

    cold = command("prove", "log(1+x) >= x - x^2/2", "--assume", "x >= 0").seconds
    yield Figure("prove, one claim, cold", cold, "s", beside=f"--help: {command('--help').seconds:.2f} s")
    yield Figure("prove, one claim from Python, warm", seconds(lambda: prove("log(1+y) >= y - y^2/2", "y >= 0")), "s")
