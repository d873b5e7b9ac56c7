"""A file as people save it gives what the clean one gives, or a message that names the cause."""

import datetime
import gzip
import re
import subprocess
import sys
from contextlib import suppress
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacproof.errors import InputError
from pacproof.impl.tables import delimited, numbers, reading, sheet
from pacproof.impl.tables.dataset import read_dataset
from pacproof.impl.tables.table import Table

CLEAN = "site,mass,colour,sick\nOslo,1250.5,red,yes\nOslo,,blue,no\nZürich,-3.25,red,no\nZürich,980,,yes\n"


@pytest.fixture
def read(tmp_path):
    def from_content(content, **options):
        path = tmp_path / "rows [1]*.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_dataset(path, "site", "sick", **options)

    return from_content


def meaning(dataset):
    features = [[str(each.levels[code]).lower() for code in each.codes] for each in dataset.features]
    return features, [dataset.groups.names[code].lower() for code in dataset.groups.codes], dataset.y.tolist()


EXPECTED = (
    [["red", "blue", "red", ""], ["1250.5", "nan", "-3.25", "980.0"]],
    ["oslo", "oslo", "zürich", "zürich"],
    [1, 0, 0, 1],
)
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SAME = {
    "clean": CLEAN,
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR alone, no last line break": CLEAN.strip().replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": SEMICOLONS,
    "points between thousands": SEMICOLONS.replace("1250", "1.250"),
    "commas between thousands": CLEAN.replace("1250.5", '"$1,250.50"').replace("-3.25", "(3.25)"),
    "other minus signs": CLEAN.replace("-3.25", "−3.25").replace("1250", "1\u202f250"),
    "a minus behind": CLEAN.replace("-3.25", "3.25-"),
    "titles": 'sep=,\nA "survey, by site\n\n# sick, or not\n' + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "a footnote and a total": CLEAN + "Total,2227.25,,\nSource: a survey\n",
    "export details": "Exported,4 January,by me\nRows,4\nBy site and sick\n" + CLEAN,
    "all in quotes": "".join(",".join(f'"{cell}"' for cell in line.split(",")) + "\n" for line in CLEAN.splitlines()),
    "aligned with spaces": "Rows by site and sick\n"
    + CLEAN.replace(",,", ",NA,").replace(",", "   ").replace("\n", " \n "),
    "a column twice": "".join(f"{line},{line.split(',')[1]}\n" for line in CLEAN.splitlines()),
    "the label twice": "".join(f"{line},{line.split(',')[3]}\n" for line in CLEAN.splitlines()),
    "spaces": CLEAN.replace(",", " , "),
    "quotes after spaces": CLEAN.replace(",red", ', "red"'),
    "capitals": CLEAN.upper(),
    "mixed case": CLEAN.replace("Oslo,,blue,no", "OSLO ,,blue, No").replace("red,no", "red.,NO"),
    "decomposed and wide letters": CLEAN.replace("ü", "u\u0308", 1)
    .replace("980", "９８０")
    .replace("Zu\u0308rich", "Zürich"),
    "an index column": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "a separator at the end": CLEAN.replace("\n", ",\n"),
    "a line break in the header": CLEAN.replace("mass", '"mass\n(g)"'),
    "a line break in a cell": CLEAN.replace("blue", '"blue\n"'),
    **{f"missing as {na}": CLEAN.replace(",,", f",{na},") for na in ("NA", "n/a", "NULL", "?", "#N/A", "NaN")},
    **{f"no number as {na}": CLEAN.replace(",,blue", f",{na},blue") for na in ("-", ".", "None", "#DIV/0!")},
    **{
        f"labels {yes}/{no}": CLEAN.replace("yes", yes).replace("no", no)
        for yes, no in (("1", "0"), ("True", "False"), ("1.0", "0.0"), ("1", "-1"), ("10", "9"), ("some", "none"))
    },
    "labels in several ways": CLEAN.replace("yes", "TRUE", 1).replace("no", "0.0", 1),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_file_saved_another_way_means_the_same(read, text):
    assert meaning(read(text)) == EXPECTED


def test_frames_arrays_and_parquet_mean_the_same(tmp_path):
    frame = pl.read_csv(CLEAN.encode())
    frame.write_parquet(tmp_path / "rows.parquet")
    older = pd.DataFrame(frame.to_dict(as_series=False), index=[9, 3, 5, 1])
    for data in (
        frame,
        frame.lazy(),
        frame.to_dicts(),
        older,
        older.convert_dtypes(),
        older.astype("category"),
        tmp_path / "rows.parquet",
    ):
        assert meaning(read_dataset(data, "Site", "SICK")) == EXPECTED
    X = older[["colour", "mass"]].to_numpy()
    for rows in X, X.tolist():
        dataset = read_dataset(rows, older[["site"]], older.sick == "yes")
        assert (meaning(dataset), dataset.labels) == (EXPECTED, (False, True))


def test_columns_may_go_by_number_and_hold_huge_numbers():
    dataset = read_dataset(pd.DataFrame([["a", 0, 10**40], ["a", 1, 1]]), 0, 1)
    assert dataset.features[0].levels.tolist() == [1, 1e40]


def test_another_encoding_is_refused_until_it_is_named(read):
    for encoding in "cp1252", "utf-16":
        with pytest.raises(InputError, match="--encoding"):
            read(CLEAN.encode(encoding))
        assert meaning(read(CLEAN.encode(encoding), encoding=encoding)) == EXPECTED


MANY = "site,mass,sick\n" + "".join(f"a,{n},{n % 2}\n" for n in range(30))
REFUSED = {
    "it is empty": "",
    "a header, but no rows": "site,sick\n",
    "no column 'sick'.*Did you mean 'sik'": CLEAN.replace("sick", "sik"),
    "the columns named 'sick' differ": CLEAN.replace("colour", "sick"),
    "no column 'site'.*--no-header": CLEAN.partition("\n")[2],
    "line 6 is a second header": CLEAN + CLEAN,
    "line 7 is a second header": CLEAN + "\n\ufeffSICK,colour,mass,site\nno,red,1,Oslo\n",
    "line 6 has 5 cells": CLEAN + "site,mass,colour,sick,note\nOslo,1,red,no,x\n",
    "line 6 has 1 cell,": CLEAN + SEMICOLONS,
    "line 1 looks like a row.*--skip 5": CLEAN.replace("site", "town").replace("sick", "ill") + CLEAN,
    "line 4 is not utf-8": CLEAN.encode("cp1252"),
    "line 2 holds NUL": CLEAN.replace("red", "red\0"),
    "line 5 has 3 cells": CLEAN.replace("blue", '"blue, dark"').replace("980,,", "980,"),
    "'N' is first in line 4": "site,x,sick\na,1,T\na,2,F\nb,3,N\nb,4,T\nb,5,F\n",
    "'-' is first in line 6": CLEAN + "Oslo,1,red,-\n",
    "line 2 is 'NA'.*--not-missing NA.*--missing NA": CLEAN.replace("Oslo", "NA").replace("Zürich", "EU"),
    **{
        f"{re.escape(repr(cell))} in line 5, among": CLEAN.replace("980", cell)
        for cell in ("10³", "1½", "10⁻²", "②", "9 kg", "1$2")
    },
    "'1.200' in line 3, which may be 1.2 or 1200": "site;pay;age;sick\na;850;1.5;0\na;1.200;2.5;1\n",
    "'1.200' in line 3, which": "site,pay,sick\na,850,0\na,1.200,1\n",
    "'2.500' in line 2, which": "site;pay;age;sick\na;2.500;1,5;0\na;1.200;2,5;1\n",
    "line 3 has 3 cells, but line 1 has 4": CLEAN.replace(",,blue", ",blue"),
    "line 2 has 5 cells": CLEAN.replace("1250", "1,250"),
    "line 3 cannot be split": CLEAN.replace("blue", '"blue'),
    "3 values.*'maybe' is first in line 6.*--positive": CLEAN + "Oslo,1,red,maybe\n",
    "3 values, '-'": CLEAN.replace("no", "-").replace("yes", "+", 1),
    "1 value, 'no'": CLEAN.replace("yes", "no"),
    "no row has both": CLEAN.replace("yes", "").replace("no", "NA"),
    "no column is left": "site,sick\na,0\na,1\n",
    "'about 7' in line 9, among numbers": MANY.replace(",7,", ",about 7,"),
    "'1,234' in line 9, which may be 1234 or 1.234.*--decimal": MANY.replace(",7,", ',"1,234",'),
    "'1,5' in line 9, but '2.5' in line 10": MANY.replace(",7,", ',"1,5",').replace(",8,", ",2.5,"),
    "compressed": gzip.compress(CLEAN.encode()),
    "workbook": b"PK\x03\x04",
    "cannot read": b"PAR1, cut short",
}


@pytest.mark.parametrize(("message", "content"), REFUSED.items(), ids=list(REFUSED))
def test_a_bad_file_is_refused_with_its_cause(read, message, content):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_quote_inside_a_cell_is_text(read):
    assert read(CLEAN.replace("red", '5" red')).features[0].levels == ["", '5" red', "blue"]


def test_each_remedy_works(read):
    three = CLEAN + "Oslo,1,red,maybe\n"
    assert read(three, positive="YES").y.tolist() == [1, 0, 0, 1, 0]
    assert read(CLEAN, positive="no").labels == ("yes", "no")
    assert meaning(read(three, missing=["maybe"])) == EXPECTED
    assert meaning(read(CLEAN.replace(",,blue", ",-999.0,blue"), missing=[-999])) == EXPECTED
    assert not read(MANY.replace(",7,", ",about 7,"), categorical=["mass"]).features[0].numeric
    for mark, value in (".", 1234), (",", 1.234):
        assert value in read(MANY.replace(",7,", ',"1,234",'), decimal=mark).features[0].levels
    for options in {"features": ["MASS"]}, {"ignore": "colour"}:
        assert [each.name for each in read(CLEAN, **options).features] == ["mass"]
    with pytest.raises(InputError, match="not features"):
        read(CLEAN, features=["site"])


def test_rows_that_are_left_out_and_missing_cells_are_counted(read):
    dataset = read(CLEAN + "Rome,1,red,\n,2,red,no\n?,3,red,yes\n")
    assert (dataset.left_out, meaning(dataset)) == (3, EXPECTED)
    notes = " ".join(dataset.notes)
    for part in "1 row with no label, first in line 6", "2 rows with no group", "'Rome'", "2 missing cells", "'?' is":
        assert part in notes


def test_the_user_says_whether_na_is_a_group(read):
    text = CLEAN.replace(",,blue", ",NA,blue") + "NA,1,red,no\n"
    kept = read(text, not_missing=["NA"])
    assert (kept.groups.names, kept.features[1].missing) == (["NA", "Oslo", "Zürich"], 1)
    assert meaning(read(text, missing=["NA"])) == EXPECTED


def test_each_column_has_its_own_decimal_mark(read):
    levels = [each.levels.tolist() for each in read('site,a,b,sick\nx,1.250,"1,5",0\nx,2.000,"1.200",1\n').features]
    assert levels == [[1.25, 2], [1.5, 1200]]


def test_a_row_that_resembles_the_header_is_kept(tmp_path):
    (tmp_path / "rows.csv").write_text("g,x,y\ng,1,y\ng,,y\nh,2,n\n")
    assert read_dataset(tmp_path / "rows.csv", "g", "y").y.tolist() == [1, 1, 0]


def test_columns_of_one_name_that_differ_are_both_features(read):
    text = CLEAN.replace("colour", "mass")
    assert [(each.name, each.numeric) for each in read(text).features] == [("mass (1)", True), ("mass (2)", False)]
    assert [each.name for each in read(text, ignore="mass (1)").features] == ["mass (2)"]


def test_the_layout_can_be_given(read, tmp_path):
    assert meaning(read("1,2,3,4\n" * 150 + CLEAN, skip=150)) == EXPECTED
    (tmp_path / "bare").write_text("a 1,5 0\na 2,5 1\n")
    assert read_dataset(tmp_path / "bare", 1, 3, no_header=True, separator=" ").features[0].levels.tolist() == [
        1.5,
        2.5,
    ]


def test_a_row_that_holds_the_columns_numbers_is_no_header(tmp_path):
    (tmp_path / "rows").write_text("3,7,1\n0,5,0\n0,6,1\n")
    with pytest.raises(InputError, match=r"line 1 looks like a row.*--no-header"):
        read_dataset(tmp_path / "rows", 1, 3)
    (tmp_path / "rows").write_text("0,1,2\n0,5,0\n0,6,1\n")
    assert read_dataset(tmp_path / "rows", 0, 2).y.tolist() == [0, 1]


def test_a_power_is_not_the_category_of_its_digits():
    assert read_dataset({"x": ["10³", "103"]}, [0, 0], [0, 1], categorical="x").features[0].levels == ["103", "10³"]


def test_numeric_groups_sort_by_value_and_short_codes_keep_their_case():
    dataset = read_dataset({"gene": ["AA", "Aa", "aa", "aa"]}, ["10", "9", "9", "10"], [0, 1, 0, 1])
    assert (dataset.groups.names, dataset.features[0].levels) == (["9", "10"], ["AA", "Aa", "aa"])
    assert "'AA', 'Aa', 'aa' are different values" in dataset.notes[0]


def test_odd_columns_are_kept_and_remarked_on():
    days = [datetime.date(2024, 1, day) for day in (1, 2, 2, 1)]
    columns = {"id": list("abcd"), "same": [1] * 4, "ward": [7, 7, 8, 8], "day": days, "size": ["1", "3+", "2", "3+"]}
    dataset = read_dataset(columns, list("xxyy"), [0, 1, 0, 1])
    assert len(dataset.features) == len(dataset.notes) == 5
    for name, remark in zip(columns, ("memorise", "no use", "another name", "dates", "no number"), strict=True):
        assert any(repr(name) in note and remark in note for note in dataset.notes)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.zeros(2), "is not a table"),
        (np.zeros((3, 1)), "3 rows but 2 groups"),
        ({"a": [1, 2], "b": [1]}, "differ in length"),
        (pl.DataFrame({"a": [[1], [2]]}), "neither numbers nor text"),
        ("absent.csv", "No such file"),
    ],
)
def test_bad_data_from_python_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        read_dataset(data, [0, 1], [0, 1])


