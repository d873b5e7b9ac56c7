"""Deciding claims. The kernel lies under this package, so importing it must not import the search."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pacproof.prover.decide.asking import prove
    from pacproof.prover.decide.decision import Decision

__all__ = ["Decision", "prove"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"{__name__} has no {name!r}")
    from pacproof.prover.decide import asking

    return getattr(asking, name)
