"""Scoring a table, whole or in pieces."""

import dataclasses
import itertools
import logging
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from jgdn.data import PER_FILE, Data, Reading, ReadingConfig, read_by_schema, read_pieces, sensor_mask
from jgdn.detector.chunks import Feed
from jgdn.detector.model_file import ModelContents
from jgdn.detector.result import Result
from jgdn.errors import listing
from jgdn.scoring import Stretch
from jgdn.settings import refuse_unknown
from jgdn.training import ParallelConfig

_log = logging.getLogger(__name__)


def score_data(
    model: ModelContents, data: Data, shelved: Sequence[str], settings: Mapping[str, object], in_pieces: bool
) -> Iterator[Result]:
    refuse_unknown(settings, [*PER_FILE, *ParallelConfig.names()], "Scoring")
    schema, settings = model.schema, {**model.recipe.settings, **settings}
    muted = sensor_mask(schema, [shelved] if isinstance(shelved, str) else shelved, "shelved sensor")
    model = dataclasses.replace(model, scorer=model.scorer.shelving(muted))
    feed, config, unseen = Feed(model.scorer, ParallelConfig.pick(settings)), ReadingConfig.pick(settings), ~muted
    for reading in read_pieces(data, schema, config) if in_pieces else [read_by_schema(data, schema, config)]:
        unseen, source = unseen & ~reading.series.seen, reading.table.source
        yield Result(model, _score(model, feed, reading), source, reading.first_row, reading.length, reading.time)
    if silent := list(itertools.compress(schema.sensors, unseen)):
        _log.warning(f"{source}: not watched, as they have no readings: {listing(silent)}.")


def _score(model: ModelContents, feed: Feed, reading: Reading) -> Stretch:
    series, outputs = reading.series, ["score", "alarm", "sensor_scores", "observed", "expected"]
    outputs += ["accepted"] * bool(model.scorer.config.accept_after)
    arrays = feed.score_all(series.measured_from(model.origin), outputs)
    if model.origin.any():
        arrays |= {name: arrays[name] + model.origin for name in ("observed", "expected")}
    arrays.setdefault("accepted", np.broadcast_to(False, series.observed.shape))
    rows = reading.in_use(np.arange(reading.length))
    time = None if reading.time is None else pd.Index(reading.time)[rows]
    return Stretch(reading.first_row + rows, time, present=series.observed, **arrays)
