"""Tables: a tuned run on randhie, how the cost of a round grows, and reading and predicting beside their floors."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from sklearn.tree import DecisionTreeClassifier
from statsmodels.datasets import randhie

from benchmarks.harness import Figure, command, seconds
from pacproof.impl.loop import rounds_of
from pacproof.impl.tables.dataset import read_dataset
from pacproof.impl.tables.table import Table
from pacproof.properties.tables import learn_table
from pacproof.spec.schedule import Parameters
from pacproof.spec.tuning import tuned_schedule

TUNED = "NR1-AVG", "--epsilon", 0.1, "--delta", 0.1, "--alpha", 0.5, "--schedule", "tuned", "--json"
LARGE, ROUNDS = 200_000, 20


def synthetic(rows: int, groups: int = 8) -> pl.DataFrame:
    """Ten columns in which no value recurs: the worst case for stumps."""
    rng = np.random.default_rng(rows)
    X, group = rng.normal(size=(rows, 10)), rng.integers(groups, size=rows)
    label = X[np.arange(rows), group % 3] + X[:, 3] + rng.normal(size=rows) > 0
    return pl.DataFrame(X).with_columns(group=pl.Series(group), label=pl.Series(label))


def census(rows: int) -> pl.DataFrame:
    """Six columns of whole numbers and nine of words, as Adult has."""
    rng, words = np.random.default_rng(rows), ["Private", "Self-emp-not-inc", "Local-gov", "Never-married", "?"]
    numbers = {f"n{column}": rng.integers(90 if column else 10**6, size=rows) for column in range(6)}
    categories = {f"c{column}": rng.choice(words, rows) for column in range(7)}
    return pl.DataFrame(
        numbers | categories | {"group": rng.choice(words[:4], rows), "label": rng.choice(words[:2], rows)}
    )


def reading(kind: str, frame: pl.DataFrame, folder: Path) -> Figure:
    frame.write_csv(path := folder / "large.csv")
    floor = seconds(partial(pl.read_csv, path), repeats=9)
    ours = seconds(partial(read_dataset, path, "group", "label"), repeats=9)
    both = f"{ours:.3f} s; polars alone: {floor:.3f} s"
    return Figure(f"read 200,000 rows of {kind}, against polars", ours / floor, "×", at_most=3, beside=both)


def round_seconds(table: Table) -> float:
    schedule = tuned_schedule("NR1-AVG", Parameters.of(table.k, table.d, 0.1, 0.1, 0.5))
    records = rounds_of(schedule, table.world(np.random.default_rng(0)), chunk=ROUNDS)
    return seconds(partial(next, records), repeats=4) / ROUNDS


def on_randhie(folder: Path) -> Iterator[Figure]:
    frame = randhie.load_pandas().data
    frame["visited"] = frame.pop("mdvis") > 0
    frame.to_csv(folder / "randhie.csv", index=False)
    line = "run", *TUNED, "--data", folder / "randhie.csv", "--group", "lncoins", "--label", "visited"
    cold = command(*line, env={"NUMBA_CACHE_DIR": str(folder / "cache")})
    rounds = f"{json.loads(cold.output)['rounds']:,} rounds"
    yield Figure("randhie, tuned NR1-AVG, command, cold", cold.seconds, "s", at_most=30, beside=rounds)
    warm = command(*line, env={"NUMBA_CACHE_DIR": str(folder / "cache")})
    yield Figure("randhie, tuned NR1-AVG, command, warm", warm.seconds, "s", at_most=30)
    learn = partial(learn_table, frame, "lncoins", "visited", epsilon=0.1, delta=0.1, alpha=0.5)
    yield Figure("randhie, tuned NR1-AVG, Python, warm", seconds(learn, repeats=2), "s", at_most=30)


def on_a_large_table(folder: Path) -> Iterator[Figure]:
    frame = synthetic(LARGE)
    yield reading("decimals", frame, folder)
    yield reading("words and whole numbers", census(LARGE), folder)
    dataset = read_dataset(frame, "group", "label")
    few = seconds(partial(Table, dataset))
    many = seconds(partial(Table, read_dataset(synthetic(LARGE, groups=10_000), "group", "label")))
    yield Figure("exact OPT, 200,000 rows, 10,000 groups against 8", many / few, "×", 3, beside=f"8: {few:.2f} s")

    table = Table(dataset)
    small, large = round_seconds(Table(read_dataset(synthetic(LARGE // 10), "group", "label"))), round_seconds(table)
    both = f"{1000 * small:.1f} ms and {1000 * large:.1f} ms"
    yield Figure("a round, 200,000 rows against 20,000", large / small, "×", at_most=10, beside=both)
    X, weights = frame.drop("group", "label").to_numpy(), np.random.default_rng(0).random(LARGE)
    peer = seconds(partial(DecisionTreeClassifier(max_depth=1).fit, X, dataset.y, weights))
    beside = f"one weighted fit: {1000 * peer:.0f} ms"
    yield Figure("scikit-learn's stump against a whole round", peer / large, "×", at_least=2, beside=beside)

    stumps = np.random.default_rng(0).integers(2 * table.stumps.starts[-1], size=2400).tolist()
    classifier = table.classifier(dict.fromkeys(stumps, 1), averages=True)
    yield Figure("predict 200,000 rows by 2,400 stumps", seconds(partial(classifier.predict, frame)), "s")


def measure() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        yield from on_randhie(Path(folder))
        yield from on_a_large_table(Path(folder))
