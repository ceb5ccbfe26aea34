"""Reading a delimited text file."""

import io
import itertools
from pathlib import Path
from typing import Any

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from jgdn.data.layout import Layout, find_layout
from jgdn.errors import InputError

_HEAD_BYTES = 1 << 20
_HEAD_LINES = 200
_TOTALS = {"total", "totals", "sum", "grand total", "average", "mean"}


def read_delimited(path: Path, decimal: str | None) -> tuple[pd.DataFrame, Layout]:
    """The rows of data, in columns numbered from 0, and how the file was laid out."""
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
    return frame, layout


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
                skip_rows=layout.skipped_lines, column_names=list(map(str, range(layout.width))), encoding=encoding
            ),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator, newlines_in_values=True, invalid_row_handler=on_ragged_row
            ),
            pyarrow.csv.ConvertOptions(decimal_point=layout.decimal, strings_can_be_null=True),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise
        raise InputError(
            f"{path}: the row {ragged[0].text[:60]!r} has {ragged[0].actual_columns} fields, where the others "
            f"have {layout.width}. Complete or remove it."
        ) from error
    types = dict(zip(table.column_names, table.schema.types, strict=True))
    frame = table.to_pandas(split_blocks=True, self_destruct=True, date_as_object=False)
    swallowed_row = rf"[\r\n]\s*[-\d](?:[^\r\n{layout.separator}]*[{layout.separator}]){{{min(layout.width - 1, 500)}}}"
    for name, kind in types.items():
        if kind == pa.binary():
            # Such bytes lie past the lines that settled the encoding, and are no part of a number.
            frame[name] = frame[name].str.decode("utf-8", "replace")
        if kind in (pa.string(), pa.binary()) and len(
            open_quotes := frame.index[frame[name].str.contains(swallowed_row, na=False)]
        ):
            raise InputError(f"{path}, data row {open_quotes[0] + 1}: a quotation mark is not closed. Remove it.")
    return frame.set_axis(range(layout.width), axis=1)


def _tidy(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop the rows that a spreadsheet adds: bare separators, and totals at the end."""
    if frame[0].hasnans:
        frame = frame.dropna(how="all").reset_index(drop=True)
    while len(frame) and any(str(cell).strip(" :").casefold() in _TOTALS for cell in frame.iloc[-1, :2]):
        frame = frame.iloc[:-1]
    return frame
