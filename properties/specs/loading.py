"""Find a Spec by its file and name, and say where one that is given as an object can be found again."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from pacproof.errors import InputError
from pacproof.library.catalog import page
from pacproof.properties.catalog import LIBRARY, library_name
from pacproof.properties.subject import Subject, from_here, name_of
from pacproof.prover.loading import load_file
from pacproof.prover.proof import Proof
from pacproof.prover.specification import Spec
from pacproof.prover.values import UnknownConstant, by_own_name, constant_values


@dataclass(frozen=True)
class FoundSpec:
    spec: Spec
    locator: str = ""  # PROOF.py:NAME
    by_name: bool = False  # whether it was loaded from there
    proof: Proof | None = None  # if one has been checked already

    def function(self, role: Literal["reference", "adapter"]) -> Subject | None:
        """A child loads it by name, if the spec was."""
        name, own = f"{self.locator or '<spec>'}.{role}", getattr(self.spec, role)
        if self.locator in LIBRARY:
            return own and Subject(name_of(own))
        return own and Subject(name, function=None if self.by_name else own)


def found_spec(given: Any) -> FoundSpec:
    if isinstance(given, FoundSpec):
        return given
    if isinstance(given, Spec):
        names, file = (
            [name for name, value in given.written_in.items() if value is given],
            given.written_in.get("__file__"),
        )
        return FoundSpec(given, f"{from_here(file)}:{names[0]}" if names and file else "")
    if isinstance(given, str) and (known := library_name(given)):
        return FoundSpec(page(known).module.spec, known, by_name=True)
    if not (isinstance(given, str | Path) and (match := re.fullmatch(r"(.*\.py)(?::(.*))?", str(given), re.I))):
        raise InputError(f"{given!r:.80} is no Spec: give one, PROOF.py[:NAME], or the name of a known algorithm")
    file, name = match.groups()
    specs = specs_in(load_file(Path(file)).module)
    if not specs:
        raise InputError(f"{file} has no Spec: add one, as in `spec = Spec(theorem, task=[...], calls=[...])`")
    if name not in specs and (name or len(set(specs.values())) > 1):
        raise InputError(f"{file} has the specs {', '.join(specs)}: choose one, as in {file}:{next(iter(specs))}")
    name = name or next(iter(specs))
    return FoundSpec(specs[name], f"{from_here(file)}:{name}", by_name=True)


def specs_in(module: ModuleType) -> dict[str, Spec]:
    return {name: value for name, value in vars(module).items() if isinstance(value, Spec)}


def own_changes(proof: Proof, changes: Mapping[str, Any], strictly: bool) -> dict[str, Fraction]:
    """Unless `strictly`, the changes are the project's, and those that this proof does not know are for another."""
    own: dict[str, Fraction] = {}
    for name, value in changes.items():
        try:
            own |= by_own_name({name: value}, proof.constants)
        except UnknownConstant:
            if strictly:
                raise
    return own


def at_constants(proof: Proof, changes: Mapping[str, Fraction]) -> Proof:
    return Proof(proof.lemmas, constant_values(changes, proof.constants))
