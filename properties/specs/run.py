"""One run of an implementation: the task that it is given, and the record that goes to the monitor."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from math import prod
from typing import Any, NoReturn

import numpy as np

from pacproof.errors import TaskMisuse
from pacproof.properties.evaluator import Unbound
from pacproof.properties.specs.candidates import Coins, Unbuilt
from pacproof.properties.specs.model import NUMBER_RANGE, ROUNDS, Channel, Model
from pacproof.properties.specs.monitor import Monitor
from pacproof.properties.specs.parameters import MAX_CELLS
from pacproof.properties.specs.record import SHOWN_ENTRIES, Inbox, Record, for_the_code, handed_over, shown
from pacproof.properties.specs.solver import Bindings, Solver, number
from pacproof.properties.specs.world import CarefulMoves, Moves, World
from pacproof.prover.terms import Index

# A stretch has about this many entries, which stay in the processor's cache. The first is short, to fail early.
STRETCH_CELLS, MAX_STRETCH, FIRST_STRETCH = 2**18, 2**12, 256
# Where a recurrence feeds back on itself, each round of a stretch may cost a sweep.
CYCLIC_STRETCH = 256
# Where rounds are dear anyway, those sweeps are kept to about this many entries.
CAREFUL_CELLS, LEAST_STRETCH = 2**12, 16
# A run that is judged all at once is stopped at this many entries.
WHOLE_RUN_CELLS = 2**23


class Task:
    """What the implementation is given. Its attributes are the spec's."""

    __slots__ = ("__dict__", "_run")  # so that `vars` gives the spec's alone

    rng: np.random.Generator

    def __init__(self, run: Run) -> None:
        self._run = run

    def name_entries(self, index: Index | str, word: str, values: Sequence[object]) -> None:
        """For an adapter: what the values of an index stand for. A finding is then "at key 256", not "at entry 1"."""
        self._run.monitor.names[str(index)] = word, values
        first = ", ".join([*map(str, values[:SHOWN_ENTRIES]), *["..."] * (len(values) > SHOWN_ENTRIES)])
        self._run.record.once.append(f"{word} = ({first})")

    def __repr__(self) -> str:
        return f"a task with {', '.join(vars(self))}"

    def __getattr__(self, name: str) -> NoReturn:
        remedy = f"the Spec gives it {', '.join(vars(self))}, in `task` and `calls`"
        raise AttributeError(f"the task has no {name}: {remedy}", name=name, obj=self)


