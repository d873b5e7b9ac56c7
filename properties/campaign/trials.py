"""One campaign's runs. A run depends on its number alone, so it gives the same result wherever it is made."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import Literal

import msgspec
from msgspec.structs import replace

from pacproof import processes
from pacproof.errors import InputError
from pacproof.properties.audit.trial import TaskMisuse, describe, seed_globals
from pacproof.properties.campaign.imports import LateImports
from pacproof.properties.campaign.learner import PortableLearner, learners_turn
from pacproof.properties.subject import Implementation

# Each campaign's seed owns this many seeds of runs. The results of that many take 2 GB.
MAX_RUNS = 10_000_000


class RunResult(msgspec.Struct, frozen=True, omit_defaults=True):
    run: int
    outcome: Literal["met", "missed", "unclear"]  # the guarantee
    error: float | None = None  # how far off the output was, where the spec measures that
    fault: str = ""  # what the code did in place of giving an output
    imported: dict[str, str] = {}  # digests of files that only running it brought to light; msgspec copies it


class Trials(ABC):
    """What a spec brings to a campaign."""

    seed: int
    learner: PortableLearner | None  # None for a reference that has a faster way of its own

    @property
    @abstractmethod
    def delta(self) -> float:
        """The failure rate that the theorem allows."""

    @property
    @abstractmethod
    def setting(self) -> dict[str, object]:
        """All that the results depend on, but for the seed and the learner."""

    @abstractmethod
    def judge(self, run: int, seed: int, implementation: Implementation | None) -> RunResult: ...

    @property
    def too_easy(self) -> str:
        """Why meeting the guarantee here shows nothing, if it does not."""
        return ""

    def prepare(self) -> None:
        """Do once what every worker would otherwise do for itself."""
        return

    @cached_property
    def identity(self) -> dict[str, object]:
        sources = self.learner.sources if self.learner else ()
        return {
            **self.setting,
            "seed": self.seed,
            "learner": self.learner.name if self.learner else "reference",
            "learner's source": digest(part for name, text in sources for part in (name.encode(), text)),
        }

    @property
    def fingerprint(self) -> str:
        return digest([msgspec.json.encode(self.identity)])[:16]

    @cached_property
    def _imports(self) -> LateImports:
        return LateImports(text for _, text in (self.learner.sources if self.learner else ()))

    def make(self, run: int) -> RunResult:
        seed = seed_of(self.seed, run)
        if not self.learner:
            return self.judge(run, seed, None)
        if not processes.is_child:  # a cluster's files cannot be checked from here
            return self._by_learner(run, seed, self.learner)
        imports = self._imports
        result = self._by_learner(run, seed, self.learner)
        return replace(result, imported={str(file): digest([text]) for file, text in imports.new()})

    def _by_learner(self, run: int, seed: int, learner: PortableLearner) -> RunResult:
        with learners_turn():
            seed_globals(seed)
            try:
                return self.judge(run, seed, learner.function)
            except (TaskMisuse, MemoryError, InputError) as error:
                raise InputError(f"{learner.name} cannot be run: {str(error) or 'it ran out of memory'}") from None
            except ImportError as error:
                raise InputError(f"{learner.name} cannot be run: {describe(error)}. Install it") from None
            except (Exception, SystemExit) as error:
                return RunResult(run, "missed", fault=describe(error))


def seed_of(campaign: int, run: int) -> int:
    return campaign * MAX_RUNS + run


def digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:32]
