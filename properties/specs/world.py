"""The other side of a run: it chooses what is fixed, and then a move in each round, as a case says."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import count, cycle, islice, repeat
from typing import Any

import numpy as np

from pacproof.errors import TaskMisuse
from pacproof.properties import extended_float as wide
from pacproof.properties.evaluator import Table, Unbound
from pacproof.properties.extended_float import Array
from pacproof.properties.specs.candidates import EDGES, FINE, Coins, Unbuilt, Values, candidates, drawn, to_edges
from pacproof.properties.specs.case import AIMED, POOL, Case, Phase
from pacproof.properties.specs.equations import reachable
from pacproof.properties.specs.model import Channel, Demand, Model
from pacproof.properties.specs.parameters import MAX_CELLS, bindings_at
from pacproof.properties.specs.record import Inbox, for_the_code, handed_over
from pacproof.properties.specs.solver import (
    Bindings,
    Rows,
    Solver,
    State,
    feasible,
    joined,
    number,
    outcome_in,
    table_of,
)
from pacproof.properties.specs.strain import lag_of_first, weights_of
from pacproof.properties.specs.timeline import Kind, atoms_in
from pacproof.prover.terms import Index

# If what is fixed leaves no legal move, this many others are tried.
STARTS = 8
# Draws are made ahead for this many entries.
DRAWN_CELLS = 2**12
# A fresh move that breaks a hypothesis gives way to another. A few are tried first, since that is cheaper.
SPARES = 6
# Binary digits a round. An entry that came back in one leap would have had a share that no double can send.
LIFT = 8
_FIXED, _MOVES, _ORDER, _DRAWS = range(4)


def as_rows(values: Values) -> dict[Kind, Table]:
    """One round, with these outcomes."""
    return {kind: table_of(array[None]) for kind, array in values.items()}


class Deck:
    """Moves that are ready to be made, with the replies to each."""

    def __init__(self, model: Model, bindings: Bindings, values: Values, size: int) -> None:
        self.model, self.bindings, self.values, self.size = model, bindings, values, size
        self.by_move = {kind: np.ascontiguousarray(np.moveaxis(each, -1, 0)) for kind, each in values.items()}
        self.replies: dict[tuple[int, ...], list[Sequence[Any]]] = {}  # by the call, and the positions that were sent

    @np.errstate(all="ignore")
    def prepare(self, key: tuple[int, ...], positions: Sequence[Inbox]) -> list[Sequence[Any]]:
        sent = {inbox.channel.atom: inbox.table(inbox.rows[-1:]) for inbox in positions}
        solver = Solver(self.model, self.bindings, rows={**as_rows(self.values), **sent})
        found = [for_the_code(channel, solver) for channel in self.model.exchanges[key[0]].gets]
        self.replies[key] = [list(each) if len(each) == self.size else [each[0]] * self.size for each in found]
        return self.replies[key]


class World:
    """What is the same in every repeat of a case."""

    def __init__(self, model: Model, case: Case) -> None:
        self.model, self.case, self.bindings = model, case, bindings_at(model, case.parameters)
        self._chosen: dict[tuple[object, ...], Values] = {}
        self._pool: Deck | None = None
        self.choices = [kind for kind in model.moves if kind not in model.laws]
        self._require(Solver(model, self.bindings), model.limits_on("parameters"))

    def behind(self, channels: Sequence[Channel]) -> list[Kind]:
        definitions = self.model.definitions
        start = atoms_in(*(channel.term for channel in channels))
        return reachable(start, lambda atom: atoms_in(*definitions[atom].terms) if atom in definitions else [])

    def settle(self, bindings: Bindings, coins: Coins, needed: Sequence[Kind]) -> None:
        """Choose whatever fixed quantities can be chosen by now. A careful case waits until each is `needed`."""
        model, shapes = self.model, {}
        for kind in (kind for kind in model.fixed if kind not in bindings):
            with suppress(Unbound):
                if kind in needed or model.has_rounds or not self.case.careful:
                    shapes[kind] = Solver(model, bindings).lengths(kind.indices)
        if kinds := [kind for kind in shapes if kind not in model.laws]:
            key = tuple((kind, shapes[kind]) for kind in kinds)
            if key not in self._chosen or self.case.careful:
                self._chosen[key] = self._start(kinds, bindings)
            bindings |= {kind: table_of(values) for kind, values in self._chosen[key].items()}
        for kind in [kind for kind in shapes if kind in model.laws] * 2:  # one law may rest on another's draw
            with suppress(Unbound):
                if kind not in bindings:
                    draw = drawn(model.laws[kind], Solver(model, bindings), coins, 1, self.case)
                    bindings[kind] = table_of(draw)

    def pool(self, bindings: Bindings) -> Deck:
        """A move that breaks a hypothesis gives way to the next that does not."""
        if self._pool is None or any(kind in self.model.laws for kind in self.model.fixed):
            values, legal = self._moves(bindings, edges=True)
            self._pool = Deck(self.model, bindings, {kind: each[..., legal] for kind, each in values.items()}, POOL)
        return self._pool

    @np.errstate(all="ignore")
    def fresh(self, bindings: Bindings, coins: Coins) -> Deck:
        """New moves; or the usual ones, where chance does not meet the hypotheses."""
        try:
            values, legal = self._moves(bindings, fresh=coins)
        except Unbuilt:
            return self.pool(bindings)
        return Deck(self.model, bindings, {kind: each[..., legal] for kind, each in values.items()}, POOL)

    def _start(self, kinds: Sequence[Kind], bindings: Bindings) -> Values:
        def solving(values: Values) -> Solver:
            return Solver(self.model, bindings | {kind: table_of(each) for kind, each in values.items()})

        limits = self.model.limits_on("start", *(() if self.model.has_rounds else ("run",)))
        conjuncts = [limit.conjunct for limit in limits]
        values = candidates(kinds, conjuncts, solving, Coins(self.case.seed, _FIXED), self.case)
        *others, last = list(dict.fromkeys(np.roll(self._require(solving(values), limits), -self.case.start)))[:STARTS]
        for column in others:
            with suppress(Unbuilt, Unbound):
                chosen = {kind: each[..., column, None] for kind, each in values.items()}
                self._moves(solving(chosen).bindings)
                return chosen
        return {kind: each[..., last, None] for kind, each in values.items()}

    def _moves(self, bindings: Bindings, *, edges: bool = False, fresh: Coins | None = None) -> tuple[Values, Array]:
        def solving(values: Values) -> Solver:
            return Solver(self.model, bindings, rows=as_rows(values))

        limits = self.model.limits_on("start", "move")
        conjuncts = [limit.conjunct for limit in limits]
        values = candidates(
            self.choices, conjuncts, solving, fresh or Coins(self.case.seed, _MOVES), self.case, fresh=bool(fresh)
        )
        values = to_edges(values, conjuncts, solving) if edges else values
        return values, self._require(solving(values), limits)

    def _require(self, solver: Solver, limits: Sequence[Demand]) -> Array:
        """For each candidate, the first from there on that meets the limits."""
        met = np.ones(POOL, bool)
        for limit in limits:
            if not (met := met & feasible(solver, [limit.conjunct])).any():
                raise Unbuilt(limit.name)
        legal = np.flatnonzero(met)
        return legal[np.searchsorted(legal, np.arange(POOL)) % len(legal)]


class Moves:
    """The world in one run. It prepares moves ahead, unless the case or the spec needs the state of the run."""

    def __init__(self, world: World, bindings: Bindings, seed: int, inboxes: Sequence[Inbox]) -> None:
        self.world, self.model, self.case, self.bindings = world, world.model, world.case, bindings
        self.inboxes, self.pool, self.coins = inboxes, world.pool(bindings), Coins(seed, _DRAWS)
        self.laws = [law for kind, law in self.model.laws.items() if kind in self.model.moves]
        self.played: list[tuple[Deck, list[int]]] = []
        self.deck, self.column, self.phase = self.pool, 0, Phase("repeat", 1)
        self.positions = [inbox for inbox in inboxes if inbox.options and not inbox.shape]
        self._plan = self._planned()
        self._latest: list[int] = []

    def begin_round(self) -> None:
        deck, self.column = next(self._plan)
        if deck is not self.deck or not self.played:
            self.deck, self._latest = deck, []
            self.played.append((deck, self._latest))
        self._latest.append(self.column)

    def reply(self, call: int, sent: Sequence[Inbox]) -> Any:
        """`sent` are those that the round has used so far."""
        key = (call, *(int(inbox.rows[-1]) for inbox in self.positions if inbox in sent)) if self.positions else (call,)
        if (replies := self.deck.replies.get(key)) is None:
            replies = self.deck.prepare(key, [inbox for inbox in self.positions if inbox in sent])
        if len(replies) == 1:  # the usual case, and a large share of what a round costs
            reply = replies[0][self.column]
            return reply.copy() if type(reply) is np.ndarray else reply
        return handed_over([each[self.column] for each in replies])

    def take(self, rounds: int) -> dict[Kind, Table]:
        """The oldest rounds that have been played, which are then forgotten."""
        stretches = []
        while rounds:
            deck, columns = self.played[0]
            stretches.append((deck, np.array(columns[:rounds])))
            del columns[:rounds]
            rounds -= len(stretches[-1][1])
            del self.played[: not columns]
        return {
            kind: table_of(np.concatenate([deck.by_move[kind][at] for deck, at in stretches])[..., None])
            for kind in self.model.moves
        }

    def solved(self, rounds: int) -> Rows:
        """What was worked out of the recurrences in the rounds just taken, so that the monitor need not do it again."""
        return {}

    def _planned(self) -> Iterator[tuple[Deck, int]]:
        phases = self.case.phases or (self.phase,)
        for place, self.phase in enumerate(phases, 1):
            rounds = None if place == len(phases) else self.phase.rounds
            columns = islice(self._columns(self.phase, place), rounds)
            if self.laws:
                yield from self._with_draws(columns)
            elif self.phase.play in ("fresh", "lift"):
                decks = map(self.world.fresh, repeat(self.bindings), repeat(Coins(self.case.seed, _DRAWS + place)))
                yield from islice(((deck, column) for deck in decks for column in range(POOL)), rounds)
            else:
                yield from zip(repeat(self.pool), columns)

    def _with_draws(self, columns: Iterator[int]) -> Iterator[tuple[Deck, int]]:
        cells = max(np.prod(Solver(self.model, self.bindings).lengths(law.target.args[1:])) for law in self.laws)
        for doublings in count(3):
            if not (ahead := list(islice(columns, min(2**doublings, 1 + DRAWN_CELLS // int(cells))))):
                return
            values = {kind: each[..., ahead] for kind, each in self.pool.values.items()}
            for law in self.laws:
                with np.errstate(all="ignore"):
                    solver = Solver(self.model, self.bindings, rows=as_rows(values))
                    values[type(law.target)] = drawn(law, solver, self.coins, len(ahead), self.case)
            yield from zip(repeat(Deck(self.model, self.bindings, values, len(ahead))), range(len(ahead)))

    def _columns(self, phase: Phase, place: int) -> Iterator[int]:
        if phase.play in ("chase", "flee") and (pair := reacting(self.model)):
            return self._reactions(*pair, 1 if phase.play == "chase" else -1, phase.memory)
        if phase.play in ("repeat", "alternate"):
            return cycle([phase.row, phase.row ^ (phase.play == "alternate")])
        coins = Coins(self.case.seed, _DRAWS + place)
        first, end = (EDGES, FINE) if phase.play == "edges" else (0, POOL)
        return (first + each for _ in count() for each in (coins.uniform(256) * (end - first)).astype(int).tolist())

    def _reactions(self, channel: Channel, kind: Kind, sign: int, memory: int) -> Iterator[int]:
        """A move is chosen as its round begins, so only the first call of that round can be seen."""
        inbox = next(inbox for inbox in self.inboxes if inbox.channel is channel)
        moves = self.pool.values[kind].reshape(-1, POOL)
        likeness = sign * (moves - moves.mean(0) if len(moves) > 1 else moves)
        recent, delay = deque[Array](maxlen=memory), bool(self.model.delays[channel.atom])
        back = 1 + (delay and channel in self.model.exchanges[0].sends)
        while True:
            if len(inbox.rows) < back:
                yield 0
                continue
            sent = inbox.rows[-back]
            recent.append(likeness[int(sent)] if channel.among else sent.ravel() @ likeness)
            yield int(reduce(np.add, recent).argmax())


def reacting(model: Model) -> tuple[Channel, Kind] | None:
    """Something that the code sends and the world may see, with a move that has the same shape."""
    if any(kind in model.laws for kind in model.moves):
        return None
    for channel in (each for each in model.sent if model.delays.get(each.atom) is not None and not each.optional):
        sizes = [index.size for index in (*channel.axes, *([channel.among] if channel.among else []))]
        for kind in model.moves:
            if sizes == [index.size for index in model.axes(kind)] and not (channel.among and channel.axes):
                return channel, kind
    return None


def bounds_to_steer_at(model: Model) -> list[Demand]:
    sees_all = all(delay == 0 for delay in model.delays.values()) and model.moves
    return [each for each in model.demands if each.is_conclusion and each.conjunct.sides and sees_all]


class CarefulMoves(Moves):
    """Each call is answered on its own, after every move has been tried on the run as it stands."""

    def __init__(self, world: World, bindings: Bindings, seed: int, inboxes: Sequence[Inbox]) -> None:
        super().__init__(world, bindings, seed, inboxes)
        self.state, self.own_laws, self.laws = State(self.model, bindings), self.laws, []
        self.shows = [world.behind(exchange.gets) for exchange in self.model.exchanges]
        self.limits, self.bounds = self.model.limits_on("move", "run"), bounds_to_steer_at(self.model)
        self.rows: dict[Kind, Table] = {}
        self.lengths: list[int] = []
        self.weights = weights_of(self.model)
        self.cyclic = [kind for kind, own in self.model.definitions.items() if own.cycle]
        self.known: dict[Kind, Table] = {}  # of those, for the move in hand
        self.states: list[Rows] = []  # as each round that has not been taken began

    @np.errstate(all="ignore")
    def begin_round(self) -> None:
        if self.rows and not self.model.length:
            lagging = {
                i.channel.atom: i.table(i.rows[-1:]) for i in self.inboxes if i.channel.atom in self.model.lagging
            }
            solver = self.state.solver(1, self.rows | lagging)
            solver.bindings |= {} if lagging else self.known
            self.state.advance(solver)
        self.states.append(self.state.before)
        (self.deck, self.column), self.known = next(self._plan), {}
        self.move: Values = {kind: each[..., self.column, None] for kind, each in self.deck.values.items()}
        self.shown: set[Kind] = set()

    @np.errstate(all="ignore")
    def reply(self, call: int, sent: Sequence[Inbox]) -> Any:
        model, is_last = self.model, call + 1 == len(self.model.exchanges)
        given = {
            i.channel.atom: i.table([] if i.channel.atom in model.lagging else i.rows[-1:]) for i in sent if i.rows
        }
        if model.length and model.length[0] in given:
            self._set_length(float(given[model.length[0]].values.item()), model.length[1])
        if self.case.careful or self.phase.play in AIMED:
            self._choose(given)
        for law in self.own_laws:
            if (kind := type(law.target)) not in self.move and (is_last or kind in self.shows[call]):
                solver = self.state.solver(1, given | as_rows(self.move))
                self.move[kind] = drawn(law, solver, self.coins, 1, self.case)
        self.shown.update(self.shows[call])
        self.rows = given | as_rows(self.move)
        if is_last:
            self.played.append((Deck(model, self.bindings, self.move, 1), [0]))
        solver = self.state.solver(1, self.rows)
        return handed_over([for_the_code(channel, solver)[0] for channel in model.exchanges[call].gets])

    def _set_length(self, length: float, index: Index) -> None:
        if not (length >= 1 and length % 1 == 0):
            raise TaskMisuse(f"the code asked for {length:g} values of {index}, which must be a whole number from 1 up")
        self.lengths.append(int(length))
        if len(self.lengths) * max(self.lengths) > 16 * MAX_CELLS:
            raise Unbuilt(f"a demand for {sum(self.lengths):,} values, which is more than can be held")
        self.bindings[index.size] = number(length)

    def take(self, rounds: int) -> dict[Kind, Table]:
        """Rounds in which the code asked for fewer values are filled up with the last."""
        if self.model.length and self.lengths:
            index, longest = self.model.length[1], max(self.lengths)
            self.bindings[index.size] = number(longest)
            for deck, _ in self.played:
                for kind, each in deck.by_move.items():
                    ends = [
                        longest - size if own.size == index.size else 0
                        for own, size in zip(self.model.axes(kind), each.shape[1:], strict=True)
                    ]
                    deck.by_move[kind] = np.pad(each, [(0, end) for end in (0, *ends)], "edge") if any(ends) else each
        return super().take(rounds)

    def solved(self, rounds: int) -> Rows:
        states, self.states = self.states[1:rounds], self.states[rounds:]
        kinds = (kind for kind in self.cyclic if states and all(kind in each for each in states))
        return {kind: joined(*(each[kind] for each in (*states, states[-1])), first=1) for kind in kinds}

    def _choose(self, given: Mapping[Kind, Table]) -> None:
        """The move in hand comes first, and is kept unless another is better."""
        if not (open_ := [kind for kind in self.pool.values if kind not in self.shown]):
            return
        fresh = [(self.deck, SPARES), (self.deck, POOL)] * (self.deck is not self.pool)
        for deck, spares in (*fresh[self.phase.play in AIMED :], (self.pool, POOL)):
            order = (self.column + np.arange(spares)) % POOL
            values = self.move | {
                kind: np.concatenate([self.move[kind], deck.values[kind][..., order]], -1) for kind in open_
            }
            solver = self.state.solver(1, {**given, **as_rows(values)})
            legal = np.resize(
                feasible(solver, [each.conjunct for each in self.limits if each.each_round]), 1 + len(order)
            )
            on_course = legal & feasible(solver, [each.running for each in self.limits if not each.each_round])
            if on_course.any():
                break
        if not legal.any():
            raise Unbuilt(next(each.name for each in reversed(self.limits) if each.each_round))
        score = np.zeros(len(legal))
        with suppress(Unbound):
            score = score + np.nan_to_num(self._merit(solver), nan=-1e300)
        best = int(np.where(on_course if on_course.any() else legal, np.maximum(score, -1e300), -np.inf).argmax())
        self.move |= {kind: values[kind][..., best, None] for kind in open_}
        self.known = {kind: outcome_in(solver.bindings[kind], best) for kind in self.cyclic if kind in solver.bindings}

    def _merit(self, solver: Solver) -> Array:
        """How well each outcome serves the phase."""
        play = self.phase.play
        if play == "steer" and self.bounds:
            return _excess(solver, self.bounds[self.phase.row % len(self.bounds)])
        if play in ("sink", "lift") and self.weights:
            before, after = (lag_of_first(solver, each) for each in self.weights)
            return after if play == "sink" else -abs(after - np.maximum(before - LIFT, 0))
        return 0


def _excess(solver: Solver, bound: Demand) -> Array:
    """By how much each outcome would break the bound, at its worst index, if the run ended now."""
    small, large = (wide.narrowed(solver.value(side)) for side in bound.running.sides or ())
    excess = np.array(np.where(bound.running.applies(solver), small - large, np.nan), ndmin=len(solver.indices) + 1)
    return np.fmax.reduce(excess.reshape(-1, excess.shape[-1]), axis=0)
