"""Normal data made ready for a recipe: read, split, mined, and turned into windows."""

import dataclasses
import logging
from collections.abc import Sequence
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Bool, Float, Int

from jgdn import scoring
from jgdn.data import (
    Data,
    Schema,
    Series,
    hold_out,
    read_by_schema,
    read_training_runs,
    reasons_to_drop,
    without_glitches,
)
from jgdn.detector.chunks import as_chunk
from jgdn.detector.presets import Recipe
from jgdn.errors import InputError, listing
from jgdn.models import Variables
from jgdn.training import TrainingSeries

_log = logging.getLogger(__name__)

_LEAST_WINDOWS = 8


class TrainingData(NamedTuple):
    """`series` holds the sensors in use, measured from `origin`."""

    schema: Schema
    series: Series
    held_out: Bool[np.ndarray, " time"]
    origin: Float[np.ndarray, " sensor"]
    scaling: scoring.Scaling

    def scorer(self, recipe: Recipe, variables: Variables) -> scoring.Scorer:
        """For this data, not yet calibrated."""
        module = recipe.build(self.schema.sensors)
        return scoring.Scorer.uncalibrated(module, recipe.scoring, variables, self.scaling, self.series.scored)


def read_training_data(data: Data | Sequence[Data], recipe: Recipe) -> TrainingData:
    schema, series, held_out = _read_and_split(data, recipe, None, recipe.split.val_fraction)
    reference = recipe.mining.shift_reference
    if reference and recipe.mining.max_median_shift is None:
        raise InputError("shift_reference has no effect without max_median_shift. Set that too, say to 0.2.")
    later = read_by_schema(reference, schema, recipe.reading).series if reference else None

    reasons = reasons_to_drop(series, held_out, later, recipe.mining)
    dropped = {schema.sensors[column]: reason for column, reason in reasons.items()}
    explained = [f"{name} ({reason})" for name, reason in dropped.items()]
    if len(dropped) == len(schema.sensors):
        raise InputError(
            f"No numeric column is left to train on: {listing(explained)}. "
            "Check the data, and the settings drop_constant and max_median_shift."
        )
    if dropped:
        _log.warning(f"Sensors left out, and so never watched: {listing(explained, 40)}.")
    series = series.columns(~np.isin(schema.sensors, list(dropped)))
    _require_scored(series)
    sensors = tuple(name for name in schema.sensors if name not in dropped)
    origin, scaling = scoring.fit_scaling(*series.extent, series.mean)
    schema = dataclasses.replace(schema, sensors=sensors, dropped=dropped)
    return TrainingData(schema, series.measured_from(origin), held_out, origin, scaling)


def read_newer_data(
    data: Data | Sequence[Data],
    recipe: Recipe,
    schema: Schema,
    origin: Float[np.ndarray, " sensor"],
    scaling: scoring.Scaling,
    held_out_share: float,
) -> TrainingData:
    """For a model that exists. Its sensors and scaling stay, as its weights depend on them."""
    _, series, held_out = _read_and_split(data, recipe, schema, held_out_share)
    _require_scored(series)
    return TrainingData(schema, series.measured_from(origin), held_out, origin, scaling)


def training_windows(
    data: TrainingData, scorer: scoring.Scorer, recipe: Recipe
) -> tuple[TrainingSeries, Int[np.ndarray, " train"], Int[np.ndarray, " validation"]]:
    """The series as the network sees it, through the same preprocessing as in scoring, and the window ends."""
    rows, block_rows = len(data.series), recipe.scoring.block_rows
    blocks, prepared = _prepare(
        scorer.scaling, scoring.start_blocks(block_rows, len(data.origin)), as_chunk(data.series, 0, rows)
    )
    counted = np.asarray(prepared.observed) & data.series.scored
    age, held_out = np.asarray(prepared.age), data.held_out[np.asarray(blocks.ends)]
    usable = counted.any(1) & (np.arange(len(age)) < np.asarray(blocks.chunk.count))
    train = np.flatnonzero(usable & ~held_out & (age >= recipe.model.window))
    validation = np.flatnonzero(usable & held_out & (age >= scorer.warm_up // block_rows))
    if min(len(train), len(validation)) < _LEAST_WINDOWS:
        share, least = recipe.split.val_fraction, _LEAST_WINDOWS * block_rows
        needed = max(least / share, (least + scorer.warm_up) / (1 - share)) + block_rows
        raise InputError(
            f"Too few rows: {rows:,} give {len(train):,} windows to train on and {len(validation):,} to validate, and "
            f"each needs {_LEAST_WINDOWS}. Give at least {needed:,.0f} rows without gaps, or a shorter window."
        )
    stride = recipe.split.stride
    return TrainingSeries(prepared.values, jax.device_put(counted)), train[::stride], validation[::stride]


def _read_and_split(
    data: Data | Sequence[Data], recipe: Recipe, known: Schema | None, share: float
) -> tuple[Schema, Series, Bool[np.ndarray, " time"]]:
    schema, runs = read_training_runs(
        [data] if isinstance(data, str) or not isinstance(data, Sequence) else data, recipe.reading, known
    )
    series = Series.join(runs)
    if recipe.mining.drop_glitches:
        series = without_glitches(series, schema.sensors)
    return schema, series, hold_out(series, [len(run) for run in runs], share)


def _require_scored(series: Series) -> None:
    if not (series.scored & series.seen).any():
        raise InputError("Every sensor that has readings is unscored. Take at least one out of the setting unscored.")


@jax.jit
def _prepare(
    scaling: scoring.Scaling, state: scoring.BlockState, chunk: scoring.Chunk
) -> tuple[scoring.Blocks, scoring.Prepared]:
    _, blocks = scoring.block_medians(state, chunk)
    return blocks, scoring.prepare(scaling, scoring.start_preprocessing(scaling), blocks.chunk)[1]
