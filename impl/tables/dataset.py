"""A table's rows as groups, labels and features, with a note of all that was left out or assumed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pacproof.errors import InputError
from pacproof.impl.rounds import Floats, Integers
from pacproof.impl.tables.cells import CODE_LENGTH, Categories, Column, Spelling
from pacproof.impl.tables.delimited import Layout
from pacproof.impl.tables.numbers import Digits, Mark, decimal_mark, plain_numbers, refuse_amounts
from pacproof.impl.tables.reading import as_cells, read_sheet
from pacproof.impl.tables.sheet import Sheet, listed
from pacproof.parallel import available_cores
from pacproof.text import counted

# Every round tests each group, and records a few numbers for it.
MAX_GROUPS = 100_000
TRUTH_VALUES = {"1": "1", "true": "1", "yes": "1", "0": "0", "false": "0", "no": "0"}
MAY_BE_NUMBER = r"^\P{L}*\d\P{L}*([eE]\P{L}+)?$"
DATE = r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|\d\d?[- ]\p{L}{3,9}[- ]\d{2,4})\b"

Label = str | bool | int | float
Item = TypeVar("Item")
Done = TypeVar("Done")


class Feature(NamedTuple):
    name: str
    codes: Integers  # for each row, its place in `levels`
    levels: Floats | list[str]  # sorted; NaN or "" stands for the missing cells, and comes first
    mark: Mark | None = None  # the decimal mark, if the column or the user gave one
    notes: Sequence[str] = ()
    verbatim: bool = False  # as in a Column
    unit: str = ""  # as in Numbers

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
    widths: list[int] | None  # with no header, how many cells a new row may have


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
    separator: str | None = None,
    skip: int = 0,
    no_header: bool = False,
) -> Dataset:
    """`group` and `label` each name a column of `data`, or hold a value for each of its rows."""
    mark = decimal_mark(decimal)
    spelling, layout = Spelling(_several(missing), _several(not_missing)), Layout(encoding, separator, skip, no_header)
    group, label = (str(each) if isinstance(each, int) else each for each in (group, label))  # pandas numbers columns
    named = [each for each in (group, label) if isinstance(each, str)]
    sheet = read_sheet(data, named, layout)
    group_column, label_column = _in_threads(Column.of, [_cells(sheet, group, "group"), _cells(sheet, label, "label")])
    taken = [name for each in named for name in sheet.names_of(each)]
    if len(set(taken)) < len(taken):
        raise InputError(f"{taken[0]!r} is both the group and the label: name two different columns")
    names = _feature_names(sheet, taken, _several(features), _several(ignore))

    keep, notes = _usable_rows(sheet, group_column, label_column, spelling)
    if not keep.all():
        sheet = sheet.only(keep)
        group_column, label_column = (Column.of(each.cells.filter(keep)) for each in (group_column, label_column))
    forced = {name for each in _several(categorical) for name in sheet.names_of(each)}
    group_column = _as_names(sheet, group_column, forced=group_column.cells.name in forced)
    groups = group_column.categories(spelling.keys(group_column))
    if len(groups.names) > MAX_GROUPS:
        name = group_column.cells.name
        raise InputError(f"{name!r} has {len(groups.names):,} groups, above the limit of {MAX_GROUPS:,}: merge some")
    y, labels = _labels(sheet, label_column, _label_keys(label_column, spelling), positive)
    if positive is not None and labels[0] == f"not {labels[1]}":
        rest = label_column.text.gather(np.unique(label_column.rows[y == 0])).sort()
        notes.append(f"Counted as {labels[0]!r}: {listed(rest)}.")

    def feature(name: str) -> Feature:
        return _feature(sheet, name, spelling, mark, categorical=not forced.isdisjoint(sheet.names_of(name)))

    columns = _in_threads(feature, names)
    notes += [
        *_case_notes(group_column),
        *(note for each in columns for note in each.notes),
        *_remarks(columns, groups),
    ]
    width = len(sheet.columns)
    widths = [width, width - (label_column.cells.name == f"column_{width}")] if no_header else None
    return Dataset(columns, groups, y, labels, spelling, int((~keep).sum()), [*sheet.notes, *notes], widths)


def _in_threads(job: Callable[[Item], Done], items: Sequence[Item]) -> list[Done]:
    with ThreadPoolExecutor(available_cores()) as pool:  # polars and NumPy work outside Python's lock
        return list(pool.map(job, items))


def _several(names: Sequence[str]) -> tuple[str, ...]:
    return (str(names),) if isinstance(names, str | int | float) else tuple(map(str, names))


def _cells(sheet: Sheet, given: Any, role: str) -> pl.Series:
    cells = sheet.cells(given) if isinstance(given, str) else as_cells(given, f"the {role}").alias(role)
    if len(cells) != len(sheet.places):
        raise InputError(f"there are {len(sheet.places):,} rows but {len(cells):,} {role}s: give one for each row")
    return cells


def _feature_names(sheet: Sheet, taken: Sequence[str], features: Sequence[str], ignore: Sequence[str]) -> list[str]:
    chosen, ignored = ({name for each in names for name in sheet.names_of(each)} for names in (features, ignore))
    if barred := chosen.intersection(taken):
        raise InputError(f"the group and the label are not features: take {listed(sorted(barred))} out of the features")
    wanted = (chosen or set(sheet.columns)) - {*taken, *ignored}
    for name, copies in sheet.repeated.items():
        if wanted.issuperset(copies) and sheet.agree(copies):
            wanted = wanted.difference(copies) | {name}
    if not wanted:
        raise InputError("no column is left to learn from: the table needs one beside the group and the label")
    return sorted(wanted, key=lambda name: (name.casefold(), name))  # so that the order of columns breaks no tie


def _usable_rows(sheet: Sheet, group: Column, label: Column, spelling: Spelling) -> tuple[NDArray[np.bool_], list[str]]:
    """Those with a label and a group, and a count of the others."""
    keys = spelling.keys(group)
    _refuse_unsure_na(sheet, label, spelling, beside_gaps=False)
    labelled, grouped = (_label_keys(label, spelling) != "").to_numpy()[label.rows], (keys != "").to_numpy()[group.rows]
    unsure = group.where((keys == "") & (group.plain.str.to_lowercase() == "na"))
    if len(unsure := unsure[labelled[unsure]]) and "na" not in map(str.lower, spelling.missing):
        raise InputError(
            f"the group in {sheet.place(unsure[0])} is 'NA', which may be a name, as for North America, or mean that "
            "there is none: keep such rows with --not-missing NA, or leave them out with --missing NA"
        )
    keep = labelled & grouped
    if not keep.any():
        raise InputError(f"no row has both a group in {group.cells.name!r} and a label in {label.cells.name!r}")
    notes = [
        f"Left out: {counted(len(rows), 'row')} with no {role}, first in {sheet.place(rows[0])}."
        for gone, role in ((~labelled, "label"), (labelled & ~grouped, "group"))
        if len(rows := np.flatnonzero(gone))
    ]
    if notes and (unnamed := set(group.text.filter(keys == "")) - {""}):
        notes.append(f"{listed(sorted(unnamed))} is read as no group. If it is one, say so with --not-missing VALUE.")
    if notes and (lost := set(group.text.filter(~keys.is_in(["", *keys.gather(np.unique(group.rows[keep]))])))):
        notes.append(f"No player stands for {listed(sorted(lost))}, where every label is missing.")
    return keep, notes


def _label_keys(column: Column, spelling: Spelling) -> pl.Series:
    """Two values stand as they are. Among more, letter case does not count, nor does the spelling of a truth value."""
    keys = spelling.keys(column)
    if len(set(keys) - {""}) <= 2:
        return keys
    keys = keys.str.to_lowercase()
    numbers = keys.set(spelling.absent(column, among_numbers=True), "")
    if (
        len(present := numbers.filter(numbers != "").unique()) > 1
        and not present.cast(pl.Float64, strict=False).has_nulls()
    ):
        return numbers
    return keys.replace(TRUTH_VALUES) if set(keys) <= {"", *TRUTH_VALUES} else keys


def _labels(
    sheet: Sheet, column: Column, keys: pl.Series, positive: Label | None
) -> tuple[NDArray[np.uint8], tuple[Label, Label]]:
    cells, (codes, names) = column.cells, column.categories(keys)
    counts = np.bincount(codes)
    commonest = np.argsort(-counts, kind="stable").tolist()
    found = f"the label {cells.name!r} has {counted(len(names), 'value')}, {listed(names[j] for j in commonest)}"
    if len(names) == 1:
        remedy = "If the other is spelled like a missing cell, keep it with --not-missing VALUE"
        raise InputError(f"{found}, so there is nothing to learn: it needs two. {remedy}")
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
    asked = Column.of(pl.Series([str(positive)])).keys[0]
    for matches in column.keys == asked, column.keys.str.to_lowercase() == asked.lower():
        if len(rows := column.where(matches)):
            one = int(codes[rows[0]])
            labels = (value(1 - one), value(one)) if len(names) == 2 else (f"not {names[one]}", names[one])
            return (codes == one).astype(np.uint8), labels
    raise InputError(f"{found}, and {positive!r} is not one of them: correct --positive")


def _feature(sheet: Sheet, name: str, spelling: Spelling, mark: Mark | None, *, categorical: bool) -> Feature:
    cells = sheet.cells(name)
    if not categorical and (numbers := plain_numbers(cells, spelling)):
        return _numeric(name, numbers.values, numbers.mark or mark)
    column, notes = Column.of(cells), []
    keys = spelling.keys(column)
    present = column.plain.filter(keys != "")
    if len(present) and present.str.contains(DATE).all():
        notes.append(f"{name!r} holds dates, which are categories here. For thresholds, turn them into numbers.")
    elif not categorical and present.str.contains(MAY_BE_NUMBER).any():
        digits = Digits(sheet, column, spelling)
        if not digits.are_categories:
            return _numeric(name, *digits.numbers(mark))
        if (digits.present & ~digits.words).any():
            notes.append(f"Read as categories, since {digits.first(digits.words)}, which is no number.")
    elif not categorical:
        refuse_amounts(sheet, column, keys != "")
    column = _as_names(sheet, column, forced=categorical)
    _refuse_unsure_na(sheet, column, spelling, beside_gaps=True)
    categories = column.categories(spelling.keys(column) if column.verbatim else keys)
    return Feature(name, *categories, notes=[*notes, *_case_notes(column)], verbatim=column.verbatim)


def _as_names(sheet: Sheet, column: Column, *, forced: bool) -> Column:
    if not (rows := column.respelled()):
        return column
    if forced:
        return replace(column, verbatim=True)
    first, second = (f"{column.cells[row]!r:.60} in {sheet.place(row)}" for row in rows)
    raise InputError(
        f"column {column.cells.name!r} has {first} and {second}, which may be one value or two: spell them alike, "
        "or keep them apart with --categorical COLUMN"
    )


def _refuse_unsure_na(sheet: Sheet, column: Column, spelling: Spelling, *, beside_gaps: bool) -> None:
    """Among codes such as EU it may well be one. Beside other missing cells it would be merged with them."""
    absent = spelling.absent(column)
    unsure = absent & (column.plain.str.to_lowercase() == "na")
    if not unsure.any() or "na" in map(str.lower, spelling.missing):
        return
    others = column.plain.filter(~absent)
    if (beside_gaps and (absent & ~unsure).any()) or (len(others) and others.str.contains("^[A-Z]{2}$").all()):
        raise InputError(
            f"column {column.cells.name!r} has 'NA' in {sheet.place(column.where(unsure)[0])}, which may be a missing "
            "cell or a name, as for North America: say which with --missing NA or --not-missing NA"
        )


def _numeric(name: str, values: Floats, mark: Mark | None, unit: str = "") -> Feature:
    gaps = np.isnan(values)
    if not gaps.any():
        levels, codes = np.unique(values, return_inverse=True)
        return Feature(name, codes, levels, mark, unit=unit)
    levels, places = np.unique(values[~gaps], return_inverse=True)  # NumPy sorts slowly among NaNs
    codes = np.zeros(len(gaps), np.int64)
    codes[~gaps] = places + 1
    return Feature(name, codes, np.append(np.nan, levels), mark, unit=unit)


def _case_notes(column: Column) -> list[str]:
    keys = column.keys.filter(column.keys.str.len_chars() <= CODE_LENGTH).unique().sort()
    alike = keys.filter(keys.str.to_lowercase().is_duplicated())
    note = f"In {column.cells.name!r}, {listed(alike)} are different values, since codes this short keep their case."
    spelled = f"In {column.cells.name!r}, numbers that are spelled differently, as 1 and 1.0 are, are different values."
    return [note] * bool(len(alike)) + [spelled] * column.verbatim


def _remarks(features: Sequence[Feature], groups: Categories) -> list[str]:
    """What is used as it stands, but may surprise."""
    rows, k, notes = len(groups.codes), len(groups.names), []
    if gaps := {feature.name: feature.missing for feature in features if feature.missing}:
        where = ", ".join(f"{count:,} in {name!r}" for name, count in list(gaps.items())[:6])
        notes.append(
            f"{counted(sum(gaps.values()), 'missing cell')} ({where}{', ...' if len(gaps) > 6 else ''}): the rows are "
            "kept, and a missing cell counts as below every number, or as a category of its own."
        )
    constant = [each.name for each in features if len(each.levels) == 1]
    unique = [each.name for each in features if not each.numeric and len(each.levels) == rows > 2]
    leaking = [
        each.name
        for each in features
        if len(each.levels) == k > 1 and len(pl.Series(each.codes * k + groups.codes).unique()) == k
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
