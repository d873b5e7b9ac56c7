"""Pickle what holds terms. Each quantity is a class made on the spot, which no other process could import."""

import io
import pickle
from typing import Any

from sympy import Basic

from pacproof.prover.building import simplified
from pacproof.prover.terms import Index, Quantity

_DECLARED = ("indices", "known", "latex")


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type):
            if Quantity not in value.__bases__:
                return NotImplemented
            own = {key: each for key, each in vars(value).items() if key in _DECLARED or (key == "is_integer" and each)}
            return type, (value.__name__, (Quantity,), own)
        if isinstance(value, Index):
            return Index, (value.name, value.size)
        if isinstance(value, Quantity) or (isinstance(value, Basic) and value.args):
            return simplified, (type(value), value.args)
        return NotImplemented


def pickled(value: object) -> bytes:
    """For `pickle.loads`. Abbreviations must have been written out."""
    _Pickler(buffer := io.BytesIO()).dump(value)
    return buffer.getvalue()
