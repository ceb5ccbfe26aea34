"""From tables to series: learning a schema from training data, and reading later data by it."""

import dataclasses
import logging
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from jaxtyping import Float, Int

from jgdn.data import columns as roles
from jgdn.data.columns import ReadingConfig
from jgdn.data.numbers import to_numbers
from jgdn.data.series import Series
from jgdn.data.table import Data, Table, numbered, read_table
from jgdn.data.timeline import Timeline, read_timeline
from jgdn.errors import InputError, listing

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Schema:
    """What the training data looked like. `sensors` are those of its numeric `columns` that the model uses,
    and `dropped` gives the reason for each of the others.

    `step` is the usual time between rows: in seconds if `dated`, and otherwise in the time column's own unit.
    """

    columns: tuple[str, ...]
    sensors: tuple[str, ...]
    time_columns: tuple[str, ...] = ()
    date_format: str | None = None
    step: float | None = None
    dated: bool = False
    dropped: dict[str, str] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True)
class Reading:
    """A series and the table that it came from, which has `length` rows, each with its `time`.

    `rows` is each series row's place in the table, or None where all are in use and in order.
    """

    series: Series
    source: str
    rows: Int[np.ndarray, " time"] | None
    length: int
    time: pd.Series | None


def read_training_runs(runs: Sequence[Data], config: ReadingConfig) -> tuple[Schema, list[Series]]:
    """The first run sets the schema, and the others must fit it."""
    if not runs:
        raise InputError("There is no data to train on. Give at least one file, DataFrame or array.")
    table = read_table(runs[0], config.decimal_mark)
    set_aside = roles.require_columns(table, config.ignore, "ignored column")
    set_aside += roles.require_columns(table, [config.label_column] if config.label_column else [], "label")
    if config.time_column:
        times = roles.require_columns(table, [config.time_column], "time column")
    else:
        times = roles.time_columns(table, [index for index in range(len(table.names)) if index not in set_aside])
    sensors = _sensor_columns(table, set_aside + times)
    names = tuple(table.names[position] for position in sensors)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{table.source} has several columns named {listing(repeated)}. Rename them.")

    schema, timeline = Schema(names, names), None
    if times:
        timeline = read_timeline(table, times, config.date_format, None)
        time_names = tuple(table.names[position] for position in times)
        schema = Schema(names, names, time_names, timeline.date_format, timeline.usual_step(), timeline.dated)
    first = _assemble(table, sensors, timeline, schema)
    return schema, [first.series, *(read_by_schema(run, schema, config).series for run in runs[1:])]


def read_by_schema(data: Data, schema: Schema, config: ReadingConfig) -> Reading:
    table = read_table(data, config.decimal_mark)
    ignored = list(roles.find_columns(table, config.ignore).values())
    sensors = _match_sensors(table, schema, ignored)
    times = roles.time_columns(table, sorted(set(range(len(table.names))) - {*sensors, *ignored}))
    as_in_training = list(roles.find_columns(table, schema.time_columns).values())
    if len(as_in_training) == len(schema.time_columns) and not set(as_in_training) <= set(times):
        times = as_in_training
    timeline = read_timeline(table, times, config.date_format, schema.date_format) if times else None
    return _assemble(table, sensors, timeline, schema)


def _sensor_columns(table: Table, set_aside: list[int]) -> list[int]:
    sensors, passed_over = [], []
    for position, name in enumerate(table.names):
        column = table.frame[position]
        if position in set_aside or roles.is_row_number(name, column):
            continue
        if roles.is_label_name(name):
            passed_over.append(f"{name} (a label)")
        elif roles.is_time_name(name):
            passed_over.append(f"{name} (a time)")
        elif _is_text(*to_numbers(column, table.decimal)):
            passed_over.append(f"{name} (text)")
        else:
            sensors.append(position)
    if not sensors:
        raise InputError(
            f"{table.source} has no numeric column to use as a sensor, among {listing(table.names)}. "
            "Give one column of numbers for each sensor."
        )
    if passed_over:
        _log.info(f"{table.source}: not sensors: {listing(passed_over)}.")
    return sensors


def _is_text(values: Float[np.ndarray, " time"], words: pd.Series) -> bool:
    """A failed sensor repeats a few words, however often. A comment or a name has hardly any numbers."""
    numbers = np.isfinite(values).sum() if len(words) else 0
    return len(words) > 0 and (numbers <= words.nunique() or 20 * numbers < len(words))


def _match_sensors(table: Table, schema: Schema, ignored: list[int]) -> list[int]:
    """By name where both sides have names, and otherwise by position."""
    if not table.named:
        given = [index for index in range(len(table.names)) if index not in ignored]
        if set(schema.columns) <= set(table.names) and (
            ignored or schema.time_columns or len(given) == len(schema.columns)
        ):
            return [int(name) for name in schema.sensors]
    elif list(schema.columns) == numbered(len(schema.columns)) and schema.columns[0] not in table.names:
        given = _sensor_columns(table, ignored + roles.time_columns(table, range(len(table.names))))
    else:
        return roles.require_columns(table, schema.sensors, "sensor")
    if len(given) != len(schema.columns):
        raise InputError(
            f"{table.source} has {len(given)} columns, but the training data had {len(schema.columns)} sensors. "
            f"Give them all, in this order: {listing(schema.columns)}."
        )
    position = dict(zip(schema.columns, given, strict=True))
    return [position[name] for name in schema.sensors]


def _assemble(table: Table, sensors: list[int], timeline: Timeline | None, schema: Schema) -> Reading:
    values = _values(table, sensors)
    length = len(values)
    if timeline is None:
        return Reading(Series.of(values, np.arange(length) == 0), table.source, None, length, None)
    starts = timeline.starts(schema.step if timeline.dated == schema.dated else None, table.source)
    rows = None if np.array_equal(timeline.rows, np.arange(length)) else timeline.rows
    series = Series.of(values if rows is None else values[rows], starts)
    return Reading(series, table.source, rows, length, timeline.shown)


def _values(table: Table, sensors: list[int]) -> Float[np.ndarray, "time sensor"]:
    frame = table.frame if sensors == list(range(len(table.names))) else table.frame[sensors]
    if all(kind in (np.float32, np.float64) for kind in frame.dtypes):
        return frame.to_numpy()
    values = np.empty(frame.shape, order="F")
    strays = []
    for index, position in enumerate(sensors):
        values[:, index], words = to_numbers(frame[position], table.decimal)
        if len(words):
            strays.append(
                f"{len(words):,} in {table.names[position]} (data row {words.index[0] + 1}: {words.iloc[0][:30]!r})"
            )
    if strays:
        _log.warning(f"{table.source}: cells that are no numbers count as missing: {listing(strays, 3)}.")
    return values