class Run:
    """`monitoring` makes the monitor. `stop` ends the run, and `pulse` is told each round."""

    def __init__(
        self, world: World, seed: int, monitoring: Callable[[Bindings, Any], Monitor], stop: Callable[[], NoReturn],
        pulse: list[int] | memoryview,
    ) -> None:  # fmt: skip
        self.world, self.model, self.stop, self.pulse = world, world.model, stop, pulse
        self.bindings, self.coins, self.seed = dict(world.bindings), Coins(seed, 0x7FFF), seed
        self.record = Record(self.model)
        self.monitor = monitoring(self.bindings, self.record.around)
        self.round = self.turn = 0
        self.is_closed = self.is_complete = False
        self.inboxes: list[list[Inbox]] = []

    @np.errstate(all="ignore")
    def task(self) -> Task:
        model, task = self.model, Task(self)
        self.world.settle(self.bindings, self.coins, self.world.behind(model.task))
        solver = Solver(model, self.bindings)
        vars(task).update({channel.name: handed_over(for_the_code(channel, solver)[:1]) for channel in model.task})
        self.record.once += [
            f"{channel.name} = {shown(vars(task)[channel.name])}" for channel in model.task if channel.axes
        ]
        task.rng = np.random.default_rng(self.seed)
        if model.has_rounds:
            self._prepare_rounds(solver)
        for place, exchange in enumerate(model.exchanges):
            setattr(task, exchange.name, partial(self._call if model.has_rounds else self._call_once, place))
        return task

    def _prepare_rounds(self, solver: Solver) -> None:
        model, case = self.model, self.world.case
        if model.length:
            self.bindings[model.length[1].size] = solver.bindings[model.length[1].size] = number(1)
        self.inboxes = [
            [Inbox(each, solver, f"task.{call.name} got") for each in call.sends] for call in model.exchanges
        ]
        self.sent = [
            [inbox for own in self.inboxes[: place + 1] for inbox in own] for place in range(len(self.inboxes))
        ]
        careful = case.needs_state or model.replies_need_state
        self.moves = (CarefulMoves if careful else Moves)(self.world, self.bindings, self.seed, self.sent[-1])
        self.record.inboxes = self.sent[-1]
        self.rounds = None if model.chooses_rounds else int(solver.real(model.time.size))
        self.stretch, cells = stretch_of(model, solver)
        if careful and model.is_cyclic:
            self.stretch = min(self.stretch, max(LEAST_STRETCH, CAREFUL_CELLS // cells))
        self.last = min(
            filter(None, (self.rounds, case.rounds, model.needs_whole_run and 1 + WHOLE_RUN_CELLS // cells))
        )
        self.turns, self.due = [*range(1, len(self.inboxes)), 0], 0

    def _call(self, place: int, /, *args: Any, **named: Any) -> Any:
        inboxes = self.inboxes[place]
        if place != self.turn or self.is_closed or named or len(args) != len(inboxes):
            args = self._checked(place, args, named)
        for at, value in enumerate(args):
            inboxes[at].add(value)
        try:
            if not place:
                if self.round == self.due:
                    self._end_stretch()
                self.pulse[0] = self.round = self.round + 1
                self.moves.begin_round()
            self.turn = self.turns[place]
            return self.moves.reply(place, self.sent[place])
        except (Unbuilt, TaskMisuse) as error:
            self.round, self.turn = self.round - 1, 0  # this round has no move
            if isinstance(error, TaskMisuse):
                raise
            self._give_up(error)

    def _checked(self, place: int, args: Sequence[Any], named: dict[str, Any]) -> Any:
        """The arguments, in the order of the channels. One that is optional and left out is not a number."""
        exchanges = self.model.exchanges
        if self.is_closed:
            self.stop()
        if place != self.turn:
            due = (
                f"task.{exchanges[self.turn].name} is due" if self.turn < len(exchanges) else "it is for one call only"
            )
            raise TaskMisuse(f"task.{exchanges[place].name} was called, but {due}")
        sends, given = exchanges[place].sends, len(args) + len(named)
        rest = [each.name for each in sends[len(args) :]]
        if (
            given > len(sends)
            or named.keys() - rest
            or any(c.name not in named and not c.optional for c in sends[len(args) :])
        ):
            form = ", ".join(f"[{each.name}]" if each.optional else each.name for each in sends)
            raise TaskMisuse(
                f"task.{exchanges[place].name} got {given} arguments: call it as task.{exchanges[place].name}({form})"
            )
        return [*args, *(named.get(name) for name in rest)]

    def _end_stretch(self) -> None:
        """A new round has begun, so all before it are whole."""
        if not self.round:
            self.record.bind_starts(self.bindings)
            self.due = self.last if self.model.needs_whole_run else min(FIRST_STRETCH, self.stretch, self.last)
            return
        if self.round == self.rounds:
            self._miscount(f"more than {self.rounds:,}")
        if self.round == self.last:
            if self.round != self.world.case.rounds:
                self.monitor.evidence.unfinished = f"the code was still going after {self.round:,} rounds"
            self.stop()
        self._flush(self.round)
        self.due = min(self.last, self.round + self.stretch)
        if self.is_settled:
            self.stop()

    @property
    def is_settled(self) -> bool:
        failed = self.monitor.evidence.departures.keys() - self.monitor.tolerated
        return self.monitor.is_over or bool(failed and not self.model.judged_late)

    def _miscount(self, observed: str) -> NoReturn:
        self.close()
        required = f"{self.model.time.size} = {self.rounds:,}" if self.rounds else "at least one"
        if not self.monitor.is_over:
            self.monitor.evidence.depart(ROUNDS, "the number of rounds", observed, required)
        self.stop()

    def _give_up(self, unmet: Unbuilt) -> NoReturn:
        self.close()
        self.monitor.evidence.unmet = str(unmet)
        self.stop()

    @np.errstate(all="ignore")
    def _call_once(self, place: int, /, *args: Any, **named: Any) -> Any:
        exchange = self.model.exchanges[place]
        self._receive(exchange.sends, self._checked(place, args, named), f"task.{exchange.name} got")
        self.pulse[0], self.turn = 1, place + 1
        try:
            self._require_room()
            self.world.settle(self.bindings, self.coins, self.world.behind(exchange.gets))
        except Unbuilt as unmet:
            self._give_up(unmet)
        replies = [for_the_code(each, Solver(self.model, self.bindings))[0] for each in exchange.gets]
        self.record.once += [
            f"{each.name} = {shown(value)}" for each, value in zip(exchange.gets, replies, strict=True)
        ]
        return handed_over(replies)

    def _require_room(self) -> None:
        for index in self.model.indices:
            with suppress(Unbound):
                if (size := Solver(self.model, self.bindings).real(index.size)) < 1:
                    raise TaskMisuse(
                        f"the code chose {index.size} = {size:g}, but that is a size, and must be at least 1"
                    )
                if size > 16 * MAX_CELLS:
                    raise Unbuilt(f"{index.size} = {size:,.0f}, which is more than can be held")

    def _receive(self, channels: Sequence[Channel], values: Sequence[Any], where: str) -> None:
        """Sizes come first, since the shapes of the others may depend on them."""
        for channel, value in sorted(zip(channels, values, strict=True), key=lambda each: bool(each[0].axes)):
            if value is not None or not channel.optional:
                (inbox := Inbox(channel, Solver(self.model, self.bindings), where)).add(value)
                self.bindings[channel.atom] = inbox.binding()
                self.monitor.evidence.is_single |= inbox.is_single
                self.record.once.append(f"{channel.name} = {shown(inbox.rows[0])}")
                if not np.isfinite(inbox.rows[0]).all():
                    self.close()
                    if not self.is_settled:
                        self.monitor.depart(
                            NUMBER_RANGE.name, channel.name, shown(inbox.rows[0]), "finite numbers", None
                        )
                    self.stop()

    @np.errstate(all="ignore")
    def finish(self, output: Any) -> None:
        """The implementation has returned."""
        model = self.model
        if self.turn % (len(model.exchanges) or 1) or (model.exchanges and not (self.turn or model.has_rounds)):
            raise TaskMisuse(f"the code returned, but task.{model.exchanges[self.turn].name} is due")
        if model.has_rounds and (not self.round or self.round != (self.rounds or self.round)):
            self._miscount(f"{self.round:,}")
        if model.chooses_rounds:
            self.bindings[model.time.size] = number(self.round)
        if len(model.returns) > 1 and not (isinstance(output, tuple | list) and len(output) == len(model.returns)):
            raise TaskMisuse(
                f"the code returned {output!r:.60}: return ({', '.join(each.name for each in model.returns)})"
            )
        self._receive(
            model.returns, output if len(model.returns) > 1 else [output][: len(model.returns)], "the code returned"
        )
        try:
            self._require_room()
            self.world.settle(self.bindings, self.coins, model.fixed)
        except Unbuilt as unmet:
            self._give_up(unmet)
        self.is_closed = self.is_complete = True
        if model.has_rounds:
            self._flush(self.round, last=True)
        else:
            self.monitor.evidence.rounds += 1
            self.monitor.feed(1, {}, last=True)

    def close(self) -> None:
        """Judge what has been seen of a run that ends early."""
        if not self.is_closed:
            self.is_closed = True
            if self.model.has_rounds:
                self._flush(self.round - bool(self.turn))
            else:
                self.monitor.feed(1, {})

    def _flush(self, upto: int, *, last: bool = False) -> None:
        if upto > self.record.judged:
            count = upto - self.record.judged
            self.record.flush(self.monitor, upto, self.moves.take(count), last=last, solved=self.moves.solved(count))


def stretch_of(model: Model, solver: Solver) -> tuple[int, int]:
    """How many rounds are judged at a time, and the entries in a round's largest array."""
    cells = max(prod(solver.lengths(axes)) for axes in model.arrays)
    return max(2, min(CYCLIC_STRETCH if model.is_cyclic else MAX_STRETCH, STRETCH_CELLS // cells)), cells
