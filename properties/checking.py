"""The gate: verify the proofs in some files, then hold each spec's reference implementation to them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pacproof.errors import InputError
from pacproof.outputs import STORE
from pacproof.properties import catalog
from pacproof.properties.audit.auditor import audit, options_from
from pacproof.properties.audit.session import Options
from pacproof.properties.specs.loading import FoundSpec, at_constants, own_changes, specs_in
from pacproof.properties.subject import from_here
from pacproof.prover.loading import load_file
from pacproof.prover.proof import Proof
from pacproof.prover.results.proofs import NOT_A_DISPROOF, main_results, proof_report
from pacproof.results import Report, Result, Status
from pacproof.text import counted

# In a folder, these files are run, but for tests: no other can write a lemma or a spec.
_PROOF = re.compile(rb"(?s)pacproof.*\b(Lemma|Spec)\(")
_SKIPPED_FOLDERS = ("__pycache__", "node_modules", "site-packages", "build")


def check(
    *paths: str | os.PathLike[str],
    seed: int | None = None,
    constants: Mapping[str, Any] | None = None,
    profile: str | None = None,
    tolerance: float | None = None,
    workers: int | None = None,
    verbose: bool = False,
) -> Report:
    """With no path, the paper and its six algorithms. What is None comes from `[tool.pacproof]`, or is the default."""
    options = options_from(seed, constants, None, profile, tolerance)
    if not paths:
        return catalog.check_paper(options, constants is not None, workers, verbose)
    loaded = [(file, load_file(file)) for file in dict.fromkeys(_files(map(Path, paths)))]
    plain = [Proof(each.lemmas) for _, each in loaded]
    unused = [name for name in options.constants if not any(own_changes(proof, {name: 1}, False) for proof in plain)]
    if unused and constants is not None:
        own_changes(max(plain, key=lambda proof: len(proof.constants)), {unused[0]: 1}, True)
    proofs, audits = [], []
    for (file, contents), unchanged in zip(loaded, plain, strict=True):
        changes = own_changes(unchanged, options.constants, False)
        proof = at_constants(unchanged, changes).checked(STORE)
        proofs.append(proof_report(proof, main_results(proof)))
        for spec, name in {spec: name for name, spec in specs_in(contents.module).items()}.items():
            if spec.written_in is vars(contents.module) or not any(
                Path(spec.written_in.get("__file__", "")).resolve() == each.resolve() for each, _ in loaded
            ):
                own = own_changes(Proof([spec.lemma]), changes, False)
                audits.append(
                    _audit(FoundSpec(spec, f"{from_here(file)}:{name}", True, proof), options._replace(constants=own))
                )
    notes = [f"No proof here has a constant {name}, so that setting was not used." for name in unused]
    return _together(proofs, audits, notes, options)


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        found = []
        for folder, inside, names in os.walk(path):
            inside[:] = [each for each in inside if not (each.startswith(".") or each in _SKIPPED_FOLDERS)]
            files = (
                Path(folder, name) for name in names if re.fullmatch(r"(?!test_|conftest|\.).*(?<!_test)\.py", name)
            )
            found += [file for file in files if file.is_file() and _PROOF.search(file.read_bytes())]
        if not found:
            raise InputError(f"no file in {path} writes a Lemma or a Spec, so there is nothing to check")
        yield from sorted(found)


def _audit(found: FoundSpec, options: Options) -> Report:
    name = found.spec.name
    if not (reference := found.function("reference")):
        summary = "it has no reference, so no code was held to it: give its Spec one, or use `pacproof audit --spec`"
        return Report(
            "audit", f"{name} has no reference", [Result(name, f"{name}: reference", Status.UNDECIDED, summary)]
        )
    report = audit(
        reference,
        found,
        seed=options.seed,
        constants=options.constants,
        profile=options.profile,
        tolerance=options.tolerance,
    )
    return replace(report, results=[replace(each, name=f"{name}: {each.name}") for each in report.results])


def _together(proofs: list[Report], audits: list[Report], notes: list[str], options: Options) -> Report:
    lemmas = list(dict.fromkeys(result for each in proofs for result in each.results))
    clauses = [result for each in audits for result in each.results]
    report = Report(
        "check",
        "",
        [*lemmas, *clauses],
        notes=list(
            dict.fromkeys(
                [*(each.headline for each in audits), *(note for each in audits for note in each.notes), *notes]
            )
        ),
        data={
            "profile": options.profile,
            "lemmas": [lemma for each in proofs for lemma in each.data["lemmas"]],
            "specs": [each.data for each in audits],
        },
        exhibits=[
            *(proofs[0].exhibits if len(proofs) == 1 else ()),
            *(shown for each in audits for shown in each.exhibits),
        ],
        seed=options.seed,
        statements=list(dict.fromkeys(statement for each in proofs for statement in each.statements)),
    )
    judged = [each for each in clauses if each.status is not Status.NOTED]
    counts = [f"{sum(each.status is report.status for each in own)} of {len(own)}" for own in (lemmas, judged)]
    code = (
        f"{counts[1]} clauses on {counted(len(audits), 'spec')}" if audits else "there is no Spec, so no code was run"
    )
    failed = [NOT_A_DISPROOF] * any(each.status is Status.FAILS for each in lemmas)
    return replace(
        report,
        headline=f"{report.status.capitalize()}: {counts[0]} lemmas, and {code}.",
        notes=[*report.notes, *failed],
    )
