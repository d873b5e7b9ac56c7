"""Hypothesis, with every setting fixed: the variable CI must not change a verdict."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import TypeVar

import hypothesis
from hypothesis import strategies as st

Example = TypeVar("Example")


class _Found(Exception):
    pass


def smallest_failure(
    examples: st.SearchStrategy[Example], fails: Callable[[Example], bool], count: int, seed: int
) -> Example | None:
    """Try `count` examples, and shrink the first that fails."""
    failures: list[Example] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(examples)
    def holds(example: Example) -> None:
        if fails(example):
            failures[:] = [example]
            raise _Found

    # A failure that does not come again, as in a run with coins of its own, was still seen.
    with suppress(_Found, hypothesis.errors.FlakyFailure):
        holds()
    return failures[0] if failures else None


def choice(options: Sequence[Example]) -> st.SearchStrategy[Example]:
    """One of the options, shrinking towards the first."""
    return position(len(options)).map(lambda place: options[place])


@cache
def position(count: int) -> st.SearchStrategy[int]:
    """One of 0, ..., count − 1, shrinking towards 0.

    Unlike `sampled_from`, it depends on the seed alone: Hypothesis mixes literals from whichever modules happen to be
    loaded into its integers, but not into its booleans.
    """
    bits = st.tuples(*[st.booleans()] * (count - 1).bit_length())
    return bits.map(lambda drawn: sum(bit << place for place, bit in enumerate(drawn[::-1])) % count)
