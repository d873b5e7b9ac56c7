"""Values as the code sends and gets them, and as the theorem's quantities."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from sympy import Symbol

from pacproof.errors import TaskMisuse
from pacproof.properties import extended_float as wide
from pacproof.properties.evaluator import Table
from pacproof.properties.extended_float import Array
from pacproof.properties.specs.model import NUMBER_RANGE, Channel, Model
from pacproof.properties.specs.solver import Bindings, Rows, Solver, number, rows_in, table_of

if TYPE_CHECKING:
    from pacproof.properties.specs.monitor import Monitor

# An entry this far below the largest of its array is held only to the precision of one that is this large.
FAINT = 1e-3
# Below these, doubles and singles lose digits.
LEAST, LEAST_SINGLE = 1e-300, 1e-32
SHOWN_ENTRIES = 6


class Inbox:
    """What the code has sent on one channel, and the monitor has not yet taken."""

    def __init__(self, channel: Channel, solver: Solver, where: str) -> None:
        self.channel, self.where, self.model = channel, where, solver.model
        self.shape = solver.lengths(channel.axes)
        self.options = len(solver.span(channel.among)) if channel.among else 0
        self.rows: list[Array] = []
        self.left_out = np.full(self.shape, np.nan)
        self.is_single = False  # whether it has come in single precision

    def add(self, value: Any) -> None:
        if value is None and self.channel.optional:
            self.rows.append(self.left_out)
            return
        try:
            array = np.array(value)
            if array.dtype.kind not in "biuf":
                if value is None or array.dtype.kind != "O":
                    raise TypeError
                array = array.astype(float)
        except (TypeError, ValueError, OverflowError):
            array = None
        if array is None or array.shape != self.shape:
            wanted = f"an array of shape {self.shape}" if self.shape else "one number"
            raise TaskMisuse(f"{self.where} {value!r:.60} for {self.channel.name}, which must be {wanted}")
        if self.options and not all(each in range(self.options) for each in array.ravel().tolist()):
            allowed = f"a whole number from 0 to {self.options - 1}"
            raise TaskMisuse(f"{self.where} {value!r:.60} for {self.channel.name}, which must be {allowed}")
        self.rows.append(array)

    def table(self, rows: Array) -> Table:
        """With an axis for the round first."""
        channel, values = self.channel, np.asarray(rows).reshape(len(rows), *self.shape)
        self.is_single |= values.dtype.kind == "f" and values.itemsize < 8
        if channel.one_hot:
            place = [each for each in channel.term.args if each != self.model.time].index(channel.among)
            return table_of(np.moveaxis(values[..., None] == np.arange(self.options), -1, 1 + place)[..., None])
        if channel.among:
            return table_of(values.astype(np.int64)[..., None] + 1)
        if values.dtype.kind != "f" and not channel.shares:
            return table_of(values[..., None])
        values = values.astype(float, copy=False)
        if channel.shares and self.shape:
            values = values / values.max(-1, keepdims=True)
            values = values / values.sum(-1, keepdims=True)
        cells = tuple(range(1, values.ndim))
        largest = (
            np.maximum(values.max(cells, keepdims=True), -values.min(cells, keepdims=True)) if cells else 0 * values
        )
        least = np.maximum(FAINT * largest, LEAST_SINGLE if self.is_single else LEAST)
        return table_of(values[..., None], least_size=np.where(np.isfinite(least), least, LEAST)[..., None])

    def binding(self) -> Any:
        """The value of what is sent once."""
        table = self.table(self.rows)
        if not isinstance(self.channel.term, Symbol):
            return table_of(table.values[0], least_size=None if table.least_size is None else table.least_size[0])
        value = float(table.values.item())
        if not np.isfinite(value) or (self.channel.term.is_integer and value % 1):
            wanted = "a whole number" if np.isfinite(value) else "finite"
            raise TaskMisuse(f"{self.where} {value:g} for {self.channel.name}, which must be {wanted}")
        return number(value)


class Record:
    """The rounds that have been played and not yet judged."""

    def __init__(self, model: Model) -> None:
        self.model, self.judged = model, 0
        self.inboxes: list[Inbox] = []
        self.once: list[str] = []  # what was passed only once, as it is shown
        self._latest: dict[str, Array] = {}  # the stretch being judged, as it was passed
        self._first = 1  # its first round

    def bind_starts(self, bindings: Bindings) -> None:
        """The first round's first call shows how things stood before it."""
        for inbox in (inbox for inbox in self.inboxes if inbox.channel.atom in self.model.lagging):
            bindings[self.model.pins[inbox.channel.atom, 0]] = rows_in(inbox.table(inbox.rows[:1]), 0)

    @np.errstate(all="ignore")
    def flush(self, monitor: Monitor, upto: int, moves: Rows, *, last: bool, solved: Rows | None = None) -> None:
        """Judge the rounds up to this one. Nothing after a number that is not finite can be judged."""
        count, rows, lagging, lost = upto - self.judged, dict(moves), self.model.lagging, []
        self._latest = {}
        for inbox in self.inboxes:
            channel, lags = inbox.channel, inbox.channel.atom in lagging
            sent = np.array(inbox.rows[: count + lags])
            table = inbox.table(sent)
            broken = ~np.isfinite(table.values)
            if channel.optional:
                broken[[row is inbox.left_out for row in inbox.rows[:count]]] = False
            del inbox.rows[:count]
            if broken.any():
                place = int(broken.reshape(len(sent), -1).any(1).argmax())
                lost.append((place, channel.name, shown(sent[place])))
            rows[channel.atom] = rows_in(table, slice(1, None)) if lags else table
            self._latest |= {channel.name: sent} if not (channel.optional and np.isnan(sent).all()) else {}
            if not self.judged and count > 2:
                changed = (sent[count // 2 + 1 : count] != sent[count // 2 : count - 1]) & ~np.isnan(
                    sent[count // 2 + 1 : count]
                )
                monitor.evidence.activity += int(changed.reshape(len(changed), -1).any(1).sum())
            monitor.evidence.is_single |= inbox.is_single
        self._latest |= {kind.__name__: table.values[..., 0] for kind, table in moves.items()}
        first = self._first = self.judged + 1
        self.judged = upto
        monitor.evidence.rounds += count
        if not lost:
            monitor.feed(count, rows, last=last, solved=solved)
            return
        good, name, value = min(lost)
        if good:
            monitor.feed(good, {kind: rows_in(table, slice(good - (kind in lagging))) for kind, table in rows.items()})
        if not (monitor.is_over or monitor.evidence.departures.keys() - monitor.tolerated):
            monitor.depart(NUMBER_RANGE.name, name, value, "finite numbers", first + good)
        monitor.is_over = True

    def around(self, round_: int | None) -> tuple[str, ...]:
        """The last few rounds up to this one, a line each, and any state that the next one's call shows."""
        lines = ["; ".join(self.once)] if self.once else []
        before = self._first - 1
        length = self.judged - before if self._latest else 0
        end = length if round_ is None else min(length, round_ - before)
        for row in range(max(0, end - 3), end):
            values = (f"{name} = {shown(each[row])}" for name, each in self._latest.items())
            lines.append(f"round {before + row + 1:,}: {'; '.join(values)}")
        states = [each.channel.name for each in self.inboxes if each.channel.atom in self.model.lagging]
        after = [
            f"{name} = {shown(self._latest[name][end])}" for name in states if len(self._latest.get(name, ())) > end > 0
        ]
        return (*lines, *[f"round {before + end + 1:,}: {'; '.join(after)}"] * bool(after and round_))


def for_the_code(channel: Channel, solver: Solver) -> Array:
    """The channel's value at each outcome: a Python number, or an array."""
    value = wide.narrowed(solver.value(channel.term))
    axes = (*channel.axes, channel.among) if channel.one_hot and channel.among else channel.axes
    values = np.moveaxis(solver.along(value, axes), -1, 0)
    if channel.among:
        values = values.argmax(-1) if channel.one_hot else values.astype(np.int64) - 1
    elif is_whole(channel, solver.model):
        values = values.astype(np.int64)
    return np.ascontiguousarray(values) if channel.axes else values.tolist()


def handed_over(values: Sequence[Any]) -> Any:
    """As a call returns them. Arrays are copied, since the code may change them."""
    copies = [each.copy() if type(each) is np.ndarray else each for each in values]
    return copies[0] if len(copies) == 1 else tuple(copies) or None


def is_whole(channel: Channel, model: Model) -> bool:
    if channel.term.is_integer or any(channel.term == index.size for index in model.indices):
        return True
    domain = model.domains.get(channel.atom)
    return bool(domain and (domain.whole or (domain.values and all(value.is_integer for value in domain.values))))


def shown(value: Any) -> str:
    first = np.ravel(value)[: SHOWN_ENTRIES + 1]
    entries = [str(each) if first.dtype.kind in "iu" else f"{float(each):.6g}" for each in first]
    if not np.ndim(value):
        return entries[0]
    return f"({', '.join(entries[:SHOWN_ENTRIES] + ['...'] * len(entries[SHOWN_ENTRIES:]))})"
