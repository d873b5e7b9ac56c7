"""A recorded run, as JSON Lines: a header, a line for each round, and an end. It is written and audited as a stream."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from math import inf, nan
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct

from pacproof.errors import InputError
from pacproof.impl.rounds import Floats, Rounds
from pacproof.outputs import Output
from pacproof.properties.audit.lines import FORMAT, TraceLines, trace_lines
from pacproof.properties.audit.session import Options
from pacproof.properties.collaborative.audit import clauses
from pacproof.properties.collaborative.audit.demands import Demands
from pacproof.properties.collaborative.audit.evidence import ScriptedEvidence
from pacproof.properties.collaborative.audit.judge import Judge, Observed, beyond_reach
from pacproof.properties.collaborative.audit.scenario import Setting
from pacproof.spec.algorithms import Algorithm, algorithm_named
from pacproof.spec.schedule import Schedule

UNSEEN = {
    clauses.INTERFACE: "a log shows no calls",
    clauses.COMPLETES: "a log shows no calls",
    clauses.FRESH_TRAINING: "a log cannot show where the examples came from",
    clauses.FRESH_TESTS: "a log cannot show where the examples came from",
    clauses.TESTED_PLAYERS: "a log cannot show where the examples came from",
    clauses.TESTED_CLASSIFIER: "a log cannot show which classifier was tested",
    clauses.ORACLE: "a log cannot show whether another classifier had fewer mistakes",
    clauses.OUTPUT: "a log cannot show how the classifiers were combined",
}

Count = Annotated[float, Meta(ge=0, le=1e18, multiple_of=1)]


class Line(Struct, omit_defaults=True, gc=False):
    round: int = 0
    weights: list[float] | None = None
    counts: list[Count] | None = None
    training_size: Count | None = None
    training_mistakes: Count | None = None
    test_size: Count | list[Count] | None = None
    test_mistakes: list[Count] | None = None
    end: bool = False


# A slip in any other key is refused anyway, since that key is then missing.
HEADER_KEYS = {"constants": ("set", "changes", "overrides", "parameters"), "tuned": (), "alpha": ()}
ROUND_KEYS = {
    "training_mistakes": ("training_errors", "training_loss", "err_s"),
    "test_mistakes": ("test_errors",),
    **dict.fromkeys(("training_size", "test_size", "end"), ()),
}


class TraceWriter:
    def __init__(self, stream: Any, schedule: Schedule) -> None:
        self._stream, self._m, self._n = stream, schedule.training_samples, schedule.test_samples
        self._encoder = msgspec.json.Encoder()

    def write(self, record: Rounds) -> None:
        training = np.rint(record.err_S * self._m).astype(np.int64).tolist()
        tests = np.rint(record.err_T * self._n).astype(np.int64).tolist()
        rows = zip(range(record.first, record.last + 1), record.mixture.tolist(), training, tests, strict=True)
        lines = [Line(round_, weights, None, self._m, on_S, self._n, on_T) for round_, weights, on_S, on_T in rows]
        self._stream.write(self._encoder.encode_lines(lines))


@contextmanager
def trace_writer(file: Output, schedule: Schedule) -> Iterator[TraceWriter]:
    """The file takes its name only if the run ends well."""
    with file.open() as stream:
        header = {
            "format": FORMAT.name,
            "version": FORMAT.version,
            "writer": "pacproof",
            **msgspec.to_builtins(Setting.of(schedule)),
        }
        stream.write(msgspec.json.encode(header) + b"\n")
        yield TraceWriter(stream, schedule)
        stream.write(msgspec.json.encode(Line(end=True)) + b"\n")


def judge_trace(file: Path, algorithm: Algorithm, options: Options) -> tuple[ScriptedEvidence, Schedule, str]:
    """The evidence, the schedule that the run was held to, and why a clause may not have been reached."""
    with trace_lines(file) as lines:
        reader = _Reader(lines)
        schedule = reader.schedule(algorithm, options)
        evidence = _judged(reader, schedule)
    evidence.unseen = {clause.name: why for clause, why in UNSEEN.items()}
    if evidence.rounds:
        lacking = beyond_reach([schedule], evidence.rounds)
        evidence.unseen |= {name: why for name, why in lacking.items() if name not in evidence.reached}
    ending = "" if reader.ended else ', with no {"end": true}'
    return evidence, schedule, f"the log stops after round {evidence.rounds:,}{ending}"


def _judged(reader: "_Reader", schedule: Schedule) -> ScriptedEvidence:
    evidence = ScriptedEvidence()
    demands = Demands(schedule)
    judge, rounds = Judge(demands, evidence), reader.rounds(schedule)
    while block := list(islice(rounds, judge.block)):
        first, observed = evidence.rounds + 1, reader.observed(block, demands)
        judge.feed(observed)
        evidence.rounds += len(block)
        for row in np.flatnonzero(observed.training_error > 0)[:1].tolist() if schedule.algorithm.realizable else ():
            mistakes = f"{block[row].training_mistakes:,.0f}"
            evidence.depart(clauses.ORACLE, "the mistakes on S", mistakes, "0, since OPT = 0", first + row)
    if reader.ended:
        judge.count_rounds()
    return evidence


class _Reader:
    def __init__(self, lines: TraceLines) -> None:
        self._lines, self._refuse, self.ended = lines, lines.refuse, False

    def schedule(self, algorithm: Algorithm, options: Options) -> Schedule:
        header = self._lines.header(Setting, HEADER_KEYS)
        if algorithm is not algorithm_named(header.algorithm):
            raise self._refuse(f"this is a run of {header.algorithm}, not of {algorithm.name}")
        if options.schedule == "tuned" and not header.constants:
            from pacproof.spec.tuning import tuned_schedule

            header = Setting.of(tuned_schedule(header.algorithm, header.schedule.parameters))
        changes = header.constants | {name: str(value) for name, value in options.constants.items()}
        return msgspec.structs.replace(header, constants=changes).schedule

    def rounds(self, schedule: Schedule) -> Iterator[Line]:
        k, needs_err_S, tested, expected = schedule.parameters.k, not schedule.algorithm.realizable, True, 1
        for line in self._lines.decoded(Line, ROUND_KEYS):
            if self.ended:
                raise self._refuse("the log goes on after its end: keep one run to a file")
            if line.end and not line.round:
                self.ended = True
                continue
            if line.round != expected:
                raise self._refuse(f"round {expected:,} is due, not {line.round:,}: log each round, counted from 1")
            if not tested:
                raise self._refuse(f"round {expected - 1:,} has no test_mistakes, which only the last may leave out")
            self._check(line, k, needs_err_S)
            tested, expected, self.ended = line.test_mistakes is not None, expected + 1, line.end
            yield line

    def _check(self, line: Line, k: int, needs_err_S: bool) -> None:
        shares, mistakes, sizes = line.weights or line.counts, line.test_mistakes, line.test_size
        if not shares or (line.weights and line.counts):
            raise self._refuse("give either the weights that S was drawn by, or the counts drawn from each player")
        if (
            len(shares) != k
            or (mistakes is not None and len(mistakes) != k)
            or (type(sizes) is list and len(sizes) != k)
        ):
            raise self._refuse(f"each list needs an entry for each of the k = {k} players")
        if line.counts:
            if line.training_size not in (None, sum(line.counts)):
                raise self._refuse(f"the counts sum to {sum(line.counts):,.0f}, which is not the training_size")
            line.training_size = sum(line.counts)
        if line.training_size is None or (sizes is None and mistakes is not None):
            raise self._refuse(f"{'training_size' if line.training_size is None else 'test_size'} is missing")
        if line.training_mistakes is None and needs_err_S and mistakes is not None:
            raise self._refuse("training_mistakes is missing, and the update depends on it")

    def observed(self, block: list[Line], demands: Demands) -> Observed:
        k = demands.k
        unseen = [nan] * k
        weights = np.array([line.weights or line.counts for line in block])
        size = np.array([line.training_size for line in block])
        on_S = np.array([line.training_mistakes or 0.0 for line in block])
        on_T = np.array([line.test_mistakes or unseen for line in block])
        sizes: Floats = np.empty_like(on_T)
        listed = np.array([type(line.test_size) is list for line in block])
        if listed.any():
            sizes[:] = [line.test_size if type(line.test_size) is list else [line.test_size] * k for line in block]
        else:
            sizes[:] = np.array([line.test_size for line in block], float)[:, None]
        top = weights.max(axis=1)
        impossible = {
            "there are more mistakes than examples": (on_S > size) | (on_T > sizes).any(axis=1),
            "the weights are negative, all 0 or not finite": ~((weights.min(axis=1) >= 0) & (top > 0) & (top < inf)),
        }
        for why, rows in impossible.items():
            if rows.any():
                raise InputError(f"{self._lines.name}, round {block[rows.argmax()].round:,}: {why}")
        weights /= top[:, None]
        counted, errors = np.array([not line.weights for line in block]), on_T / np.maximum(sizes, 1)
        shares = weights / weights.sum(axis=1, keepdims=True)
        err_S = on_S / np.maximum(size, 1)
        if listed.any():  # one size for all the players was not chosen by their results
            stopped = listed[:, None] & demands.is_certain(sizes, on_T, err_S[:, None])
            sizes = np.where(stopped, np.maximum(sizes, float(demands.test_size)), sizes)
        return Observed(shares, counted, counted, size, err_S, sizes, errors, errors)
