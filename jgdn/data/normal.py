"""Training data: the normal rows of every run, and which of their sensors are judged."""

import dataclasses
import functools
import logging
from collections.abc import Sequence

import numpy as np

from jgdn.data.config import ReadingConfig
from jgdn.data.periods import rows_within
from jgdn.data.reading import Reading, read_by_schema, read_first
from jgdn.data.schema import Schema, sensor_mask
from jgdn.data.series import Series
from jgdn.data.table import Data
from jgdn.errors import InputError, listing

_log = logging.getLogger(__name__)


def read_training_runs(
    runs: Sequence[Data], config: ReadingConfig, known: Schema | None = None
) -> tuple[Schema, list[Series]]:
    """Unless the schema is `known`, the first run sets it. The others must fit it."""
    if not runs:
        raise InputError("There is no data to train on. Give at least one file, DataFrame or array.")
    read = functools.partial(read_by_schema, config=config)
    schema, first = (known, read(runs[0], known)) if known else read_first(runs[0], config)
    table = first.table
    if others := [
        f"{table.names[place]} ({what})" for place, what in first.roles.passed_over.items() if what == "text"
    ]:
        _log.info(f"{table.source}: not sensors: {listing(others, 40)}.")
    scored = ~sensor_mask(schema, config.unscored, "unscored sensor", table.source)

    readings = [first, *(read(run, schema) for run in runs[1:])]
    unused = set(config.exclude)
    normal = [dataclasses.replace(_normal_rows(reading, config, unused), scored=scored) for reading in readings]
    if unused:
        raise InputError(f"exclude {'->'.join(min(unused))!r} holds no row of the data. Correct or remove it.")
    if not any(map(len, normal)):
        raise InputError(
            f"{table.source}: every row is labelled as an anomaly or excluded. Train on normal operation. "
            "If the labels mean something else, set normal_label, or ignore their column."
        )
    return schema, [series for series in normal if len(series)]


def _normal_rows(reading: Reading, config: ReadingConfig, unused: set[tuple[str, str]]) -> Series:
    """Takes each period that holds a row out of `unused`."""
    source, times = reading.table.source, reading.timeline.times if reading.timeline else None
    labelled = reading.anomalous(config.normal_label)
    excluded = np.zeros_like(labelled)
    for period in config.exclude:
        within = reading.in_use(rows_within(period, times, reading.length, source))
        excluded |= within
        if within.any():
            unused.discard(period)
    columns = listing([repr(reading.table.names[position]) for position in reading.roles.labels])
    for rows, reason in (labelled, f"labelled as anomalies in {columns}"), (excluded, "in excluded periods"):
        if rows.any():
            _log.warning(f"{source}: left out of training and calibration: {rows.sum():,} rows {reason}.")
    return reading.series.rows(~(labelled | excluded))