PIECES = [*',;\t\n\r" .-1209é\0\\', "site", "sick", "NA", "yes", "no", "1e999", "\ufeff", "\x0c", "\u2028"]


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 4), st.sampled_from(PIECES)), max_size=4))
def test_a_damaged_file_is_read_or_refused_and_the_quick_ways_change_nothing(tmp_path_factory, edits):
    text, path = CLEAN, tmp_path_factory.getbasetemp() / "damaged.csv"
    for place, length, piece in edits:
        text = text[:place] + piece + text[place + length :]
    path.write_bytes(text.encode())

    def outcome():
        with suppress(InputError):
            table = Table(read_dataset(path, "site", "sick"))
            assert 0 <= table.opt <= 1
            assert set(table.y) == {0, 1}
            return meaning(table.dataset), table.dataset.notes

    quick = outcome()
    with patch.object(delimited, "_tidy_rows", return_value=None), patch.object(numbers, "GLANCE", 0):
        assert outcome() == quick


def test_tables_past_the_limits_are_refused_in_little_memory(tmp_path):
    with (tmp_path / "large").open("wb") as stream:
        stream.truncate(reading.MAX_BYTES + 1)
    (tmp_path / "long").write_text("site,sick\n" + "1,1\n" * (sheet.MAX_ROWS + 1))
    (tmp_path / "wide").write_text("," * 20_000_000)
    pl.select(site=pl.repeat(True, 10 * sheet.MAX_ROWS)).write_parquet(tmp_path / "packed")
    script = """
import resource, sys
from pacproof.impl.tables.reading import read_sheet
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
for path in sys.argv[1:]:
    try:
        read_sheet(path, ["site", "sick"])
    except ValueError as error:
        print(error)
"""
    files = [tmp_path / name for name in ("large", "long", "wide", "packed")]
    done = subprocess.run([sys.executable, "-c", script, *files], capture_output=True, text=True, check=True)
    assert done.stdout.count("the limit of") == 4


