"""The algorithms that are known by name, and the driver for any spec. Each is imported only when it is asked for."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pacproof.errors import InputError

if TYPE_CHECKING:
    from pacproof.properties.audit.session import Driver, Options
    from pacproof.properties.campaign.trials import Trials
    from pacproof.results import Report

PAPER = ("R1", "R2", "NR1", "NR2", "NR1-AVG", "NR2-AVG")
LIBRARY = ("hedge", "exp3", "ucb1", "adaboost", "perceptron", "ogd", "median-of-means", "count-min")
NAMES = (*PAPER, *LIBRARY)
# Before the name of one of the paper's algorithms: our own code for it, with every true error in view.
REFERENCE = "reference:"

_PAPERS = "pacproof.properties.collaborative"
_FROM_THEOREM = "pacproof.properties.specs"


def spelling(name: str) -> str:
    return name.strip().upper().replace("_", "-").replace(" ", "-")


def library_name(name: str) -> str | None:
    return next((each for each in LIBRARY if spelling(each) == spelling(name)), None)


def is_papers(name: str) -> bool:
    """It refuses what is neither a known name nor a file's."""
    if not is_built_in(name) and ".py" not in name.lower():
        raise InputError(f"there is no algorithm {name!r}: choose one of {', '.join(NAMES)}, or give --spec PROOF.py")
    return spelling(name.removeprefix(REFERENCE)) in PAPER


def is_built_in(name: str) -> bool:
    return spelling(name.removeprefix(REFERENCE)) in PAPER or bool(library_name(name))


def chosen(algorithm: str | None, spec: str | None, *, required: bool = True) -> str | None:
    """The one spec that a command's options name."""
    if algorithm and spec:
        raise InputError(f"{algorithm} and --spec {spec} both say what the code implements: keep one")
    if required and not (algorithm or spec):
        raise InputError(f"say what the code implements: --spec PROOF.py, or --algorithm {', '.join(NAMES)}")
    return algorithm or spec


def child_imports(name: str) -> str:
    """The module that a child will need for this spec, and can import meanwhile."""
    return f"{_PAPERS}.audit.trial" if is_papers(name) else f"{_FROM_THEOREM}.trial"


def driver_for(spec: Any, options: Options, *, strictly: bool = True) -> Driver:
    """Unless `strictly`, the constants are the project's, and may include those of another spec."""
    if isinstance(spec, str) and is_papers(spec):
        module = f"{_PAPERS}.{'check' if spec.startswith(REFERENCE) else 'audit'}.driver"
        spec = spec.removeprefix(REFERENCE)
    else:
        module = f"{_FROM_THEOREM}.driver"
    driver: Driver = import_module(module).driver(spec, options, strictly)
    return driver


def check_paper(options: Options, strictly: bool, workers: int | None, verbose: bool) -> Report:
    report: Report = import_module(f"{_PAPERS}.check.results").check_report(options, strictly, workers, verbose)
    return report


def trials_for(problem: Any, schedule: Any, seed: int, learner: Any) -> Trials:
    """A campaign's runs: of one of the paper's schedules on its players, or without a schedule, of a Spec."""
    module = f"{_FROM_THEOREM}.campaign" if schedule is None else f"{_PAPERS}.campaign.trials"
    trials: Trials = import_module(module).trials(problem, schedule, seed, learner)
    return trials


def spec_of_trace(file: Path) -> str:
    """A trace is data, so it can name a known algorithm, and never a file to run."""
    import msgspec

    from pacproof.properties.audit.lines import trace_lines

    with trace_lines(file) as lines:
        name: str = lines.header(msgspec.defstruct("Header", [("algorithm", str, "")]), {}).algorithm  # type: ignore[attr-defined]
    if not is_built_in(name) or name.startswith(REFERENCE):
        raise InputError(f"{file} is a run of {name!r:.60}, which is none of {', '.join(NAMES)}: give its --spec")
    return name
