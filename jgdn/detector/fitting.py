"""From normal data to a calibrated detector."""

import itertools
import logging
from typing import Any

import numpy as np

from jgdn import scoring, training
from jgdn.data import Data
from jgdn.detector.chunks import score_series
from jgdn.detector.detector import Detector
from jgdn.detector.presets import Recipe
from jgdn.detector.progress import epoch_progress
from jgdn.detector.training_data import TrainingData, read_training_data, training_windows
from jgdn.errors import InputError, listing

_log = logging.getLogger(__name__)


def fit(
    data: Data | list[Data], preset: str = "default", seed: int = 0, *, progress: bool | None = None, **settings: Any
) -> Detector:
    """Learn what is normal from a path, a DataFrame, a [time, sensor] array, or a list of those: separate runs.

    `progress` shows each epoch on stderr; by default it does so in a terminal or a notebook.
    docs/settings.md lists the settings.
    """
    return fit_recipe(data, Recipe.from_preset(preset, settings | {"seed": seed}), progress)


def fit_recipe(data: Data | list[Data], recipe: Recipe, progress: bool | None) -> Detector:
    normal = read_training_data(data, recipe)
    module, sensors = recipe.build(normal.schema.sensors), len(normal.schema.sensors)
    notes = module.review(sensors)
    scorer = scoring.Scorer(module, recipe.scoring, {}, normal.scaling, scoring.uncalibrated(normal.series.scored))
    series, train_ends, validation_ends = training_windows(normal, scorer, recipe)

    devices = training.describe_devices()
    headline = (
        f"Training {recipe.preset} on {sensors:,} sensors and {len(train_ends):,} windows, "
        f"with {len(validation_ends):,} more to validate; {devices}."
    )
    if recipe.scoring.block_rows > 1:
        _log.info(f"The model sees the median of every {recipe.scoring.block_rows} rows.")
    for note in notes:
        _log.warning(note)
    with epoch_progress(headline, recipe.training.epochs, progress) as on_epoch:
        trained = training.train(module, series, train_ends, validation_ends, recipe.training, on_epoch=on_epoch)
    scorer = calibrate(scorer.replace(variables=trained.variables), normal)
    return Detector(recipe, normal.schema, normal.origin, scorer, trained.history, trained.best_epoch, devices)


def calibrate(scorer: scoring.Scorer, normal: TrainingData) -> scoring.Scorer:
    """Calibrate through the very function that scores, on the held-out rows and the warm-up before them."""
    so_far = np.cumsum(normal.held_out)
    ahead = so_far[np.minimum(np.arange(len(so_far)) + scorer.warm_up, len(so_far) - 1)]
    needed = normal.held_out | (ahead > so_far)
    series, judged = normal.series.rows(needed), normal.held_out[needed]

    if scorer.config.normalise:
        residuals = score_series(scorer, series, ["residual"])["residual"][judged]
        scorer = scorer.replace(calibration=scoring.calibrate_errors(residuals, series.scored, scorer.config))
    scores = score_series(scorer, series, ["score"])["score"][judged]
    if np.isnan(scores).all():
        raise InputError(f"Too few rows: none of the {judged.sum():,} held out gets a score. Give more data.")
    if unjudged := list(itertools.compress(normal.schema.sensors, series.scored != scorer.calibration.scored)):
        _log.warning(f"Never scored, as the validation rows have no reading of them: {listing(unjudged)}.")
    return scorer.replace(calibration=scoring.calibrate_threshold(scorer.calibration, scores, scorer.config))
