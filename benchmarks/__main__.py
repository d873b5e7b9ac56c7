"""`python -m benchmarks [TOPIC]...` prints every figure as Markdown, and exits with 1 if one misses its target."""

import sys
from importlib import import_module

from benchmarks.harness import Figure

# Campaigns come last: starting a Dask cluster changes this process's environment, which later commands would inherit.
TOPICS = (
    "release",
    "proofs",
    "certificates",
    "runs",
    "audit",
    "specs",
    "claims",
    "data",
    "reports",
    "false_alarms",
    "campaign",
)


def row(figure: Figure) -> str:
    bounds = [
        f"{sign} {bound:.4g}" for sign, bound in (("≤", figure.at_most), ("≥", figure.at_least)) if bound is not None
    ]
    target = ", ".join(bounds) + ("" if figure.met else " **missed**")
    value = f"{figure.value:,.0f}" if abs(figure.value) >= 100 else f"{figure.value:.3g}"
    return f"| {figure.name} | {value} {figure.unit} | {target} | {figure.beside} |"


def main(topics: list[str]) -> int:
    if unknown := set(topics) - set(TOPICS):
        sys.exit(f"there is no topic {min(unknown)}: choose among {', '.join(TOPICS)}")
    missed = False
    for topic in topics or TOPICS:
        print(
            f"\n## {topic.replace('_', ' ').capitalize()}\n\n| figure | measured | target | beside |\n|---|---|---|---|"
        )
        for figure in import_module(f"benchmarks.{topic}").measure():
            print(row(figure), flush=True)
            missed |= not figure.met
    return missed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
