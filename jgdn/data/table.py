"""Files, DataFrames and arrays as one kind of table."""

import csv
import dataclasses
import functools
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from jgdn.data.formats.binary import is_parquet, open_npy, open_parquet
from jgdn.data.formats.contents import Contents
from jgdn.data.formats.delimited import open_delimited
from jgdn.data.formats.frame import by_position, numbered
from jgdn.data.formats.packed import unpacked
from jgdn.data.formats.workbook import read_workbook
from jgdn.data.limits import check_size
from jgdn.data.pieces import Pieces, piece_rows
from jgdn.errors import InputError
from jgdn.files import PathLike

Data = PathLike | pd.DataFrame | np.ndarray
Frames = Callable[[list[int] | None], Iterable[pd.DataFrame]]

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_DAMAGED = pa.ArrowException, UnicodeError, csv.Error, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, OSError


@dataclasses.dataclass(frozen=True)
class Table:
    """`frame` has its columns numbered from 0, since `names` may repeat. Without a header they are "0", "1", ...

    `how` says how it was read.
    """

    frame: pd.DataFrame
    names: list[str]
    source: str
    decimal: str = "."
    how: tuple[str, ...] = ()

    @property
    def named(self) -> bool:
        return self.names != numbered(len(self.names))

    def holding(self, frame: pd.DataFrame) -> "Table":
        return dataclasses.replace(self, frame=frame)


@dataclasses.dataclass(frozen=True)
class OpenTable:
    """A table that can be gone through again and again. `head` has its first rows, however it is cut.

    `frames(columns)` gives the pieces, with at least those columns or all for None, and rows numbered throughout.
    There is only one unless it was opened `in_pieces`.
    """

    head: Table
    frames: Frames
    in_pieces: bool

    @classmethod
    def of(cls, table: Table, in_pieces: bool, frames: Frames | None = None) -> "OpenTable":
        """`table` has all the rows, or with `frames` at least those of the head."""
        if not len(table.frame):
            raise InputError(f"{table.source} has no rows of data. Export it again.")
        head = table.holding(table.frame.iloc[: head_rows(len(table.names))])
        return cls(head, frames or (lambda columns: [table.frame]), in_pieces)

    def whole(self) -> Table:
        (frame,) = self.frames(None)
        return self.head.holding(frame)

    def columns(self, positions: list[int]) -> Pieces[pd.DataFrame]:
        """These columns, read once, each of one type in all pieces."""
        pieces, kinds = Pieces[pd.DataFrame](), {}
        for frame in self.frames(positions):
            pieces.append(frame[positions])
            for position in positions:
                kinds[position, str(frame[position].dtype)] = pd.api.types.is_numeric_dtype(frame[position])
        if len(kinds) == len(positions):
            return pieces

        def alike(column: pd.Series) -> pd.Series:
            numeric = [is_numeric for (position, _), is_numeric in kinds.items() if position == column.name]
            if len(numeric) == 1 or all(numeric):
                return column if len(numeric) == 1 else column.astype(float)
            text = column.astype("string")
            is_float = pd.api.types.is_float_dtype(column)
            return text.str.removesuffix(".0").str.replace(".", self.head.decimal) if is_float else text

        return pieces.map(lambda frame: frame.apply(alike))

    def sample(self) -> Table:
        """Rows at even distances from the first to the last, no more than a head has."""
        stride, kept = 1, list[pd.DataFrame]()
        for frame in self.frames(None):
            while frame.index[-1] // stride >= head_rows(len(self.head.names)):
                stride *= 2
            kept = [rows for part in (*kept, frame) if len(rows := part[part.index.to_numpy() % stride == 0])]
        return self.head.holding(pd.concat(kept))


def head_rows(width: int) -> int:
    return max(200_000 // max(width, 20), 100)


def first_rows(frames: Iterable[pd.DataFrame], width: int) -> pd.DataFrame:
    """Enough of them for a head."""
    found = []
    for frame in frames:
        found.append(frame)
        if frame.index[-1] + 1 >= head_rows(width):
            break
    return found[0] if len(found) == 1 else pd.concat(found or [pd.DataFrame()])


def read_table(data: Data, decimal: str | None = None, sheet: str | None = None) -> Table:
    with open_table(data, decimal, sheet, in_pieces=False) as table:
        return table.whole()


def open_table(
    data: Data, decimal: str | None, sheet: str | None, in_pieces: bool
) -> AbstractContextManager[OpenTable]:
    """`decimal` is the decimal mark and `sheet` a workbook's sheet, where the user has named them.

    What is in memory anyway, as a DataFrame or a sheet is, is never opened `in_pieces`.
    """
    if isinstance(data, str | os.PathLike):
        return _open_file(Path(data), decimal, sheet, in_pieces)
    if np.ndim(data) != 2:
        raise InputError(f"Data must be a path, a DataFrame or a [time, sensor] array, not shape {np.shape(data)}.")
    source = str(data.attrs.get("source", "The DataFrame")) if isinstance(data, pd.DataFrame) else "The array"
    check_size(np.shape(data)[0], np.shape(data)[1], source)
    frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame(np.asanyarray(data), copy=False)
    return nullcontext(OpenTable.of(Table(*by_position(frame), source, decimal or "."), in_pieces=False))


@contextmanager
def _open_file(path: Path, decimal: str | None, sheet: str | None, in_pieces: bool) -> Iterator[OpenTable]:
    if not path.is_file():
        raise InputError(f"{path}: {'this is no file' if path.exists() else 'no such file'}. Check the path.")
    try:
        with unpacked(path, in_pieces) as plain, _contents(plain, str(path), decimal, sheet) as contents:
            width, in_pieces = len(contents.names), in_pieces and contents.length is not None
            is_cut = in_pieces and (contents.length or 0) > piece_rows(width)
            first = first_rows(_counted(contents, head_rows(width) if is_cut else None, None), width)
            table = Table(first, contents.names, str(path), contents.decimal or decimal or ".", contents.how)
            frames = functools.partial(_counted, contents, piece_rows(width)) if is_cut else None
            yield OpenTable.of(table, in_pieces, frames)
    except _DAMAGED as error:
        # The decompressors report damage as an OSError with no number.
        if getattr(error, "errno", None):
            raise
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"{path} cannot be read: {cause}. Copy or export it again.") from error


def _contents(path: Path, source: str, decimal: str | None, sheet: str | None) -> AbstractContextManager[Contents]:
    if is_parquet(path):
        return nullcontext(open_parquet(path, source))
    if path.suffix.lower() == ".npy":
        return nullcontext(open_npy(path, source))
    if path.suffix.lower() in _WORKBOOKS:
        return nullcontext(read_workbook(path, source, decimal, sheet))
    return open_delimited(path, source, decimal)


def _counted(contents: Contents, rows: int | None, columns: list[int] | None) -> Iterator[pd.DataFrame]:
    first = 0
    for frame in contents.read(rows, columns):
        if len(frame):
            frame.index = pd.RangeIndex(first, first := first + len(frame))
            yield frame
