"""Changing a trained model without starting over."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from jgdn.data import Data, ReadingConfig, SplitConfig
from jgdn.detector.calibrating import calibrate, with_threshold
from jgdn.detector.learning import learn
from jgdn.detector.model_file import ModelContents
from jgdn.detector.presets import Recipe
from jgdn.detector.training_data import read_newer_data
from jgdn.errors import InputError
from jgdn.scoring import AlarmConfig, ScoringConfig
from jgdn.training import ParallelConfig

_ALARMS = AlarmConfig.names()
_CALIBRATION = [*_ALARMS, *ReadingConfig.names(), *ParallelConfig.names(), "drop_glitches"]
_CALIBRATION += [name for name in ScoringConfig.names() if name != "block_rows"]
_TRAINING = [*_CALIBRATION, *SplitConfig.names(), "epochs", "patience", "batch_size", "seed", "learning_rate"]


def with_alarms(model: ModelContents, settings: Mapping[str, Any]) -> ModelContents:
    recipe = _changed(model.recipe, settings, _ALARMS)
    scorer = with_threshold(model.scorer, model.normal_scores, model.schema, recipe.alarms)
    return dataclasses.replace(model, recipe=recipe, scorer=scorer)


def recalibrated(model: ModelContents, data: Data | Sequence[Data], settings: Mapping[str, Any]) -> ModelContents:
    recipe = _changed(model.recipe, {"exclude": ()} | dict(settings), _CALIBRATION)
    normal = read_newer_data(data, recipe, model.schema, model.origin, model.scorer.scaling, held_out_share=1)
    calibrated = calibrate(normal.scorer(recipe, model.scorer.variables), normal, recipe)
    return dataclasses.replace(model, recipe=recipe, **calibrated._asdict())


def trained_further(
    model: ModelContents, data: Data | Sequence[Data], settings: Mapping[str, Any], progress: bool | None
) -> ModelContents:
    recipe = _changed(model.recipe, {"exclude": ()} | dict(settings), _TRAINING)
    normal = read_newer_data(data, recipe, model.schema, model.origin, model.scorer.scaling, recipe.split.val_fraction)
    return learn(normal, [recipe], progress, model.scorer.variables)[0]


def _changed(recipe: Recipe, settings: Mapping[str, Any], free: list[str]) -> Recipe:
    changed = recipe.changed(settings)
    for name in settings:
        if name not in free:
            need = "newer normal data" if name in _CALIBRATION else "further training" if name in _TRAINING else None
            raise InputError(f"Changing {name} takes {need or 'a new model'}. docs/default.md says what takes what.")
    return changed
