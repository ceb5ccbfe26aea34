"""A publisher's table as a run: a time, and sensors as numbers."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from jgdn.data.columns import require_columns
from jgdn.data.datasets.dataset import TIME
from jgdn.data.dates import parse_dates
from jgdn.data.formats.frame import numbered
from jgdn.data.pieces import Pieces
from jgdn.data.sensors import SensorReader, warn_of_strays
from jgdn.data.table import Table, read_table
from jgdn.data.times import stripped
from jgdn.errors import InputError

# The key in `DataFrame.attrs`, which Parquet keeps, for what became of cells that were no numbers.
STRAYS = "strays"


def read_sensors(table: Table, columns: Mapping[str, int], dtype: type = np.float64) -> pd.DataFrame:
    """`columns` gives each sensor's position. Holes stay holes."""
    reader = SensorReader(list(columns.items()), table.decimal)
    run = pd.DataFrame(reader.read(table.frame, dtype), table.frame.index, list(columns), copy=False)
    if reader.strays:
        run.attrs[STRAYS] = reader.strays
    return run


def report_strays(run: pd.DataFrame, path: Path) -> pd.DataFrame:
    warn_of_strays(str(path), run.attrs.pop(STRAYS, ""))
    return run


def read_named(table: Table, sensors: Sequence[str]) -> pd.DataFrame:
    columns = dict(zip(sensors, require_columns(table, sensors, "sensor"), strict=True))
    return report_strays(read_sensors(table, columns), Path(table.source))


def read_timed(table: Table, sensors: Sequence[str], time_column: str, date_format: str) -> pd.DataFrame:
    run = read_named(table, sensors)
    run.insert(0, TIME, read_times(table, require_columns(table, [time_column], "time column"), date_format))
    return run


def read_matrix(path: Path, width: int | None = None) -> pd.DataFrame:
    """A file of bare numbers, with its columns named "0", "1", ..."""
    table = read_table(path)
    if width is not None and len(table.names) != width:
        raise InputError(f"{path} has {len(table.names)} columns, where {width} belong. Unpack the data set again.")
    names = numbered(len(table.names))
    return report_strays(read_sensors(table, {name: int(name) for name in names}), path)


def read_times(table: Table, columns: Sequence[int], date_format: str) -> pd.Series:
    """From one column, or a date and a clock column. `date_format` is the publisher's; a copy may have another."""
    first, *clocks = (table.frame[position] for position in columns)
    if pd.api.types.is_datetime64_any_dtype(first) and not clocks:
        return first.dt.as_unit("us")
    text = stripped(first)
    for clock in clocks:
        text = text + " " + clock.astype("string").str.strip()
    place = f"{table.source}, column {table.names[columns[0]]!r}"
    if not text.count():
        raise InputError(f"{place} is empty. Use the publisher's file, unedited.")
    try:
        return parse_dates(Pieces([text]), place, date_format, None)[0][0]
    except InputError:
        return parse_dates(Pieces([text]), place, None, date_format)[0][0]
