"""Files, DataFrames and arrays as one kind of table."""

import csv
import dataclasses
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from jgdn.data.delimited import read_delimited
from jgdn.errors import InputError
from jgdn.files import PathLike

Data = PathLike | pd.DataFrame | np.ndarray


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
        table = _from_frame(pd.DataFrame(np.asanyarray(data), copy=False), "The array", decimal)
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
            names=str(
                frame.index.name or ("time" if isinstance(frame.index, pd.DatetimeIndex | pd.TimedeltaIndex) else "")
            ),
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
        frame, layout = read_delimited(path, decimal)
        return Table(frame, layout.names or numbered(layout.width), str(path), layout.decimal)
    except (pa.ArrowException, UnicodeError, csv.Error) as error:
        cause = str(error).splitlines()[0][:200]
        raise InputError(f"{path} cannot be read: {cause}. Export it again as CSV or Parquet.") from error
