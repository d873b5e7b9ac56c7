"""Learn from a table, with every invariant checked."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from pacproof.errors import InputError
from pacproof.impl.loop import CHUNK_CELLS
from pacproof.impl.problem import require_realizable
from pacproof.impl.rounds import Floats, Rounds
from pacproof.impl.tables.classifier import Classifier
from pacproof.impl.tables.dataset import read_dataset
from pacproof.impl.tables.estimator import FittedTable, oracle_from
from pacproof.impl.tables.table import Table
from pacproof.properties.runs import Run, checked_run
from pacproof.prover.values import Number
from pacproof.spec.paper import lemmas_behind
from pacproof.spec.schedule import Parameters, Schedule, schedule_for
from pacproof.spec.setting import eps1

# What the proofs assume of the oracle, and a scikit-learn classifier does not promise.
ORACLE_ASSUMPTIONS = ("consistent", "near-minimiser")
# A record of rounds reads this many cells, in about half a second, so that progress shows on a large table too.
RECORD_WORK = 10**8
# Fitting a scikit-learn classifier costs about this many times what finding a stump does.
FIT_COST = 100


@dataclass(frozen=True)
class TableRun:
    """Every error is on the table's own rows."""

    table: Table
    run: Run
    lapses: int  # rounds in which the oracle did worse on S than the proof assumes, even against f* alone

    @property
    def errors(self) -> dict[str, float]:
        return self._by_group(self.run.errors)

    @cached_property
    def pooled_errors(self) -> dict[str, float]:
        """Those of one classifier, fitted by the same oracle to all the rows."""
        return self._by_group(self.table.errors_of(self.table.says(self.table.pooled())))

    @property
    def opt(self) -> float:
        return self.run.opt

    @property
    def bound(self) -> float | None:
        """None if the oracle fell short, since the theorem then promises nothing."""
        return None if self.lapses else self.run.bound

    @cached_property
    def classifier(self) -> Classifier:
        return self.table.classifier(self.run.votes, averages=self.run.schedule.algorithm.averages)

    @property
    def notes(self) -> Sequence[str]:
        """All that was left out of the table, or assumed about it or about the oracle."""
        return [*filter(None, [self.caveat]), *self.table.dataset.notes]

    @property
    def caveat(self) -> str:
        """What the guarantee needs of a scikit-learn oracle, and whether the run showed otherwise."""
        if not isinstance(self.table, FittedTable):
            return ""
        schedule, name = self.run.schedule, type(self.table.oracle.estimator).__name__
        need = "no mistake on S" if schedule.algorithm.realizable else "an error on S within ε′ of the least"
        if self.lapses:
            seen = f"it fell short of that in {self.lapses:,} of {schedule.rounds:,} rounds"
        else:
            seen = "no round showed otherwise"
        return (
            f"{name} is no exact minimiser. These rest on the assumption that it reaches {need} ({seen}), and that its "
            f"class has VC dimension at most {self.table.d}, which -d sets: {'; '.join(self.assumed)}, and so the "
            "guarantee. The other invariants are checked"
        )

    @property
    def assumed(self) -> list[str]:
        """The lemmas that are not checked, since they need an exact oracle."""
        if not isinstance(self.table, FittedTable):
            return []
        lemmas = lemmas_behind(self.run.schedule.name)
        return [lemma.name for lemma in lemmas if any(each.name in ORACLE_ASSUMPTIONS for each in lemma.assumptions)]

    def _by_group(self, errors: Floats) -> dict[str, float]:
        return dict(zip(self.table.dataset.groups.names, errors.tolist(), strict=True))


def load_table(data: Any, group: Any, label: Any, *, oracle: Any = None, d: int | None = None, **reading: Any) -> Table:
    """`reading` goes to `read_dataset`. `d` is the VC dimension to assume for a scikit-learn `oracle`'s class."""
    if oracle is None:
        if d is not None:
            raise InputError("d is proved for decision stumps, so it can be given only with a scikit-learn oracle")
        return Table(read_dataset(data, group, label, **reading))
    estimator = oracle_from(oracle)
    table = FittedTable(read_dataset(data, group, label, **reading), estimator)
    table.d = table.d if d is None else d
    return table


def run_on_table(
    table: Table, schedule: Schedule, seed: int, watch: Callable[[Rounds], object] = lambda record: None
) -> TableRun:
    lapses, slack = 0, 0.0 if schedule.algorithm.realizable else float(schedule.value(eps1))

    def look(record: Rounds) -> None:
        nonlocal lapses
        lapses += int(np.count_nonzero(record.err_S > record.best_S + slack))
        watch(record)

    fitted = isinstance(table, FittedTable)
    work = (len(table.example) + table.stumps.bins.size) * (FIT_COST if fitted else 1)
    chunk = max(1, min(RECORD_WORK // work, CHUNK_CELLS // table.k))
    without = ORACLE_ASSUMPTIONS if fitted else ()
    run = checked_run(table, schedule, seed, without=without, watch=look, chunk=chunk, overlap=not fitted)
    return TableRun(table, replace(run, names=table.dataset.groups.names), lapses)


def learn_table(
    data: Any,
    group: Any,
    label: Any,
    *,
    algorithm: str = "NR1-AVG",
    epsilon: Number,
    delta: Number,
    alpha: Number | None = None,
    schedule: Literal["paper", "tuned"] = "tuned",
    seed: int = 0,
    **options: Any,
) -> TableRun:
    """Learn one classifier for all groups. `options` go to `load_table`.

    `data` is a file's path, a pandas or polars frame, a dict of columns or an array. `group` and `label` each name a
    column, or hold a value for each row. A violated invariant raises AssertionError: it is a bug, never bad luck.
    """
    if schedule not in ("paper", "tuned"):
        raise InputError(f"there is no schedule {schedule!r}: choose 'paper' or 'tuned'")
    table = load_table(data, group, label, **options)
    require_realizable(table, algorithm)
    parameters = Parameters.of(table.k, table.d, epsilon, delta, alpha)
    if schedule == "tuned":
        from pacproof.spec.tuning import tuned_schedule  # loads the prover, which the paper's schedule does not need

        chosen = tuned_schedule(algorithm, parameters)
    else:
        chosen = schedule_for(algorithm, parameters)
    result = run_on_table(table, chosen, seed)
    if violations := result.run.violations:
        raise AssertionError("; ".join(f"{each.name}: {each}" for each in violations))
    if result.lapses:
        warnings.warn(f"There is no guarantee, so `bound` is None. {result.caveat}.", stacklevel=2)
    return result
