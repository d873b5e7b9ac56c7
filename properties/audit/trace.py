"""A recorded run, as JSON Lines: a header, a line for each round, and an end. It is written and audited as a stream."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from math import inf, nan
from pathlib import Path
from typing import Annotated, Any, Literal, TextIO

import msgspec
import numpy as np
from msgspec import Meta, Struct

from pacproof.errors import InputError
from pacproof.impl.rounds import Floats, Rounds
from pacproof.outputs import Output
from pacproof.properties.audit import clauses
from pacproof.properties.audit.case import Setting
from pacproof.properties.audit.demands import Demands
from pacproof.properties.audit.evidence import Evidence
from pacproof.properties.audit.judge import Judge, Observed
from pacproof.properties.audit.result import Audit
from pacproof.properties.audit.ruling import coverage, finding_of, notes_on, rulings_on
from pacproof.properties.audit.waivers import Waiver, waivers_for
from pacproof.spec.algorithms import algorithm_named
from pacproof.spec.schedule import Schedule
from pacproof.spec.values import Number
from pacproof.spelling import near_miss

FORMAT = "pacproof-trace"
# Room for a round of 100,000 players.
MAX_LINE = 2**23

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
ONE_RUN = "A log shows one run, at one choice of parameters: a branch of the rule that it never took was not checked."

Count = Annotated[float, Meta(ge=0, le=1e18, multiple_of=1)]


class Header(Setting, frozen=True, kw_only=True):
    format: Literal["pacproof-trace"]
    version: Annotated[int, Meta(ge=1, le=1)]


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
OPTIONAL_KEYS: dict[type, dict[str, tuple[str, ...]]] = {
    Header: {"constants": ("set", "changes", "overrides", "parameters"), "tuned": (), "alpha": ()},
    Line: {
        "training_mistakes": ("training_errors", "training_loss", "err_s"),
        "training_size": (),
        "test_mistakes": ("test_errors",),
        "test_size": (),
        "end": (),
    },
}


def _without_other_keys(form: Any) -> Any:
    """Most logs have none, and are then decoded once."""
    return msgspec.defstruct(form.__name__, [], bases=(form,), forbid_unknown_fields=True)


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
        header = {"format": FORMAT, "version": 1, "writer": "pacproof", **msgspec.to_builtins(Setting.of(schedule))}
        stream.write(msgspec.json.encode(header) + b"\n")
        yield TraceWriter(stream, schedule)
        stream.write(msgspec.json.encode(Line(end=True)) + b"\n")


def audit_trace(
    file: Path | str,
    algorithm: str | None = None,
    *,
    constants: Mapping[str, Number] | None = None,
    schedule: str = "paper",
    waivers: Iterable[Waiver] | None = None,
) -> Audit:
    """Audit a recorded run. `schedule` serves if its header names no constants, and `constants` have the last word."""
    try:
        with Path(file).open(encoding="utf-8-sig") as stream:
            reader = _Reader(stream, str(file))
            held_to = reader.schedule(algorithm, constants or {}, tuned=schedule == "tuned")
            evidence = _judged(reader, held_to)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text: decompress it, or save it in that encoding") from None
    findings = {name: finding_of(departure, held_to.algorithm) for name, departure in evidence.departures.items()}
    unseen = {clause.name: why for clause, why in UNSEEN.items()}
    if clauses.WEIGHT_RANGE.name not in evidence.reached:
        unseen[clauses.WEIGHT_RANGE.name] = "the weights never moved far apart in this run"
    unreached = f"the log stops after round {evidence.rounds:,}" + ("" if reader.ended else ', with no {"end": true}')
    granted = waivers_for(held_to.name, str(file), waivers)
    rulings, _ = rulings_on(
        findings, reached=evidence.reached, undecided={}, unseen=unseen, waivers=granted, unreached=unreached
    )
    notes = (ONE_RUN, *notes_on(replace(evidence, depth=0), held_to.algorithm))
    return Audit(str(file), held_to, rulings + coverage(held_to), 1, evidence.rounds, notes=notes)


def _judged(reader: "_Reader", schedule: Schedule) -> Evidence:
    evidence = Evidence()
    judge, rounds = Judge(Demands(schedule), evidence), reader.rounds(schedule)
    while block := list(islice(rounds, judge.block)):
        first, observed = evidence.rounds + 1, reader.observed(block, schedule.parameters.k)
        judge.feed(observed)
        evidence.rounds += len(block)
        for row in np.flatnonzero(observed.training_error > 0)[:1].tolist() if schedule.algorithm.realizable else ():
            mistakes = f"{block[row].training_mistakes:,.0f}"
            evidence.depart(clauses.ORACLE, "the mistakes on S", mistakes, "0, since OPT = 0", first + row)
    if reader.ended:
        judge.count_rounds()
    return evidence


class _Reader:
    def __init__(self, stream: TextIO, name: str) -> None:
        self._name, self._number, self.ended = name, 0, False
        self._lines = enumerate(iter(partial(stream.readline, MAX_LINE), ""), 1)

    def _refuse(self, why: str) -> InputError:
        return InputError(f"{self._name}, line {self._number:,}: {why}")

    def _decoded(self, form: Any) -> Iterator[Any]:
        decode, any_keys = (msgspec.json.Decoder(each, strict=False).decode for each in (form, dict[str, Any]))
        known_keys = msgspec.json.Decoder(_without_other_keys(form), strict=False).decode
        for self._number, text in self._lines:  # noqa: B020
            if len(text) >= MAX_LINE:
                raise self._refuse(f"it is longer than the limit of {MAX_LINE:,} characters: write a line a round")
            try:
                if text.isspace():
                    continue
                try:
                    decoded = known_keys(text)
                except msgspec.ValidationError:
                    if slip := near_miss(any_keys(text), OPTIONAL_KEYS[form]):
                        raise self._refuse(slip) from None
                    decoded = decode(text)
                yield decoded
            except msgspec.ValidationError as error:
                raise self._refuse(f"{error} (see docs/audit-formats.md)") from None
            except (msgspec.DecodeError, RecursionError) as error:
                if form is Line and not text.endswith("\n"):
                    return  # a log that was cut off in mid-line has no end, and is judged as far as it goes
                raise self._refuse(f"{error}: each line must be one JSON object") from None

    def schedule(self, algorithm: str | None, constants: Mapping[str, Number], *, tuned: bool) -> Schedule:
        header: Setting | None = next(self._decoded(Header), None)
        if not header:
            raise InputError(f'{self._name} is empty: a trace begins with {{"format": "{FORMAT}", "version": 1, ...}}')
        if algorithm and algorithm_named(algorithm) is not algorithm_named(header.algorithm):
            raise self._refuse(f"this is a run of {header.algorithm}, not of {algorithm}")
        if tuned and not header.constants:
            from pacproof.spec.tuning import tuned_schedule

            header = Setting.of(tuned_schedule(header.algorithm, header.schedule.parameters))
        changes = header.constants | {name: str(value) for name, value in constants.items()}
        return msgspec.structs.replace(header, constants=changes).schedule

    def rounds(self, schedule: Schedule) -> Iterator[Line]:
        k, needs_err_S, tested, expected = schedule.parameters.k, not schedule.algorithm.realizable, True, 1
        for line in self._decoded(Line):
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

    def observed(self, block: list[Line], k: int) -> Observed:
        unseen = [nan] * k
        weights = np.array([line.weights or line.counts for line in block])
        size = np.array([line.training_size for line in block])
        on_S = np.array([line.training_mistakes or 0.0 for line in block])
        on_T = np.array([line.test_mistakes or unseen for line in block])
        sizes: Floats = np.empty_like(on_T)
        if any(type(line.test_size) is list for line in block):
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
                raise InputError(f"{self._name}, round {block[rows.argmax()].round:,}: {why}")
        weights /= top[:, None]
        counted, errors = np.array([not line.weights for line in block]), on_T / np.maximum(sizes, 1)
        shares = weights / weights.sum(axis=1, keepdims=True)
        return Observed(shares, counted, size, on_S / np.maximum(size, 1), sizes, errors, errors)
