"""Decisions on claims, as a report."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pacproof.errors import InputError
from pacproof.outputs import Output
from pacproof.prover.best_constant import BestConstant
from pacproof.prover.claims.files import Entry
from pacproof.prover.decide.batch import Decided, decide_all
from pacproof.prover.decide.kernel.clock import checked_seconds
from pacproof.prover.verdict import Verdict
from pacproof.results import Report, Result, Status

STATUSES = {Verdict.PROVED: Status.HOLDS, Verdict.REFUTED: Status.FAILS, Verdict.UNKNOWN: Status.UNDECIDED}


def claims_report(entries: Sequence[Entry], seconds: float, explain: bool, smt: Output | None) -> Report:
    """A claim that cannot be read does not cost the others their verdicts."""
    results = decide_all(entries, checked_seconds(seconds), steps=explain, obligations=smt is not None)
    pairs = list(zip(entries, results, strict=True))
    errors = [f"{entry.place}{entry.place and ': '}{result.reason}" for entry, result in pairs if result.unreadable]
    if len(errors) == len(entries):
        raise InputError(errors[0])
    if smt:
        write_obligations(smt, (script for result in results for script in result.obligations))
    counts = Counter(result.verdict for result in results)
    tally = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in Verdict if counts[verdict])
    headline = (
        f"{len(results):,} claims: {tally}" if len(results) > 1 else f"{results[0].verdict}: {results[0].read_as}"
    )
    data: dict[str, object] = {"results": [_document(entry, result) for entry, result in pairs]}
    notes = [  # a convention or a second reading, which even the shortest report must show
        f"{entry.id}: " * bool(entry.place) + result.reason
        for entry, result in pairs
        if result.verdict is Verdict.PROVED and result.reason
    ]
    items = [_item(*pair, len(pairs) > 1) for pair in pairs]
    return Report("prove", headline, items, notes=notes, data=data, errors=errors)


def best_constant_report(found: BestConstant) -> Report:
    name, extreme, beyond = found.name, *(("greatest", "above") if found.greatest else ("least", "below"))
    at = ", ".join(f"{variable} = {value}" for variable, value in found.witness.items())
    ends = f"proved at {name} = {found.proved} and refuted at {found.refuted}"
    lines = [f"at {name} = {found.refuted} it is false at {at}"] * bool(at)
    if found.exact:
        status, summary = Status.HOLDS, f"the {extreme} {name} is exactly {found.proved}"
        lines.insert(0, f"it is proved there, and proved to fail at every value {beyond}")
    elif found.refuted:
        status = Status.HOLDS if found.narrow and found.none_beyond else Status.UNDECIDED
        summary = ends if found.narrow else f"{ends}; between them it is unknown"
        if not found.none_beyond:
            summary += f"; this bracket is only local, and the claim may hold again {beyond} it"
        shown = "it is proved to fail" if found.none_beyond else "it was not shown to fail"
        lines.append(f"{shown} at every value {beyond} {found.refuted}")
    elif found.proved:
        status, summary = Status.UNDECIDED, f"proved at {name} = {found.proved}, and refuted at no value {beyond} that"
    else:
        status, summary = Status.UNDECIDED, f"no value of {name} was found at which the claim is proved"
    result = Result("tighten", name, status, summary, "\n".join(lines), found.read_as)
    document = {
        "name": name,
        "extreme": extreme,
        "proved": found.proved or None,
        "refuted": found.refuted or None,
        "witness": dict(found.witness),
        "exact": found.exact,
        "none_beyond": found.none_beyond,
        "read_as": found.read_as,
    }
    notes = [found.reason] * bool(found.reason)
    return Report("tighten", f"{summary}: {found.read_as}", [result], notes=notes, data={"constants": [document]})


def write_obligations(file: Output, scripts: Iterable[str]) -> None:
    header = "; pacproof obligations, version 1: each is unsat\n"
    file.write((header + "(reset)\n".join(dict.fromkeys(scripts))).encode())


def _item(entry: Entry, result: Decided, among_others: bool) -> Result:
    at = ", ".join(f"{name} = {value}" for name, value in result.witness.items())
    refuted = f"false at {at}" if at else "false"
    summary = {Verdict.PROVED: "proved", Verdict.REFUTED: refuted, Verdict.UNKNOWN: "unknown"}[result.verdict]
    lines = [result.reason * (result.verdict is not Verdict.PROVED), *result.steps]
    summary += f": {result.read_as}" if among_others and result.read_as else ""
    return Result(
        "claims",
        str(entry.id) if entry.place else "claim",
        STATUSES[result.verdict],
        summary,
        "\n".join(filter(None, lines)),
        "" if among_others else result.read_as,
    )


def _document(entry: Entry, result: Decided) -> dict[str, object]:
    document = {"id": entry.id, "verdict": result.verdict, "witness": result.witness, "reason": result.reason}
    document["read_as"] = result.read_as
    return {**document, "seconds": round(result.seconds, 4), **({"steps": result.steps} if result.steps else {})}
