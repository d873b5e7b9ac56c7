"""The protocol of the six algorithms: a command in any language, made to look like a Python learner."""

from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from pacproof.errors import TaskMisuse
from pacproof.impl.interface import Classifier
from pacproof.impl.rounds import Floats
from pacproof.properties.audit.remote import Command, Message
from pacproof.properties.collaborative.audit.task import Hypothesis, Sample, Task

# Samples are forgotten, oldest first, beyond this many. No round of a sound learner needs more.
KEPT_SAMPLES = 2**19

Name = Annotated[str, Meta(max_length=200)] | int


class Draw(Message):
    sample: Name
    player: int
    size: int | float
    training: bool = False


class Mixture(Message):
    sample: Name
    weights: list[float | None]  # JavaScript writes null for NaN and Infinity
    size: int | float


class Oracle(Message):
    samples: list[Name]


class Errors(Message):
    hypothesis: int
    samples: list[Name]


class Examples(Message):
    sample: Name


class Fit(Message):
    X: list[tuple[float, float]]
    y: list[int]


class Predict(Message):
    hypotheses: list[int]
    X: list[tuple[float, float]]


class Done(Message):
    pass


class Labels(Message):
    labels: list[float | bool]


Request = Draw | Mixture | Oracle | Errors | Examples | Fit | Predict | Done | Labels


class Remote:
    def __init__(self, command: str) -> None:
        self._command = Command(command, Request)

    def __call__(self, task: Task) -> Classifier:
        self._task = task
        self._samples: dict[Name, Sample] = {}
        self._hypotheses: dict[Hypothesis, int] = {}
        self._numbered: list[Hypothesis] = []
        seed = int(task.rng.integers(2**32))
        given = {name: getattr(task, name) for name in ("k", "d", "epsilon", "delta", "alpha", "schedule")}
        self._command.begin({**given, "seed": seed})
        try:
            self._serve_until(Done)
        finally:  # after a void task the command is started again, and need not have heeded a stop
            self._command.owed &= not task.is_void
        return self._classify

    def _classify(self, X: Floats) -> Any:
        self._command.write({"type": "classify", "X": X.tolist()})
        return self._serve_until(Labels).labels

    def _serve_until(self, last: type[Request]) -> Any:
        while not isinstance(request := self._command.read(), last):
            match request:
                case Draw(name, player, size, training):
                    self._keep(name, self._task.draw(player, size, training=training))  # type: ignore[arg-type]
                case Mixture(name, weights, size):
                    numbers = [np.nan if weight is None else weight for weight in weights]
                    self._keep(name, self._task.draw_mixture(numbers, size))  # type: ignore[arg-type]
                case _:
                    self._command.owed = True
                    self._command.write(self._reply(request))
        self._command.owed = True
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
        self._command.owed = False
        raise TaskMisuse(f"the command sent {type(request).__name__.lower()!r} out of turn")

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
            raise TaskMisuse(
                f"the command named the sample {name!r}, which is not among its last {KEPT_SAMPLES:,} draws"
            )
        return self._samples[name]

    def _hypothesis(self, number: int) -> Hypothesis:
        if not 0 <= number < len(self._numbered):
            raise TaskMisuse(f"the command named the hypothesis {number}, which the oracle has not returned")
        return self._numbered[number]
