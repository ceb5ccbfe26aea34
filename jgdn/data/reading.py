"""From tables to series: learning a schema from the first, and reading later ones by it."""

import dataclasses
import functools
import itertools
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float, Int, Shaped

from jgdn.data.config import ReadingConfig
from jgdn.data.labels import anomalous_rows
from jgdn.data.long_form import widen
from jgdn.data.pieces import Pieces
from jgdn.data.roles import Roles, assign_roles
from jgdn.data.schema import Schema, match_roles
from jgdn.data.sensors import SensorReader, warn_of_strays
from jgdn.data.series import Series
from jgdn.data.table import Data, OpenTable, Table, open_table
from jgdn.data.timeline import Timeline, Timelines
from jgdn.errors import InputError, listing


@dataclasses.dataclass(frozen=True)
class Reading:
    """A series and the table that it came from, of whose cells only the labels are kept.

    `rows` is each series row's place in the table, or None where all are in use and in order.
    Where the table is a piece of a longer one, `first_row` is its place there, and all else counts from its own start.
    """

    series: Series
    table: Table
    roles: Roles
    timeline: Timeline | None
    rows: Int[np.ndarray, " time"] | None
    first_row: int = 0

    @property
    def length(self) -> int:
        return len(self.table.frame)

    @property
    def time(self) -> pd.Series | None:
        return self.timeline.times.shown if self.timeline else None

    def in_use(self, marks: Shaped[np.ndarray, " row"]) -> Shaped[np.ndarray, " time"]:
        """From one entry for each row of the table to one for each row of the series."""
        return marks if self.rows is None else marks[self.rows]

    def anomalous(self, normal_label: str | None) -> Bool[np.ndarray, " time"]:
        """The rows of the series that any label column marks."""
        marks = [anomalous_rows(self.table, position, normal_label) for position in self.roles.labels]
        return self.in_use(np.any([np.zeros(self.length, bool), *marks], axis=0))


def read_first(data: Data, config: ReadingConfig) -> tuple[Schema, Reading]:
    """Read data of which nothing is known yet."""
    with _open_wide(data, config, None, in_pieces=False) as opened:
        table = opened.whole()
        roles = assign_roles(table, config)
        names = tuple(table.names[position] for position in roles.sensors)
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"{table.source} has several columns named {listing(repeated)}. Rename them.")
        schema, timelines = Schema(names, names), None
        if roles.times:
            timelines = Timelines(opened, roles.times, config.date_format, None)
            time_names, times = tuple(table.names[position] for position in roles.times), timelines.times
            schema = Schema(names, names, time_names, times.date_format, timelines.step, times.dated)
        (reading,) = _readings(opened, roles, timelines, schema)
    return schema, reading


def read_by_schema(data: Data, schema: Schema, config: ReadingConfig) -> Reading:
    (reading,) = _read(data, schema, config, in_pieces=False)
    return reading


def read_pieces(data: Data, schema: Schema, config: ReadingConfig) -> Iterator[Reading]:
    """What `read_by_schema` gives, without the labels, in time order and in pieces whose size is bounded.

    Whatever rests on the times is settled, and warned of or refused, before the first piece.
    """
    return _read(data, schema, config, in_pieces=True)


def _read(data: Data, schema: Schema, config: ReadingConfig, in_pieces: bool) -> Iterator[Reading]:
    with _open_wide(data, config, schema.date_format, in_pieces) as opened:
        roles = match_roles(opened, schema, config)
        # What a label means depends on all the others.
        roles = roles._replace(labels=[]) if in_pieces else roles
        formats = config.date_format, schema.date_format
        timelines = Timelines(opened, roles.times, *formats) if roles.times else None
        yield from _readings(opened, roles, timelines, schema)


@contextmanager
def _open_wide(data: Data, config: ReadingConfig, learned: str | None, in_pieces: bool) -> Iterator[OpenTable]:
    with open_table(data, config.decimal_mark, config.sheet, in_pieces) as opened:
        yield widen(opened, config, learned)


def _readings(opened: OpenTable, roles: Roles, timelines: Timelines | None, schema: Schema) -> Iterator[Reading]:
    step = schema.step if timelines and timelines.times.dated == schema.dated else None
    if timelines:
        timelines.judge_rate(step)
    pieces = _pieces(opened, roles)
    if timelines and timelines.newest_first and opened.in_pieces:
        kept = Pieces(pd.DataFrame(values, labels.index, copy=False) for values, labels in pieces)
        pieces = ((frame.to_numpy(), frame[[]]) for frame in map(kept.__getitem__, timelines.order))
    for (values, labels), timeline in zip(pieces, timelines or itertools.repeat(None), strict=bool(timelines)):
        starts = timeline.starts(step) if timeline else labels.index.to_numpy() == 0
        rows = None if timeline is None or np.array_equal(timeline.rows, np.arange(len(values))) else timeline.rows
        series = Series.of(values if rows is None else values[rows], starts)
        table = opened.head.holding(labels.reset_index(drop=True))
        yield Reading(series, table, roles, timeline, rows, int(labels.index[0]))


def _pieces(opened: OpenTable, roles: Roles) -> Iterator[tuple[Float[np.ndarray, "time sensor"], pd.DataFrame]]:
    """The readings and the labels, in the table's order."""
    table, sensors = opened.head, roles.sensors
    again = functools.partial(opened.frames, sensors) if opened.in_pieces else None
    reader = SensorReader([(table.names[place], place) for place in sensors], table.decimal, again)
    for frame in opened.frames(None):
        cells = frame if sensors == list(range(len(table.names))) else frame[sensors]
        # Neighbouring columns of one array come back as a view of it.
        are_floats = all(kind in (np.float32, np.float64) for kind in set(cells.dtypes))
        # A copy of the few columns still needed lets the rest be freed.
        yield cells.to_numpy() if are_floats else reader.read(cells), frame[roles.labels].copy()
    warn_of_strays(table.source, reader.strays)
