"""Parquet and NumPy files, which state their size before their contents."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from jgdn.data.formats.contents import Contents
from jgdn.data.formats.frame import by_position, numbered
from jgdn.data.limits import check_size
from jgdn.errors import InputError

# Without a buffer, each column of a row group is loaded whole.
_BUFFER_BYTES = 1 << 16


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in (".parquet", ".pq")


def open_parquet(path: Path, source: str) -> Contents:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        length, schema = file.metadata.num_rows, file.schema_arrow
    check_size(0, len(schema), source)
    indexes = (schema.pandas_metadata or {}).get("index_columns", [])
    fields = [name for name in schema.names if name not in indexes]

    def as_frame(table: pa.Table, first: int) -> tuple[pd.DataFrame, list[str]]:
        frame = table.replace_schema_metadata(schema.metadata).to_pandas(split_blocks=True)
        # An index that counts is stored as its bounds alone.
        for index in indexes:
            if (
                isinstance(index, dict)
                and len(counted := range(index["start"], index["stop"], index["step"])) == length
            ):
                frame.index = pd.RangeIndex.from_range(counted[first : first + len(frame)], index["name"])
        return by_position(frame)

    names = as_frame(schema.empty_table(), 0)[1]
    indexed = len(names) - len(fields)

    def read(rows: int | None, columns: list[int] | None) -> Iterator[pd.DataFrame]:
        if rows is None:
            check_size(length, len(schema), source)
            with ParquetFile(path) as file:
                yield as_frame(file.read(), 0)[0]
            return
        places, chosen = list(range(len(names))), None
        if columns and len(set(fields)) == len(fields):
            places = sorted({*places[: indexed + 1], *columns})
            chosen = [fields[place - indexed] for place in places[indexed:]]
        with ParquetFile(path, buffer_size=_BUFFER_BYTES, pre_buffer=False) as file:
            batches = file.iter_batches(rows, columns=chosen, use_pandas_metadata=True)
            for number, table in enumerate(_evenly(batches, rows)):
                yield as_frame(table, number * rows)[0].set_axis(places, axis=1)

    return Contents(read, names, length, ("Parquet",))


def _evenly(batches: Iterable[pa.RecordBatch], rows: int) -> Iterator[pa.Table]:
    """Arrow may cut a batch short, at rows that depend on the columns."""
    waiting: list[pa.RecordBatch] = []
    for batch in batches:
        waiting.append(batch)
        if len(table := pa.Table.from_batches(waiting)) >= rows:
            yield table[:rows]
            waiting = table[rows:].to_batches()
    if waiting:
        yield pa.Table.from_batches(waiting)


def open_npy(path: Path, source: str) -> Contents:
    """The file is never mapped into memory, where all of it would count as in use."""
    damaged = InputError(f"{source} is no whole array of numbers. Save it again with numpy.save.")
    with path.open("rb") as file:
        try:
            is_first = np.lib.format.read_magic(file) == (1, 0)
            read_header = np.lib.format.read_array_header_1_0 if is_first else np.lib.format.read_array_header_2_0
            shape, by_column, kind = read_header(file)
        except ValueError as error:
            raise damaged from error
        offset = file.tell()
    if len(shape) not in (1, 2) or (kind.names and len(shape) == 2):
        raise InputError(f"{source} has the shape {shape}. Save an array of shape [time, sensor].")
    length, width = (*shape, 1)[:2]
    check_size(0, len(kind.names or ()) or width, source)
    names = [name.strip() for name in kind.names] if kind.names else numbered(width)

    def load(first: int, count: int) -> np.ndarray:
        return np.fromfile(path, kind, count, offset=offset + first * kind.itemsize)

    def read(rows: int | None, columns: list[int] | None) -> Iterator[pd.DataFrame]:
        check_size(0 if rows else length, len(names), source)
        if kind.hasobject or path.stat().st_size < offset + length * width * kind.itemsize:
            raise damaged
        for first in range(0, length, rows or length or 1):
            count = min(rows or length, length - first)
            if by_column and count < length:
                array = np.array([load(column * length + first, count) for column in range(width)]).T
            else:
                array = load(first * width, count * width).reshape((count, *shape[1:]), order="F" if by_column else "C")
            yield by_position(pd.DataFrame(array.astype(kind.newbyteorder("="), copy=False), copy=False))[0]

    return Contents(read, names, length, ("NumPy array",))
