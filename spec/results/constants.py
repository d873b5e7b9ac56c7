"""Constants' extreme values, as a report."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from math import ceil
from pathlib import Path

from pacproof.errors import InputError
from pacproof.prover.loading import load_file
from pacproof.prover.proof import Proof
from pacproof.prover.results.proofs import main_results, proof_report
from pacproof.prover.results.statements import statement_blocks, statement_data
from pacproof.prover.terms import Term
from pacproof.prover.tightening import FARTHEST, Bracket, bearing_on, tighten_all
from pacproof.prover.values import constant_named, constant_values, exact, read_changes
from pacproof.results import Report, Result, Status, Table
from pacproof.settings import unapplied_settings
from pacproof.spec import constants as c
from pacproof.spec.exact_tails import ExactTest, exact_test


def tighten_report(
    name: str | None, file: Path | None, assignments: Sequence[str], eps1: str, chance: str, seconds: float
) -> Report:
    known = Proof(lemmas := load_file(file).lemmas).constants if file else c.CONSTANTS
    if not known:
        raise InputError(f"{file} names no Constant, so there is nothing to tighten")
    chosen = [constant_named(name, known)] if name else list(known.values())
    chances = {c.TEST: exact(chance, "--chance"), c.FASTTEST: Fraction(c.FASTTEST_MISS.value)}
    tails = [exact_test(test, exact(eps1, "ε′"), chances[test]) for test in chances if test.samples in chosen]
    values = constant_values(read_changes(assignments, known), known)
    if not file:
        from pacproof.spec.paper import LEMMAS as lemmas

    proof, unapplied = Proof(lemmas, values, seconds), unapplied_settings(assignments, known)
    proof = (proof if file else bearing_on(proof, chosen)).checked()
    results = main_results(proof)
    if (as_it_is := proof_report(proof, results, unapplied)).status is not Status.HOLDS:
        return replace(as_it_is, command="tighten", headline=f"Nothing can be tightened. {as_it_is.headline}")
    brackets = tighten_all(proof, chosen)
    rows = [_row(each, values[each.constant]) for each in brackets]
    tables = [Table("", ("constant", "value", "proved at", "refuted at", "the step that binds"), rows)]
    tables += [Table("With exact binomial tails", _TAIL_HEADER, list(map(_tail_row, tails)))] * bool(tails)
    items = list(map(_item, brackets))
    bracketed = sum(item.status is Status.HOLDS for item in items)
    # Of one constant the reader wants the statements at its limit; of several, those that they all start from.
    at, when = proof, "proved"
    if len(brackets) == 1:
        at = Proof(results, values | {chosen[0]: brackets[0].proved})
        when = f"proved at {chosen[0]} = {_decimal(brackets[0].proved)}"
    shown = [lemma for lemma in results if not lemma.source]
    cited = [(f"{lemma.name}: taken on trust, from {lemma.source}", lemma) for lemma in proof.lemmas if lemma.source]
    statements = statement_blocks(at, [*((f"{lemma.name}: {when}", lemma) for lemma in shown), *cited])
    if len(brackets) == 1:
        items = [replace(items[0], statement="\n".join(statements))]
    return Report(
        "tighten",
        f"{items[0].name}: {items[0].summary}." if name else f"{bracketed} of {len(items)} constants are bracketed.",
        items,
        tables,
        ["Each constant moves alone. A limit belongs to this proof; the theorem may hold beyond it.", *unapplied],
        {
            "constants": [_data(each, values[each.constant]) for each in brackets],
            "exact_tails": list(map(_tail_data, tails)),
            "lemmas": [{"name": lemma.name} | statement_data(at, lemma) for lemma in shown],
        },
        statements=statements,
    )


def _item(bracket: Bracket) -> Result:
    proved, refuted, binds = _decimal(bracket.proved), _decimal(bracket.refuted), bracket.binds
    if not binds:
        status, summary = Status.NOTED, f"no step fails out to {proved}, a factor of {FARTHEST} from its value"
    elif bracket.refuted is None:
        status, summary = Status.UNDECIDED, f"proved at {proved}; beyond it {binds} is unknown"
    else:
        status, summary = Status.HOLDS, f"proved at {proved} and refuted at {refuted}, by {binds}"
    return Result("tighten", bracket.constant.name, status, summary)


def _row(bracket: Bracket, value: Term) -> list[str]:
    return [bracket.constant.name, *map(_decimal, (value, bracket.proved, bracket.refuted)), bracket.binds]


def _data(bracket: Bracket, value: Term) -> dict[str, object]:
    ends = {"value": value, "proved": bracket.proved, "refuted": bracket.refuted}
    return {
        "name": bracket.constant.name,
        "meaning": bracket.constant.meaning,
        "extreme": "greatest" if bracket.constant.tightens > 0 else "least",
        **{key: _decimal(end) or None for key, end in ends.items()},
        "binds": bracket.binds or None,
    }


def _decimal(value: Term | None) -> str:
    """Exact: a decimal where one will do, and otherwise a fraction."""
    if value is None:
        return ""
    text = f"{Decimal(value.p) / Decimal(value.q):f}"
    return text if Fraction(text) == Fraction(value) else str(value)


_TAIL_HEADER = ("constant", "ε′", "chance", "size by Chernoff", "least safe size", "as a constant", "whole")


def _tail_row(test: ExactTest) -> list[str]:
    sizes = (f"{size:,}" for size in (test.chernoff_size, test.least_size))
    return [
        test.name,
        str(test.eps1),
        str(test.chance),
        *sizes,
        f"{test.least_constant:.3f}",
        str(ceil(test.least_constant)),
    ]


def _tail_data(test: ExactTest) -> dict[str, object]:
    return {key: str(value) if isinstance(value, Fraction) else value for key, value in vars(test).items()}
