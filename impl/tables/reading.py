"""From a file, a data frame or an array to named columns. What their cells mean is settled in cells.py."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from pacproof.errors import InputError
from pacproof.impl.tables.delimited import Layout, read_delimited
from pacproof.impl.tables.sheet import Sheet, require_size

MAX_BYTES = 2**29
OTHER_FORMATS = {
    b"PK\x03\x04": "a workbook or an archive",
    b"\xd0\xcf\x11\xe0": "a workbook",
    b"\x1f\x8b": "compressed",
}


def read_sheet(data: Any, wanted: Sequence[str], layout: Layout | None = None) -> Sheet:
    """`data` is a path, a polars or pandas frame, a dict of columns, a list of dicts, or an array.

    An array's columns are x0, x1 and so on. In a text file, the header is the line that names the `wanted` columns.
    """
    if isinstance(data, str | PathLike):
        return _read_file(Path(data), wanted, layout or Layout())
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, pl.DataFrame):
        return Sheet.of(data.columns, data.get_columns())
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        data = {name: [row.get(name) for row in data] for name in dict.fromkeys(chain(*data))}
    if hasattr(data, "items") and getattr(data, "ndim", 2) == 2:
        pairs = list(data.items())
        return Sheet.of(
            [str(name) for name, _ in pairs], [as_cells(cells, f"column {name!r}") for name, cells in pairs]
        )
    array = data if isinstance(data, np.ndarray) else np.asarray(data, object)
    if array.ndim != 2:
        raise InputError(
            f"a {type(data).__name__} of shape {array.shape} is not a table: give a file's path, a data frame, "
            "a dict of columns, or an array of shape (rows, features)"
        )
    require_size(*array.shape)
    return Sheet.of([f"x{j}" for j in range(array.shape[1])], [as_cells(cells, "a column") for cells in array.T])


def as_cells(values: Any, name: str) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    array = np.asarray(values) if hasattr(values, "dtype") else np.asarray(values, object)
    if array.shape[1:] == (1,):
        return as_cells(values.squeeze(axis=1) if hasattr(values, "squeeze") else array[:, 0], name)
    if array.ndim != 1:
        raise InputError(f"{name} has shape {array.shape}: it must hold one value for each row")
    if array.dtype.kind in "biuf":
        return pl.Series(array.astype(float) if array.dtype.kind == "f" else array)
    cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in array.tolist()]
    if hasattr(values, "isna"):
        cells = [None if absent else cell for cell, absent in zip(cells, values.isna(), strict=True)]
    if (kinds := {type(cell) for cell in cells} - {type(None)}) in ({bool}, {int}, {float}, {int, float}):
        with suppress(OverflowError):  # a huge whole number is read from its digits
            return pl.Series([each if each is None else float(each) for each in cells] if float in kinds else cells)
    return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)


def _read_file(path: Path, wanted: Sequence[str], layout: Layout) -> Sheet:
    try:
        with path.open("rb") as file:  # polars would take a name for a pattern or an address
            stream: BinaryIO = file if path.is_file() else io.BytesIO(file.read(MAX_BYTES + 1))
            start = stream.read(4)
            if stream.seek(0, io.SEEK_END) > MAX_BYTES:
                raise InputError(f"it is larger than the limit of {MAX_BYTES >> 20} MB: use a part of it")
            for signature, kind in OTHER_FORMATS.items():
                if start.startswith(signature):
                    raise InputError(f"it is {kind}: save the table as CSV, TSV or Parquet")
            stream.seek(0)
            return _read_parquet(stream.read()) if start == b"PAR1" else read_delimited(stream, wanted, layout)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except (InputError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"cannot read {path}: {str(error).partition(chr(10))[0]}") from None


def _read_parquet(content: bytes) -> Sheet:
    scan = pl.scan_parquet(io.BytesIO(content))
    require_size(scan.select(pl.len()).collect().item(), len(scan.collect_schema()))  # from its footer alone
    frame = scan.collect()
    names = ["" if name.startswith("__index_level_") else name for name in frame.columns]  # pandas's unnamed index
    return Sheet.of(names, frame.get_columns())
