"""What the search found in earlier runs. It spares the search, and never the kernel: no stored verdict is believed."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from pacproof.errors import InputError
from pacproof.inputs import Format, read
from pacproof.outputs import PROOFS, Output
from pacproof.prover import trusted
from pacproof.prover.claims.terms import Statement
from pacproof.prover.decide.decision import Decision
from pacproof.prover.decide.kernel.goal import Proof
from pacproof.prover.decide.kernel.poly import Atom, Intractable, Poly
from pacproof.prover.decide.search.records import Reader, Unfit, data_of, record_of, replayed
from pacproof.prover.verdict import Verdict

FORMAT = Format("pacproof-proofs", 1, "a store of proofs", 2**26)
# The latest are kept, up to this size. The paper's take a hundredth of it.
KEPT_BYTES = FORMAT.max_bytes // 4
# All that data of the wrong shape can raise.
_DAMAGE = (Unfit, Intractable, ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


class _File(msgspec.Struct):
    format: str
    version: int
    found: dict[str, msgspec.Raw]


class Store:
    """A file that cannot be read or written costs time, and nothing else."""

    def __init__(self, path: Path) -> None:
        self._path, self._new = path, dict[str, bytes]()
        self._found: dict[str, msgspec.Raw] = {}
        with suppress(InputError):
            self._found = read(path, _File, FORMAT).found

    @property
    def is_empty(self) -> bool:
        return not self._found

    def proposal(self, facts: Sequence[Statement], claim: Statement, quick: bool) -> Proof | Mapping[Atom, Poly] | None:
        """A proof or a point, which is yet to be checked."""
        if (entry := self._found.get(_key(facts, claim, quick))) is None:
            return None
        with suppress(*_DAMAGE, msgspec.DecodeError):
            (form, data), goal = msgspec.json.decode(entry), trusted.goal_of(facts, claim)
            if form == "witness":
                return dict(Reader(goal).value(data, Mapping[Atom, Poly]))
            return replayed(data, goal if form == "as given" else trusted.simplified(goal))
        return None

    def keep(self, facts: Sequence[Statement], claim: Statement, quick: bool, decision: Decision) -> None:
        with suppress(Unfit, RecursionError):
            if proof := decision.proof:
                form = "as given" if proof.step.goal == trusted.goal_of(facts, claim) else "simplified"
                self._new[_key(facts, claim, quick)] = msgspec.json.encode([form, record_of(proof)])
            elif decision.verdict is Verdict.REFUTED:
                self._new[_key(facts, claim, quick)] = msgspec.json.encode(["witness", data_of(decision.point)])

    def take_new(self) -> dict[str, bytes]:
        """What a worker must send back."""
        new, self._new = self._new, {}
        return new

    def save(self, entries: Mapping[str, bytes]) -> None:
        new = {key: msgspec.Raw(entry) for key, entry in entries.items() if bytes(self._found.get(key, b"")) != entry}
        kept, size = {}, 0
        for key, entry in (*new.items(), *self._found.items()) if new else ():
            if key not in kept and (size := size + len(key) + len(entry)) <= KEPT_BYTES:
                kept[key] = entry
        if kept:
            with suppress(InputError):
                Output(self._path, PROOFS).write(msgspec.json.encode(_File(FORMAT.name, FORMAT.version, kept)))


def _key(facts: Sequence[Statement], claim: Statement, quick: bool) -> str:
    return hashlib.sha256(msgspec.json.encode([facts, claim, quick], enc_hook=data_of)).hexdigest()[:32]
