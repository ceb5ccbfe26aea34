"""Reading a delimited text file."""

import functools
import io
import itertools
import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from jaxtyping import Bool, Float

from jgdn.data.formats.contents import Contents
from jgdn.data.formats.frame import numbered
from jgdn.data.formats.layout import HEAD_LINES, Layout, find_layout
from jgdn.data.formats.row_ends import row_ranges
from jgdn.data.formats.totals import without_totals
from jgdn.data.limits import check_size, most_rows
from jgdn.data.numbers import MISSING
from jgdn.data.pieces import one_ahead
from jgdn.errors import InputError

_HEAD_BYTES = 1 << 21
# The parser knows no letter case. Other spellings of a hole take the slower way, as text.
_HOLES = sorted({"NaN", "I/O Timeout", *MISSING, *map(str.upper, MISSING), *map(str.title, MISSING)})


@contextmanager
def open_delimited(path: Path, source: str, decimal: str | None) -> Iterator[Contents]:
    lines, encoding = _first_lines(path, source)
    layout = find_layout(lines, source, decimal)
    kind = f"text in {encoding.replace('_', '-')}, separated by {layout.separator!r}"
    with _parsable(path, encoding, layout) as (plain, encoding):
        text = _Text(plain, encoding, layout, source)
        yield Contents(text.read, layout.header, text.size / text.row_bytes, (kind, *layout.describe()), layout.decimal)


