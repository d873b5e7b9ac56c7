"""Judge a recorded run of any spec: a header with the task, a line for each round, and an end."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from sympy import Le, Rational, Symbol

from pacproof.errors import TaskMisuse
from pacproof.properties.audit.evidence import COMPLETES, INTERFACE
from pacproof.properties.audit.lines import ONE_RUN, TraceLines, trace_lines
from pacproof.properties.audit.session import Coverage
from pacproof.properties.conjuncts import Conjunct
from pacproof.properties.evaluator import Unbound
from pacproof.properties.specs.candidates import Coins
from pacproof.properties.specs.coverage import Tally
from pacproof.properties.specs.model import NUMBER_RANGE, ROUNDS, Channel, Demand, Model
from pacproof.properties.specs.monitor import Monitor, SpecEvidence
from pacproof.properties.specs.record import Inbox, Record
from pacproof.properties.specs.run import WHOLE_RUN_CELLS, stretch_of
from pacproof.properties.specs.solver import Solver, number, table_of
from pacproof.properties.specs.strain import DOUBLE, Strain, growing
from pacproof.properties.specs.timeline import atom_name, is_general, new_kind
from pacproof.properties.specs.wagers import Wager
from pacproof.prover.functions import Abs
from pacproof.results import Result, Status

UNCHECKED = "not checked, since the log lacks a value that the world kept hidden: so no conclusion is judged"


class Header(msgspec.Struct):
    task: dict[str, Any] = {}  # msgspec copies it


def judge_trace(file: Path, model: Model, tally: Tally) -> tuple[SpecEvidence, Coverage]:
    with trace_lines(file) as lines, np.errstate(all="ignore"):
        try:
            reader = _Reader(lines, model)
            reader.read()
        except TaskMisuse as error:
            raise lines.refuse(str(error)) from None
    evidence = reader.evidence
    if evidence.unchecked:  # on inputs that may break a hypothesis, sound code may break the guarantee
        evidence.departures = {key: each for key, each in evidence.departures.items() if key not in tally.conclusions}
        evidence.breach = ""
    tally.include(evidence, "the recorded run")
    evidence.unseen |= dict.fromkeys((INTERFACE.name, COMPLETES.name), "a log cannot show it")
    if reader.is_partial or model.laws or evidence.unchecked:
        evidence.unseen |= dict.fromkeys(
            tally.conclusions, "a log cannot show all that the world chose, or by what law"
        )
    coverage = tally.coverage(evidence, one_run=True)
    coverage.unreached = "the log has no end" if not reader.has_ended else "the log does not come that far"
    coverage.notes, coverage.exhibits = [ONE_RUN, *coverage.notes], list(evidence.curves.values())
    coverage.others = [
        replace(each, summary=UNCHECKED) if each.name in evidence.unchecked else each for each in coverage.others
    ]
    if growing(model) and (evidence.depth < DOUBLE or evidence.returned < min(DOUBLE, evidence.spread / 2)):
        coverage.undecided[NUMBER_RANGE.name] = (
            "the theorem's numbers did not leave the range of doubles and come back: audit the code, or waive it"
        )
    if evidence.unmet or evidence.tied:
        cause = f"its inputs break {evidence.unmet}" if evidence.unmet else "a comparison in it is too close to call"
        coverage.others = [
            *coverage.others,
            Result("inputs", "inputs", Status.UNDECIDED, f"the log was not judged to its end: {cause}"),
        ]
    return evidence, coverage


class _Reader:
    """Here the world's values are data too, so every hypothesis on them is watched."""

    def __init__(self, lines: TraceLines, spec: Model) -> None:
        self.lines, self.evidence, self.has_ended, self.is_partial = lines, SpecEvidence(), False, False
        self.model = model = replace(spec, limits=[("run", limit) for _, limit in spec.limits])
        self.bindings = dict(model.constants)
        task = lines.header(Header, {"task": ("parameters", "params")}).task
        secret = [self._own(atom) for atom in (*model.parameters, *model.fixed)]
        given = [self._logged(each) for each in model.task]
        self.secret = [each for each in secret if all(each.atom != other.atom for other in (*given, *model.gets))]
        self._bind(task, [*given, *self.secret], "the header's task has")

    def _own(self, atom: Any) -> Channel:
        term = atom if isinstance(atom, Symbol) else atom(*atom.indices)
        return Channel(atom_name(atom), term, self.model.axes(atom) if term.args else (), optional=True)

    def _logged(self, channel: Channel) -> Channel:
        """A value that follows from others is logged too, and must agree with them."""
        model = self.model
        own, formula, definition = channel.term, channel.term, None
        if not is_general(own):
            among = [channel.among] if channel.one_hot and channel.among else []
            indices = [model.time] * (model.time in own.free_symbols) + [*channel.axes, *among]
            own = new_kind(channel.name, indices)(*indices)
        elif (definition := model.definitions.get(channel.atom)) and not definition.pieces[0][0]:
            own, formula = definition.target, definition.pieces[0][1]
        else:
            return channel
        gap = Conjunct((), Le(Abs(own - formula), Rational(str(model.tolerance)) * Abs(own), evaluate=False))
        name = definition.names[0] if definition and definition.names else f"the equation for {channel.name}"
        model.limits.append(("run", Demand(name, name, gap, model.time in gap.free, gap)))
        return replace(channel, term=own)

    def _bind(self, values: Mapping[str, Any], channels: Sequence[Channel], where: str) -> None:
        self.lines.require_no_slip(values, {channel.name: () for channel in channels})
        for channel in sorted(channels, key=lambda each: bool(each.axes)):
            if channel.name not in values and channel.optional:
                continue
            if channel.name not in values:
                raise self.lines.refuse(f"{where} no {channel.name}")
            try:
                (inbox := Inbox(channel, Solver(self.model, self.bindings), where)).add(values[channel.name])
            except Unbound as reason:
                raise self.lines.refuse(f"{reason}: add it to the header's task") from None
            self.bindings[channel.atom] = inbox.binding()

    def read(self) -> None:
        model, lines, evidence = self.model, self.lines, self.evidence
        wagers = [Wager(claim, Coins(0, place)) for place, claim in enumerate(model.claims)]
        record = Record(model)
        monitor = Monitor(
            model, self.bindings, evidence, wagers, Strain(growing(model)), frozenset(), record.around, plots=True
        )
        channels = [*model.sent, *map(self._logged, model.gets)]
        hidden = [self._own(kind) for kind in model.moves if all(kind is not each.atom for each in channels)]
        names = list(dict.fromkeys(["round", "end", *(each.name for each in (*channels, *hidden, *model.returns))]))
        form = msgspec.defstruct(
            "Line", [(f"f{n}", Any, msgspec.field(default=None, name=name)) for n, name in enumerate(names)]
        )
        rounds, solver = 0, Solver(model, self.bindings)
        for line in lines.decoded(form, dict.fromkeys(names, ())):
            values = {
                name: value
                for name, value in zip(names, msgspec.structs.astuple(line), strict=True)
                if value is not None
            }
            if self.has_ended:
                raise lines.refuse("the log goes on after its end")
            if values.get("end"):
                self.has_ended = True
                if model.chooses_rounds:
                    self.bindings[model.time.size] = number(rounds)
                self._bind(values, [*([] if model.has_rounds else channels), *model.returns], "the end has")
                continue
            if not model.has_rounds or values.get("round") != rounds + 1:
                raise lines.refuse(
                    f"round {rounds + 1:,} is due" if model.has_rounds else 'the line with "end": true is due'
                )
            if not rounds:
                stretch = self._begin(record, solver, [*channels, *(each for each in hidden if each.name in values)])
            for inbox in record.inboxes:
                if inbox.channel.name not in values and not inbox.channel.optional:
                    raise lines.refuse(f"the round has no {inbox.channel.name}")
                inbox.add(values.get(inbox.channel.name))
            if not rounds:
                record.bind_starts(self.bindings)
            if rounds and not rounds % stretch:
                if model.needs_whole_run:
                    raise lines.refuse(
                        f"{model.name} must be judged on a whole run at once, and the limit is {stretch:,} rounds"
                    )
                self._flush(record, monitor, rounds, False)
            rounds += 1
        self._end(record, monitor, rounds, solver)
        monitor.close()

    def _begin(self, record: Record, solver: Solver, channels: Sequence[Channel]) -> int:
        try:
            record.inboxes = [Inbox(channel, solver, "the round has") for channel in channels]
            self.unlogged = [kind for kind in self.model.moves if all(kind is not each.atom for each in channels)]
            self.shapes = {kind: solver.lengths(self.model.axes(kind)) for kind in self.unlogged}
            stretch, cells = stretch_of(self.model, solver)
        except Unbound as reason:
            raise self.lines.refuse(f"{reason}: add it to the header's task") from None
        return WHOLE_RUN_CELLS // cells if self.model.needs_whole_run else stretch

    def _flush(self, record: Record, monitor: Monitor, upto: int, last: bool) -> None:
        """A bandit's log shows one entry of a move. The code saw no other, so all are taken to be the same."""
        replies = [inbox for inbox in record.inboxes[len(self.model.sent) :] if not inbox.shape]
        count, rows = upto - record.judged, {}
        if len(self.unlogged) == len(replies) == 1:
            (kind,), values = self.unlogged, np.array(replies[0].rows[:count], float)
            shape = (count, *self.shapes[kind], 1)
            rows[kind] = table_of(np.broadcast_to(values.reshape(count, *[1] * len(shape[1:])), shape))
        self.is_partial |= bool(self.unlogged)
        record.flush(monitor, upto, rows, last=last)

    def _end(self, record: Record, monitor: Monitor, rounds: int, solver: Solver) -> None:
        model, evidence, due = self.model, self.evidence, rounds
        with suppress(Unbound):
            due = int(solver.real(model.time.size))
        if not model.has_rounds:
            evidence.rounds = int(self.has_ended)
            monitor.feed(1, {}, last=self.has_ended)
        elif rounds:
            self._flush(record, monitor, rounds, self.has_ended and rounds == due)
        if model.has_rounds and (rounds > due or (self.has_ended and rounds != (due or 1))):
            evidence.depart(ROUNDS, "the number of rounds", f"{rounds:,}", f"{model.time.size} = {due:,}")
        evidence.reach(*[NUMBER_RANGE] * bool(evidence.rounds), *[ROUNDS] * self.has_ended)