def with_column(cells, sites=("Oslo", "Bern")):
    rows = (f"{sites[n % len(sites)]};{cell};{n % 2}\n" for n, cell in enumerate(cells))
    return "site;x;sick\n" + "".join(rows)


@pytest.mark.parametrize(
    ("cells", "cause", "option", "levels"),
    [
        (["V1", "250", "250.0", "V1", "V2", "V2"], "one value or two", {"categorical": ["x"]}, 4),
        (["NA", "EU", "", "EU"], "North America", {"not_missing": ["NA"]}, 3),
        (["NA", "EU", "", "EU"], "North America", {"missing": ["NA"]}, 2),
        (["12%", "0.14", "0", "3%"], "one unit", {"categorical": ["x"]}, 4),
        (["$5", "¥700", "6", "$6"], "one unit", {"categorical": ["x"]}, 4),
        ([f"{n} kg" for n in range(8)], "amounts or names", {"categorical": ["x"]}, 8),
        ([f"CHF {n}.50" for n in range(8)], "amounts or names", {"categorical": ["x"]}, 8),
    ],
)
def test_cells_that_may_mean_two_things_are_refused_until_an_option_settles_them(read, cells, cause, option, levels):
    with pytest.raises(InputError, match=rf"line \d.*{cause}"):
        read(with_column(cells))
    assert len(read(with_column(cells), **option).features[0].levels) == levels


def test_codes_that_differ_only_in_zeros_stay_apart_as_groups_and_in_new_rows(read):
    with pytest.raises(InputError, match="one value or two"):
        read(with_column("abab", ["250", "250.0"]))
    table = Table(read(with_column(["250", "250.0"] * 2, ["250", "250.0"]), categorical=["site", "x"]))
    chances = table.classifier({table.best: 1}, averages=False).chance({"x": ["250", "250.0"]})
    assert (table.k, chances.tolist()) == (2, [0, 1])