def _first_lines(path: Path, source: str) -> tuple[list[str], str]:
    """And the encoding."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if len(head) == _HEAD_BYTES:
        # An even length keeps the last letter of UTF-16 whole.
        end = max(head.rfind(b"\n"), head.rfind(b"\r"))
        head = head[: end - end % 2 if b"\0" in head else end]
    text = charset_normalizer.from_bytes(head, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None or "\0" in str(text):
        raise InputError(
            f"{source} is not text. Export it as CSV, or give it the ending of its kind, such as .parquet or .xlsx."
        )
    lines = list(itertools.islice(io.StringIO(str(text), newline=""), HEAD_LINES))
    if not any(line.strip('\t;|," \r\n') for line in lines):
        raise InputError(f"{source} is empty. Export it again.")
    return lines, text.encoding


@contextmanager
def _parsable(path: Path, encoding: str, layout: Layout) -> Iterator[tuple[Path, str]]:
    """The file and its encoding, or a private copy in which a line end is a byte, and a separator one character."""
    spaced = layout.separator == " "
    if encoding != "utf_16" and not spaced:
        yield path, encoding
        return
    with tempfile.TemporaryDirectory(prefix="jgdn-") as folder:
        copy = Path(folder, "table.csv")
        with path.open(encoding=encoding, errors="replace" if spaced else "strict") as file, copy.open("wb") as out:
            while text := file.read(_HEAD_BYTES) + file.readline():
                out.write((re.sub(r"(?m)^ +| +$|(?<= ) +", "", text) if spaced else text).encode())
        yield copy, "utf_8"


class _Text:
    """The rows of data take `size` bytes, and the first ones `row_bytes` each."""

    def __init__(self, path: Path, encoding: str, layout: Layout, source: str) -> None:
        self._path, self._encoding, self._layout, self._source = path, encoding, layout, source
        # In Latin-1 each byte is a letter.
        with path.open(encoding="latin-1", newline="") as file:
            self._start = sum(map(len, itertools.islice(file, layout.skipped_lines)))
            first = file.readlines(1 << 16)
        self.size, self.row_bytes = path.stat().st_size - self._start, max(sum(map(len, first)), 1) / (len(first) or 1)
        self._line_end = b"\r" if first and first[0].endswith("\r") else b"\n"
        self._block_bytes = max(_HEAD_BYTES, layout.width << 12)

    def read(self, rows: int | None, columns: list[int] | None) -> Iterator[pd.DataFrame]:
        return without_totals(self._frames(rows, columns))

    def _frames(self, rows: int | None, columns: list[int] | None) -> Iterator[pd.DataFrame]:
        layout, first = self._layout, 0
        if rows is None:
            self._check_length()
            ranges = iter([(self._start, self._start + self.size)] if self.size else [])
        else:
            size = int(rows * self.row_bytes) + 1
            ranges = row_ranges(self._path, self._start, size, layout.separator, 2 * self._block_bytes)
        every = list(range(layout.width))
        # Totals are named in the first two columns.
        wanted = sorted({*every[:2], *columns}) if columns else every
        parsed = ((span, self._batches(*span, wanted)) for span in ranges)
        for span, batches in one_ahead(parsed) if rows else parsed:
            frame = self._frame(batches, first)
            first += len(frame)
            yield frame[self._filled(*span)] if frame[0].hasnans and frame.isna().all(axis=1).any() else frame

    def _filled(self, start: int, end: int) -> Bool[np.ndarray, " row"]:
        """The rows that are more than bare separators. One that spells out its holes is a row of data."""
        table = self._parse(start, end, list(range(self._layout.width)), clean=False)
        return np.asarray(functools.reduce(pc.or_, (pc.not_equal(column, b"") for column in table.columns)))

    def _check_length(self) -> None:
        """A cell takes at least a byte, so most files are too small to need counting."""
        width = self._layout.width
        if self.size > width * most_rows(width):
            with self._path.open("rb") as file:
                file.seek(self._start)
                counts = (piece.count(self._line_end) for piece in iter(functools.partial(file.read, 1 << 22), b""))
                for lines in itertools.accumulate(counts):
                    check_size(lines, width, self._source)

    def _batches(self, start: int, end: int, columns: list[int]) -> list[pa.RecordBatch]:
        try:
            table = self._parse(start, end, columns, clean=True)
        except (pa.ArrowInvalid, InputError):
            table = self._parse(start, end, columns, clean=False)
        return table.to_batches() or [pa.RecordBatch.from_pylist([], table.schema)]

    def _frame(self, parsed: list[pa.RecordBatch], first: int) -> pd.DataFrame:
        """`first` rows come before these. `parsed` is emptied, to free its memory."""
        table = pa.Table.from_batches(parsed)
        columns = list(map(int, table.column_names))
        is_number = dict(zip(columns, (kind == pa.float64() for kind in table.schema.types), strict=True))
        numeric = [place for place in columns if is_number[place]]
        text = {place: self._cells(table[str(place)], place, first) for place in columns if not is_number[place]}
        numbers = np.empty((len(table), len(numeric)))
        batches = table.select(list(map(str, numeric))).to_batches() if numeric else []
        del table, parsed[:]
        _move(batches, numbers)
        parts = pd.DataFrame(numbers, columns=numeric, copy=False), pd.DataFrame(text, copy=False)
        return pd.concat([part for part in parts if len(part.columns)], axis=1)[columns]

    def _parse(self, start: int, end: int, columns: list[int], clean: bool) -> pa.Table:
        """`clean` text goes on as the file starts, with a row on each line. Any other stays text, which is slow."""
        layout, ragged = self._layout, []
        # Stated types also spare the parser from keeping the whole text, in case it must change its mind.
        kinds = {str(place): pa.float64() if layout.numeric[place] and clean else pa.binary() for place in columns}

        def on_ragged_row(row: Any) -> str:
            if row.text.strip(layout.separator + " \t`"):
                ragged.append(row)
                return "error"
            return "skip"

        try:
            with pa.OSFile(str(self._path)) as file:
                return pyarrow.csv.read_csv(
                    file.get_stream(start, end - start),
                    pyarrow.csv.ReadOptions(
                        column_names=numbered(layout.width), encoding=self._encoding, block_size=self._block_bytes
                    ),
                    pyarrow.csv.ParseOptions(
                        delimiter=layout.separator, newlines_in_values=not clean, invalid_row_handler=on_ragged_row
                    ),
                    pyarrow.csv.ConvertOptions(
                        column_types=kinds, include_columns=[*kinds], decimal_point=layout.decimal, null_values=_HOLES
                    ),
                )
        except pa.ArrowInvalid as error:
            if not ragged:
                raise
            raise InputError(
                f"{self._source}: the row {ragged[0].text[:60]!r} has {ragged[0].actual_columns} fields, where the "
                f"others have {layout.width}. Complete or remove it."
            ) from error

    def _cells(self, column: pa.ChunkedArray, place: int, first: int) -> pd.Series:
        holes = pa.array(_HOLES if self._layout.numeric[place] else [""], pa.binary())
        column = pc.if_else(pc.is_in(column, holes), None, column)
        cells: pd.Series
        try:
            cells = column.cast(pa.string()).to_pandas().astype("string")
        except pa.ArrowInvalid:
            # Such bytes lie past the lines that settled the encoding, and are no part of a number.
            cells = column.to_pandas().str.decode("utf-8", "replace").astype("string")
        mark, fields = self._layout.separator, min(self._layout.width - 1, 500)
        broken = cells[cells.str.contains("\n", regex=False) | cells.str.contains("\r", regex=False)]
        swallowed_row = rf"[\r\n]\s*[-\d](?:[^\r\n{mark}]*[{mark}]){{{fields}}}"
        if len(broken) and len(open_quotes := broken.index[broken.str.contains(swallowed_row)]):
            row = first + open_quotes[0] + 1
            raise InputError(f"{self._source}, data row {row}: a quotation mark is not closed. Remove it.")
        return cells


def _move(batches: list[Any], numbers: Float[np.ndarray, "time column"]) -> None:
    """Each batch is let go once it is copied, so that a large file is in memory only once."""
    starts = np.cumsum([0, *map(len, batches)])

    def move(index: int) -> None:
        batch, batches[index] = batches[index], None
        numbers[starts[index] : starts[index + 1]] = batch.to_tensor(null_to_nan=True, row_major=False).to_numpy()
        if index % 32 == 31:
            pa.default_memory_pool().release_unused()

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        list(pool.map(move, range(len(batches))))
