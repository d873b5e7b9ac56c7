"""The auditor's end of the JSON Lines protocol: a command in any language, made to look like a Python learner."""

import shlex
import subprocess
from contextlib import suppress
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct

from pacproof.errors import InputError
from pacproof.impl.rounds import Floats
from pacproof.properties.audit.rows import Misuse
from pacproof.properties.audit.task import Classifier, Hypothesis, Sample, Task

VERSION = 1
# Room for the weights of 100,000 players, or for a few hundred thousand examples.
MAX_LINE_BYTES = 2**24
# Samples are forgotten, oldest first, beyond this many. No round of a sound learner needs more.
KEPT_SAMPLES = 2**19

Name = Annotated[str, Meta(max_length=200)] | int


class _Message(Struct, tag_field="type", tag=str.lower):
    pass


class Hello(_Message):
    protocol: int


class Draw(_Message):
    sample: Name
    player: int
    size: int | float


class Mixture(_Message):
    sample: Name
    weights: list[float | None]  # JavaScript writes null for NaN and Infinity
    size: int | float


class Oracle(_Message):
    samples: list[Name]


class Errors(_Message):
    hypothesis: int
    samples: list[Name]


class Examples(_Message):
    sample: Name


class Fit(_Message):
    X: list[tuple[float, float]]
    y: list[int]


class Predict(_Message):
    hypotheses: list[int]
    X: list[tuple[float, float]]


class Done(_Message):
    pass


class Labels(_Message):
    labels: list[float | bool]


class Failed(_Message):
    message: str


Request = Hello | Draw | Mixture | Oracle | Errors | Examples | Fit | Predict | Done | Labels | Failed
_DECODER = msgspec.json.Decoder(Request)


def decode(line: bytes) -> Request:
    if len(line) > MAX_LINE_BYTES:
        raise Misuse(f"the command wrote a line of more than {MAX_LINE_BYTES:,} bytes")
    try:
        request: Request = _DECODER.decode(line)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        shown = line[:80].decode(errors="replace").strip()
        raise Misuse(f"the command wrote {shown!r}, which is no message ({error}): log to standard error") from None
    return request


class CommandFailed(RuntimeError):
    pass


class Remote:
    """One process serves task after task. It is started again if a task ends in any way but `stop`."""

    def __init__(self, command: str) -> None:
        self._command = command
        self._start()

    def _start(self) -> None:
        try:
            words = shlex.split(self._command)
            self._process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except (OSError, ValueError, IndexError) as error:
            raise InputError(f"the command {self._command!r} could not be started: {error}") from None
        assert self._process.stdin and self._process.stdout
        self._in, self._out = self._process.stdin, self._process.stdout
        self._owed = False  # whether the command waits for a line of ours that will end its task
        try:
            hello = self._read()
        except (Misuse, CommandFailed) as error:
            raise InputError(f"{self._command!r} does not speak the protocol: {error}") from None
        if hello != Hello(VERSION):
            raise InputError(f'{self._command!r} must first write {{"type": "hello", "protocol": {VERSION}}}')
        self._fresh = True

    def __call__(self, task: Task) -> Classifier:
        if not self._fresh:
            self._end_task()
        self._task, self._fresh = task, False
        self._samples: dict[Name, Sample] = {}
        self._hypotheses: dict[Hypothesis, int] = {}
        self._numbered: list[Hypothesis] = []
        seed = int(task.rng.integers(2**32))
        given = {name: getattr(task, name) for name in ("k", "d", "epsilon", "delta", "alpha", "schedule")}
        self._write({"type": "task", **given, "seed": seed})
        self._serve_until(Done)
        return self._classify

    def _end_task(self) -> None:
        if self._owed:
            self._write({"type": "stop"})
        else:
            self._process.kill()
            self._process.wait()
            self._start()

    def _classify(self, X: Floats) -> Any:
        self._write({"type": "classify", "X": X.tolist()})
        return self._serve_until(Labels).labels

    def _serve_until(self, last: type[Request]) -> Any:
        while not isinstance(request := self._read(), last):
            match request:
                case Draw(name, player, size):
                    self._keep(name, self._task.draw(player, size))  # type: ignore[arg-type]
                case Mixture(name, weights, size):
                    numbers = [np.nan if weight is None else weight for weight in weights]
                    self._keep(name, self._task.draw_mixture(numbers, size))  # type: ignore[arg-type]
                case _:
                    self._owed = True
                    self._write(self._reply(request))
        self._owed = True
        return request

    def _reply(self, request: Request) -> dict[str, object]:
        match request:
            case Errors(number, names):
                h = self._hypothesis(number)
                return {"type": "errors", "errors": [self._sample(name).error(h) for name in names]}
            case Oracle(names):
                return self._announce(self._task.oracle(*map(self._sample, names)))
            case Fit(X, y):
                return self._announce(self._task.fit(np.reshape(X, (-1, 2)), y))
            case Examples(name):
                return {"type": "examples", "X": self._sample(name).X.tolist(), "y": self._sample(name).y.tolist()}
            case Predict(numbers, X):
                rows = np.reshape(X, (-1, 2))
                return {"type": "predictions", "labels": [self._hypothesis(n)(rows).tolist() for n in numbers]}
        self._owed = False
        if isinstance(request, Failed):
            raise CommandFailed(request.message)
        raise Misuse(f"the command sent {type(request).__name__.lower()!r} out of turn")

    def _announce(self, hypothesis: Hypothesis) -> dict[str, object]:
        number = self._hypotheses.setdefault(hypothesis, len(self._numbered))
        if number == len(self._numbered):
            self._numbered.append(hypothesis)
        return {"type": "hypothesis", "hypothesis": number}

    def _keep(self, name: Name, sample: Sample) -> None:
        self._samples.pop(name, None)  # a name may be used again, and is then the newest
        self._samples[name] = sample
        if len(self._samples) > 2 * KEPT_SAMPLES:
            self._samples = dict(list(self._samples.items())[-KEPT_SAMPLES:])

    def _sample(self, name: Name) -> Sample:
        if name not in self._samples:
            raise Misuse(f"the command named the sample {name!r}, which is not among its last {KEPT_SAMPLES:,} draws")
        return self._samples[name]

    def _hypothesis(self, number: int) -> Hypothesis:
        if not 0 <= number < len(self._numbered):
            raise Misuse(f"the command named the hypothesis {number}, which the oracle has not returned")
        return self._numbered[number]

    def _read(self) -> Request:
        while (line := self._out.readline(MAX_LINE_BYTES + 1)).isspace():
            pass
        if not line:
            raise CommandFailed(f"the command ended with status {self._process.wait()}")
        return decode(line)

    def _write(self, message: dict[str, object]) -> None:
        self._owed = False
        with suppress(BrokenPipeError):  # the next read says how the command ended
            self._in.write(msgspec.json.encode(message) + b"\n")
            self._in.flush()
