"""From normal data to a calibrated detector."""

import dataclasses
import logging
from typing import Any

import jax
import numpy as np
from jaxtyping import Bool, Int

from jgdn import scoring, training
from jgdn.data import Data, Schema, Series, read_training_runs
from jgdn.detector.chunks import as_chunk, find_origin, from_origin, score_series
from jgdn.detector.detector import Detector
from jgdn.detector.presets import Recipe
from jgdn.detector.progress import epoch_progress
from jgdn.errors import InputError, listing

_log = logging.getLogger(__name__)
_prepare = jax.jit(scoring.prepare)

_LEAST_WINDOWS = 8


def fit(
    data: Data | list[Data], preset: str = "default", seed: int = 0, *, progress: bool | None = None, **settings: Any
) -> Detector:
    """Learn what is normal from a path, a DataFrame, a [time, sensor] array, or a list of those: separate runs.

    `progress` shows each epoch on stderr; by default it does so in a terminal or a notebook.
    docs/settings.md lists the settings.
    """
    return fit_recipe(data, Recipe.from_preset(preset, settings | {"seed": seed}), progress)


def fit_recipe(data: Data | list[Data], recipe: Recipe, progress: bool | None) -> Detector:
    schema, runs = read_training_runs(data if isinstance(data, list | tuple) else [data], recipe.reading)
    # The end of every run validates, so that calibration sees each of them.
    held_out = np.concatenate([np.arange(len(run)) >= len(run) * (1 - recipe.split.val_fraction) for run in runs])
    schema, series = _without_empty_sensors(schema, Series.join(runs))
    origin = find_origin(series)
    series = from_origin(series, origin)
    scaling = scoring.fit_scaling(series.values, series.observed)
    module = recipe.build(schema.sensors)
    scorer = scoring.Scorer(module, recipe.scoring, {}, scaling, scoring.uncalibrated(series.scored))

    _, prepared = _prepare(scaling, scoring.start_preprocessing(scaling), as_chunk(series, 0, len(series)))
    counted = np.asarray(prepared.observed) & series.scored
    train_ends, validation_ends = _window_ends(np.asarray(prepared.age), counted.any(1), held_out, recipe, scorer)
    devices = training.describe_devices()
    _log.info(
        f"Training {recipe.preset} on {len(schema.sensors):,} sensors and {len(train_ends):,} windows, "
        f"with {len(validation_ends):,} more to validate; {devices}."
    )
    for note in module.notes(len(schema.sensors)):
        _log.warning(note)
    with epoch_progress(recipe.training.epochs, progress) as on_epoch:
        targets = training.TrainingSeries(prepared.values, jax.device_put(counted))
        trained = training.train(module, targets, train_ends, validation_ends, recipe.training, on_epoch=on_epoch)

    scorer = _calibrated(scorer.replace(variables=trained.variables), series, held_out)
    if unjudged := list(np.compress(series.scored & ~np.asarray(scorer.calibration.scored), schema.sensors)):
        _log.warning(f"Never scored, as the validation rows have no reading of them: {listing(unjudged)}.")
    return Detector(recipe, schema, origin, scorer, trained.history, trained.best_epoch, devices)


def _without_empty_sensors(schema: Schema, series: Series) -> tuple[Schema, Series]:
    seen = series.seen
    if not seen.any():
        raise InputError("The training data has no numeric column with a reading in it.")
    if not seen.all():
        _log.warning(f"Left out, as they have no readings: {listing(list(np.compress(~seen, schema.sensors)))}.")
    sensors = tuple(name for name, keep in zip(schema.sensors, seen, strict=True) if keep)
    return dataclasses.replace(schema, sensors=sensors), series.columns(seen)


def _window_ends(
    age: Int[np.ndarray, " time"],
    has_target: Bool[np.ndarray, " time"],
    held_out: Bool[np.ndarray, " time"],
    recipe: Recipe,
    scorer: scoring.Scorer,
) -> tuple[Int[np.ndarray, " train"], Int[np.ndarray, " validation"]]:
    train = np.flatnonzero(has_target & ~held_out & (age >= recipe.model.window))
    validation = np.flatnonzero(has_target & held_out & (age >= scorer.warm_up))
    if min(len(train), len(validation)) < _LEAST_WINDOWS:
        share = recipe.split.val_fraction
        needed = max(_LEAST_WINDOWS / share, (_LEAST_WINDOWS + scorer.warm_up) / (1 - share))
        raise InputError(
            f"Too few rows: {len(held_out):,} give {len(train):,} windows to train on and {len(validation):,} to "
            f"validate, and each needs {_LEAST_WINDOWS}. Give at least {needed + 1:,.0f} rows without gaps, "
            "or a shorter window."
        )
    return train[:: recipe.split.stride], validation


def _calibrated(scorer: scoring.Scorer, series: Series, held_out: Bool[np.ndarray, " time"]) -> scoring.Scorer:
    """Calibrate through the very function that scores, on the held-out rows and the warm-up before them."""
    so_far = np.cumsum(held_out)
    ahead = so_far[np.minimum(np.arange(len(series)) + scorer.warm_up, len(series) - 1)]
    needed = held_out | (ahead > so_far)
    series, judged = series.rows(needed), held_out[needed]
    residuals = score_series(scorer, series, ["residual"])["residual"]
    scorer = scorer.replace(calibration=scoring.calibrate_errors(residuals[judged], series.scored, scorer.config))
    scores = score_series(scorer, series, ["score"])["score"]
    return scorer.replace(calibration=scoring.calibrate_threshold(scorer.calibration, scores[judged]))
