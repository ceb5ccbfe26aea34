"""Tables written as CSV or Parquet, by the file's ending."""

import datetime
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from jgdn.data.formats.binary import is_parquet
from jgdn.data.pieces import Pieces
from jgdn.errors import InputError
from jgdn.files import PathLike, write_atomically

_FORMULA = r"^([=+\-@\t\r])"
_UNITS = ("D", "s", "ms", "us", "ns")


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    with table_writer(path) as write:
        write(frame, 0)


@contextmanager
def table_writer(path: PathLike) -> Iterator[Callable[[pd.DataFrame, int], None]]:
    """Gives `write(frame, first_row)`, for pieces in any order. The file is written at the end, as if from one frame.

    In CSV, NaN is an empty cell, and text that a spreadsheet would run as a formula gets a leading quote.
    """
    if Path(path).suffix.lower() not in ("", ".csv", ".txt") and not is_parquet(Path(path)):
        raise InputError(f"{path}: jgdn writes tables as CSV or Parquet. End the name in .csv or .parquet.")
    pieces, first_rows = Pieces[pd.DataFrame](), []

    def write(frame: pd.DataFrame, first_row: int) -> None:
        pieces.append(frame)
        first_rows.append(first_row)

    yield write
    in_order = map(pieces.__getitem__, np.argsort(first_rows, kind="stable"))
    with write_atomically(path) as file:
        (_write_parquet if is_parquet(Path(path)) else _write_csv)(pieces, in_order, file)


def _write_parquet(pieces: Pieces[pd.DataFrame], in_order: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    from pyarrow.parquet import ParquetWriter

    schema = pa.unify_schemas([pa.Schema.from_pandas(frame, preserve_index=False) for frame in pieces])
    with ParquetWriter(file, schema) as writer:
        for frame in in_order:
            writer.write(pa.Table.from_pandas(frame, schema, preserve_index=False))


def _write_csv(pieces: Pieces[pd.DataFrame], in_order: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    units: dict[object, int] = {}
    plain = True
    for frame in pieces:
        for name, column in frame.items():
            if pd.api.types.is_datetime64_any_dtype(column):
                units[name] = max(units.get(name, 0), _coarsest_unit(column))
            elif not pd.api.types.is_numeric_dtype(column):
                plain = plain and not column.astype("string").str.contains('[",\r\n]').any()
    names = pieces[0].columns.str.replace(_FORMULA, r"'\1", regex=True)
    file.write(pd.DataFrame(columns=names).to_csv(index=False, lineterminator="\n").encode())
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none" if plain else "needed")
    for frame in in_order:
        cells = [
            _spell_times(column, _UNITS[units[name]]) if name in units else _as_cells(column)
            for name, column in frame.items()
        ]
        pyarrow.csv.write_csv(pa.table(cells, list(names)), file, options)


def _as_cells(column: pd.Series) -> pa.Array:
    if pd.api.types.is_numeric_dtype(column):
        return pa.array(column)
    return pa.array(column.astype("string").str.replace(_FORMULA, r"'\1", regex=True))


def _coarsest_unit(times: pd.Series) -> int:
    """Of `_UNITS`, the first that loses nothing. An offset needs a clock."""
    local = times.dt.tz_localize(None).dropna().to_numpy()
    exact = (place for place, unit in enumerate(_UNITS) if (local.astype(f"M8[{unit}]") == local).all())
    return max(next(exact), times.dt.tz is not None)


def _spell_times(times: pd.Series, unit: str) -> pa.Array:
    local = times.dt.tz_localize(None)
    text = pa.array(local.to_numpy().astype(f"M8[{unit}]")).cast(pa.string())
    if times.dt.tz is None:
        return text
    codes, offsets = (local - times.dt.tz_convert(None)).factorize()
    spelled = [
        datetime.time(tzinfo=datetime.timezone(offset)).isoformat().removeprefix("00:00:00") for offset in offsets
    ]
    return pc.binary_join_element_wise(text, pa.array([*spelled, ""]).take(codes % (len(spelled) + 1)), "")
