"""A table's rows as groups, labels and features, with a note of all that was left out or assumed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacproof.errors import InputError
from pacproof.impl.rounds import Floats, Integers
from pacproof.impl.tables.cells import (
    MISSING,
    Categories,
    Digits,
    Spelling,
    as_text,
    categories_of,
    keys_of,
    shown_mark,
)
from pacproof.impl.tables.reading import Sheet, as_cells, listed, read_sheet

# Every round tests each group, and records a few numbers for it.
MAX_GROUPS = 100_000
# Text in a column with this many different numbers, which fill this share of it, is more likely a slip than a category.
MANY_NUMBERS, MOSTLY = 10, 0.9
SYNONYMS = {**dict.fromkeys(["true", "t", "yes", "y"], "1"), **dict.fromkeys(["false", "f", "no", "n"], "0")}
# Beside such groups, NA is North America or Namibia.
PLACE_CODE = r"^([A-Z]{2}|EMEA|APAC|LATAM)$"
DATE = r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?)\b"

Label = str | bool | int | float


class Feature(NamedTuple):
    name: str
    codes: Integers  # for each row, its place in `levels`
    levels: Floats | list[str]  # sorted; NaN or "" stands for the missing cells, and comes first

    @property
    def numeric(self) -> bool:
        return not isinstance(self.levels, list)

    @property
    def missing(self) -> int:
        absent = np.isnan(self.levels[0]) if self.numeric else self.levels[0] == ""
        return int(np.count_nonzero(self.codes == 0)) if absent else 0


@dataclass(frozen=True, eq=False)
class Dataset:
    features: Sequence[Feature]
    groups: Categories
    y: NDArray[np.uint8]
    labels: tuple[Label, Label]  # what 0 and 1 stand for
    spelling: Spelling
    left_out: int  # rows with no group or no label
    notes: Sequence[str]


def read_dataset(
    data: Any,
    group: Any,
    label: Any,
    *,
    features: Sequence[str] = (),
    ignore: Sequence[str] = (),
    categorical: Sequence[str] = (),
    positive: Label | None = None,
    missing: Sequence[str] = (),
    not_missing: Sequence[str] = (),
    decimal: str | None = None,
    encoding: str = "utf-8",
) -> Dataset:
    """`group` and `label` each name a column of `data`, or hold a value for each of its rows."""
    spelling = Spelling(_several(missing), _several(not_missing), decimal)
    group, label = (str(each) if isinstance(each, int) else each for each in (group, label))  # pandas numbers columns
    sheet = read_sheet(data, [each for each in (group, label) if isinstance(each, str)], encoding)
    group_cells, label_cells = _cells(sheet, group, "group"), _cells(sheet, label, "label")
    taken = [sheet.name_of(each) for each in (group, label) if isinstance(each, str)]
    if len(set(taken)) < len(taken):
        raise InputError(f"{taken[0]!r} is both the group and the label: name two different columns")
    names = _feature_names(sheet, taken, _several(features), _several(ignore))

    notes = [f"Left out: {_count(sheet.unnamed, 'column')} with no name."] if sheet.unnamed else []
    group_text, label_text = as_text(group_cells), as_text(label_cells)
    group_keys, label_keys = _group_keys(group_text, spelling), _label_keys(label_text, spelling)
    unnamed_groups = sorted(set(group_text.filter((group_keys == "") & (group_text != ""))))
    repeated_header = ((group_text == group_cells.name) & (label_text == label_cells.name)).to_numpy()
    keep = np.ones(len(sheet.places), bool)
    for gone, why in (
        (repeated_header, "the header again"),
        ((label_keys == "").to_numpy(), "no label"),
        ((group_keys == "").to_numpy(), "no group"),
    ):
        if len(rows := np.flatnonzero(gone & keep)):
            notes.append(f"Left out: {_count(len(rows), 'row')} with {why}, first in {sheet.place(rows[0])}.")
            keep &= ~gone
    if unnamed_groups:
        notes.append(f"{listed(unnamed_groups)} is read as no group. If it is one, say so with --not-missing VALUE.")
    if not keep.any():
        raise InputError(f"no row has both a group in {group_cells.name!r} and a label in {label_cells.name!r}")
    playing = group_keys.is_in(["", *group_keys.filter(keep).unique()]).to_numpy()
    if lost := sorted(set(group_text.filter(~playing & ~repeated_header))):
        notes.append(f"No player stands for {listed(lost)}, where every label is missing.")

    sheet = sheet.only(keep)
    groups = categories_of(group_text.filter(keep), group_keys.filter(keep))
    if len(groups.names) > MAX_GROUPS:
        raise InputError(
            f"{group_cells.name!r} has {len(groups.names):,} groups, above the limit of {MAX_GROUPS:,}: merge some"
        )
    y, labels = _labels(sheet, label_cells.filter(keep), label_keys.filter(keep), positive)
    forced = {sheet.name_of(name) for name in _several(categorical)}
    digits = {name: Digits(sheet.columns[name], spelling) for name in names if name not in forced}
    spelling = replace(spelling, decimal=spelling.decimal or shown_mark(digits.values()))
    columns = [_feature(sheet, name, digits.get(name), spelling, notes) for name in names]
    return Dataset(columns, groups, y, labels, spelling, int((~keep).sum()), [*notes, *_remarks(columns, groups)])


def _several(names: Sequence[str]) -> tuple[str, ...]:
    return (str(names),) if isinstance(names, str | int | float) else tuple(map(str, names))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _cells(sheet: Sheet, given: Any, role: str) -> pl.Series:
    if isinstance(given, str):
        return sheet.columns[sheet.name_of(given)]
    cells = as_cells(given, f"the {role}")
    if len(cells) != len(sheet.places):
        raise InputError(f"there are {len(sheet.places):,} rows but {len(cells):,} {role}s: give one for each row")
    return cells.alias(role)


def _feature_names(sheet: Sheet, taken: Sequence[str], features: Sequence[str], ignore: Sequence[str]) -> list[str]:
    chosen = {sheet.name_of(name) for name in features}
    if barred := chosen.intersection(taken):
        raise InputError(f"the group and the label are not features: take {listed(sorted(barred))} out of the features")
    wanted = (chosen or set(sheet.columns)) - {*taken, *map(sheet.name_of, ignore)}
    if not wanted:
        raise InputError("no column is left to learn from: the table needs one beside the group and the label")
    return sorted(wanted, key=lambda name: (name.casefold(), name))  # so that the order of columns breaks no tie


def _group_keys(text: pl.Series, spelling: Spelling) -> pl.Series:
    keys = keys_of(text, spelling)
    if "NA" not in spelling.missing and text.filter(keys != "").str.contains(PLACE_CODE).any():
        return keys.set(text == "NA", "NA")
    return keys


def _label_keys(text: pl.Series, spelling: Spelling) -> pl.Series:
    """Spellings are merged, the safest first, until two values are left. If more stay, none is merged on a guess."""
    keys = keys_of(text, spelling)
    folded = keys.str.to_lowercase()
    without_blanks = folded.set(spelling.absent(text, among_numbers=True), "")
    meant = folded.str.contains("^[a-z]+$") | ("+" in folded)  # "none" may be a label, and so may "-" beside "+"
    dashes = folded.set(spelling.absent(text, among_numbers=True) & ~meant, "")
    numbers = Digits(text, spelling)
    by_value = pl.Series(numbers.readings[numbers.marks[0]]).fill_nan(None).cast(pl.String) if numbers.marks else keys
    for merged in keys, folded, dashes, by_value.fill_null(""), dashes.replace(SYNONYMS):
        if merged.filter(merged != "").n_unique() == 2:
            return merged
    return without_blanks if numbers.marks and numbers.present.any() else folded


def _labels(
    sheet: Sheet, cells: pl.Series, keys: pl.Series, positive: Label | None
) -> tuple[NDArray[np.uint8], tuple[Label, Label]]:
    codes, names = categories_of(as_text(cells), keys)
    counts = np.bincount(codes)
    commonest = np.argsort(-counts, kind="stable").tolist()
    found = f"the label {cells.name!r} has {_count(len(names), 'value')}, {listed(names[j] for j in commonest)}"
    if len(names) == 1:
        raise InputError(f"{found}, so there is nothing to learn: it needs two")
    typed = cells.dtype.is_integer() or cells.dtype.is_float() or cells.dtype == pl.Boolean

    def value(code: int) -> Label:
        label: Label = cells[int(np.argmax(codes == code))] if typed else names[code]
        return label

    if positive is None:
        if len(names) > 2:
            raise InputError(
                f"{found}, and must have two ({listed([names[commonest[-1]]])} is first in "
                f"{sheet.place(int(np.argmax(codes == commonest[-1])))}): learn one against the rest with "
                "--positive VALUE, or name a value that stands for no label with --missing VALUE"
            )
        return codes.astype(np.uint8), (value(0), value(1))
    spelled = keys_of(as_text(pl.Series([str(positive), *names])), Spelling(not_missing=MISSING))
    for each in spelled, spelled.str.to_lowercase():
        if each[0] in each[1:]:
            one = each[1:].to_list().index(each[0])
            labels = (value(1 - one), value(one)) if len(names) == 2 else (f"not {names[one]}", names[one])
            return (codes == one).astype(np.uint8), labels
    raise InputError(f"{found}, and {positive!r} is not one of them: correct --positive")


def _feature(sheet: Sheet, name: str, digits: Digits | None, spelling: Spelling, notes: list[str]) -> Feature:
    if digits and digits.present.any():
        strays, read = digits.strays(), np.fmax(*digits.readings.values())
        share = 1 - len(strays) / digits.present.sum()
        if not len(strays) or (share >= MOSTLY and len(np.unique(read[~np.isnan(read)])) >= MANY_NUMBERS):
            remedy = "use --missing VALUE if it stands for no value, or --categorical COLUMN if the numbers are names"
            levels, codes = np.unique(digits.numbers(sheet, spelling.decimal, remedy), return_inverse=True)
            shift = int(np.isnan(levels[-1]))  # NumPy sorts NaN last
            return Feature(name, (codes + shift) % len(levels), np.roll(levels, shift))
        if share >= 1 / 2:
            stray = listed([digits.cells[int(strays[0])]])
            notes.append(f"{name!r} is read as categories, since {stray} in {sheet.place(strays[0])} is no number.")
    text = as_text(sheet.columns[name])
    keys = keys_of(text, spelling)
    if (dates := text.filter(keys != "").str.contains(DATE)).all() and len(dates):
        notes.append(f"{name!r} holds dates, which are categories here. For thresholds, turn them into numbers.")
    return Feature(name, *categories_of(text, keys))


def _remarks(features: Sequence[Feature], groups: Categories) -> list[str]:
    """What is used as it stands, but may surprise."""
    rows, k, notes = len(groups.codes), len(groups.names), []
    if gaps := {feature.name: feature.missing for feature in features if feature.missing}:
        where = ", ".join(f"{count:,} in {name!r}" for name, count in list(gaps.items())[:6])
        notes.append(
            f"{_count(sum(gaps.values()), 'missing cell')} ({where}{', ...' if len(gaps) > 6 else ''}): the rows are "
            "kept, and a missing cell counts as below every number, or as a category of its own."
        )
    constant = [each.name for each in features if len(each.levels) == 1]
    unique = [each.name for each in features if not each.numeric and len(each.levels) == rows > 2]
    leaking = [
        each.name
        for each in features
        if len(each.levels) == k > 1 and len(np.unique(each.codes * k + groups.codes)) == k
    ]
    for names, remark in (
        (constant, "The same in every row, so of no use: {}."),
        (unique, "Different in every row, so a stump can only memorise one row: {}. Use --ignore to leave it out."),
        (
            leaking,
            "The group under another name, so a stump can tell the groups apart: {}. Use --ignore to leave it out.",
        ),
    ):
        if names:
            notes.append(remark.format(listed(names)))
    return notes
