"""What the auditor knows of a sample."""

from collections.abc import Sequence

MIXTURE = -1  # in place of a player


class Draw:
    """A sample's provenance and use. It holds no examples."""

    __slots__ = ("classifier", "mistakes", "player", "round", "shares", "size", "trained")

    def __init__(self, player: int, size: int, shares: Sequence[float] = ()) -> None:
        self.player, self.size, self.shares = player, size, shares
        self.round = 0  # in which it was used
        self.trained = False
        self.classifier: int | None = None  # of that round
        self.mistakes = 0  # of that classifier

    def training_mistakes(self, rate: float) -> int:
        """Errors differ between players, so that only a mean by size gives err_S."""
        return int((rate * rate if self.player > 0 else rate) * self.size)
