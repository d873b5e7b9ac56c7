"""A Coq proof under construction: named facts, of which only those that turn out to be needed are printed."""

import re
from collections.abc import Iterable
from textwrap import indent

from pacproof.prover.coq.syntax import Node, show

_NAME = re.compile(r"\bH_(\d+)\b")


def lra(proofs: Iterable[str]) -> str:
    """The tactic for linear arithmetic, on these facts alone."""
    return "".join(["generalize ", " ".join([*dict.fromkeys(proofs)] or ["I"]), "; clear; lra"])


class Script:
    """A proof is a Coq term, as text. It may mention any earlier fact by name."""

    def __init__(self) -> None:
        self._lines: list[str] = []  # of each fact; a hypothesis has none
        self._uses: list[set[int]] = []

    @property
    def position(self) -> int:
        return len(self._lines)

    def hypothesis(self) -> str:
        return self._add("")

    def have(self, statement: Node | str, tactic: str) -> str:
        shown = statement if isinstance(statement, str) else show(statement, 99)
        proof = f".\n{{ {indent(tactic, '  ').lstrip()}. }}" if "\n" in tactic else f" by ({tactic})."
        return self._add(f"assert (H_{self.position} : {shown}){proof}")

    def _add(self, line: str) -> str:
        self._uses.append({number for number in map(int, _NAME.findall(line)) if number < self.position})
        self._lines.append(line)
        return f"H_{self.position - 1}"

    def needed(self, tactic: str, start: int) -> set[int]:
        """The facts since `start` on which a tactic rests."""
        found: set[int] = set()
        pending = list(map(int, _NAME.findall(tactic)))
        while pending:
            if (number := pending.pop()) >= start and number not in found:
                found.add(number)
                pending += self._uses[number]
        return found

    def block(self, start: int, opening: str, closing: str) -> str:
        """A proof of several sentences, which owns the facts since `start`: nothing after it may use them."""
        lines = [self._lines[number] for number in sorted(self.needed(closing, start))]
        self._lines[start:] = [""] * (self.position - start)
        return "\n".join(filter(None, [opening and f"{opening}.", *lines, closing]))
