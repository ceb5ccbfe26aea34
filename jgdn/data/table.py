"""Files, DataFrames and arrays as one kind of table."""

import csv
import dataclasses
import io
import itertools
import os
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from jgdn.data.layout import Layout, find_layout
from jgdn.errors import InputError
from jgdn.files import PathLike

Data = PathLike | pd.DataFrame | np.ndarray

_HEAD_BYTES = 1 << 20
_HEAD_LINES = 200
_TOTALS = {"total", "totals", "sum", "grand total", "average", "mean"}


@dataclasses.dataclass(frozen=True)
class Table:
    """`frame` has its columns numbered from 0, since `names` may repeat. Without a header they are "0", "1", ..."""

    frame: pd.DataFrame
    names: list[str]
    source: str
    decimal: str = "."

    @property
    def named(self) -> bool:
        return self.names != numbered(len(self.names))


def numbered(width: int) -> list[str]:
    return [str(index) for index in range(width)]


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in (".parquet", ".pq")


def read_table(data: Data, decimal: str | None = None) -> Table:
    """`decimal` is the decimal mark, where the user has named it."""
    if isinstance(data, str | os.PathLike):
        table = _read_file(Path(data), decimal)
    elif isinstance(data, pd.DataFrame):
        table = _from_frame(data, "The DataFrame", decimal)
    elif np.ndim(data) == 2:
        table = _from_frame(pd.DataFrame(np.asarray(data), copy=False), "The array", decimal)
    else:
        raise InputError(f"Data must be a path, a DataFrame or a [time, sensor] array, not shape {np.shape(data)}.")
    if not len(table.frame):
        raise InputError(f"{table.source} has no rows of data. Export it again.")
    return table


def _from_frame(frame: pd.DataFrame, source: str, decimal: str | None) -> Table:
    # An index may hold the times, but never a sensor.
    if frame.index.nlevels == 1 and (
        not pd.api.types.is_numeric_dtype(frame.index) or "time" in str(frame.index.name).casefold()
    ):
        frame = frame.reset_index(
            names=str(frame.index.name or ("time" if isinstance(frame.index, pd.DatetimeIndex) else "")),
            allow_duplicates=True,
        )
    names = [str(name).strip() for name in frame.columns]
    return Table(frame.set_axis(range(len(names)), axis=1).reset_index(drop=True), names, source, decimal or ".")


def _read_file(path: Path, decimal: str | None) -> Table:
    if not path.is_file():
        raise InputError(f"{path}: {'this is no file' if path.exists() else 'no such file'}. Check the path.")
    try:
        if is_parquet(path):
            return _from_frame(pd.read_parquet(path), str(path), decimal)
        return _read_text(path, decimal)
    except (pa.ArrowException, UnicodeError, csv.Error) as error:
        cause = str(error).splitlines()[0][:200]
        raise InputError(f"{path} cannot be read: {cause}. Export it again as CSV or Parquet.") from error


def _read_text(path: Path, decimal: str | None) -> Table:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if len(head) == _HEAD_BYTES:
        head = head[: max(head.rfind(b"\n"), head.rfind(b"\r"))]
    text = charset_normalizer.from_bytes(head, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None or "\0" in str(text):
        raise InputError(f"{path} is not text. Export it as CSV, or as Parquet with the ending .parquet.")
    lines = list(itertools.islice(io.StringIO(str(text), newline=""), _HEAD_LINES))
    if not any(line.strip('\t;|," \r\n') for line in lines):
        raise InputError(f"{path} is empty. Export it again.")
    layout = find_layout(lines, str(path), decimal)
    has_rows = layout.skipped_lines < len(lines)
    frame = _tidy(_parse(path, layout, text.encoding)) if has_rows else pd.DataFrame()
    return Table(frame, layout.names or numbered(layout.width), str(path), layout.decimal)


def _parse(path: Path, layout: Layout, encoding: str) -> pd.DataFrame:
    ragged = []

    def on_ragged_row(row: Any) -> str:
        if row.text.strip(layout.separator + " \t`"):
            ragged.append(row)
            return "error"
        return "skip"

    try:
        table = pyarrow.csv.read_csv(
            path,
            pyarrow.csv.ReadOptions(
                skip_rows=layout.skipped_lines, column_names=numbered(layout.width), encoding=encoding
            ),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator, newlines_in_values=True, invalid_row_handler=on_ragged_row
            ),
            pyarrow.csv.ConvertOptions(decimal_point=layout.decimal, strings_can_be_null=True, check_utf8=False),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise
        raise InputError(
            f"{path}: the row {ragged[0].text[:60]!r} has {ragged[0].actual_columns} fields, where the others "
            f"have {layout.width}. Complete or remove it."
        ) from error
    frame = table.to_pandas(split_blocks=True, self_destruct=True, date_as_object=False)
    return frame.set_axis(range(layout.width), axis=1)


def _tidy(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop the rows that a spreadsheet adds: bare separators, and totals at the end."""
    if frame[0].hasnans:
        frame = frame.dropna(how="all").reset_index(drop=True)
    while len(frame) and any(str(cell).strip(" :").casefold() in _TOTALS for cell in frame.iloc[-1, :2]):
        frame = frame.iloc[:-1]
    return frame
