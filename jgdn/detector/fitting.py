"""From normal data to a calibrated detector."""

from collections.abc import Sequence
from typing import Any

from jgdn.data import Data
from jgdn.detector.detector import Detector
from jgdn.detector.learning import learn
from jgdn.detector.presets import Recipe
from jgdn.detector.training_data import read_training_data
from jgdn.errors import InputError
from jgdn.files import PathLike
from jgdn.models import Forecaster


def fit(
    data: Data | Sequence[Data],
    preset: str | Forecaster = "default",
    seed: int = 0,
    *,
    progress: bool | None = None,
    checkpoints: PathLike | None = None,
    **settings: Any,
) -> Detector:
    """Learn what is normal from a path, a DataFrame, a [time, sensor] array, or a list of those: separate runs.

    `preset` is a name, or a module of your own. `progress` shows each epoch on stderr; by default
    it does so in a terminal or a notebook. With a folder for `checkpoints`, the same call again resumes.
    docs/settings.md lists the settings.
    """
    return fit_recipe(data, Recipe.from_preset(preset, settings | {"seed": seed}), progress, checkpoints)


def fit_many(
    data: Data | Sequence[Data],
    seeds: Sequence[int],
    preset: str | Forecaster = "default",
    *,
    progress: bool | None = None,
    checkpoints: PathLike | None = None,
    **settings: Any,
) -> list[Detector]:
    """`fit` for each seed, with all models trained at once. One small model cannot fill a GPU; sixteen can."""
    if not len(seeds) or "seed" in settings:
        raise InputError("fit_many needs at least one seed in `seeds`, and takes no setting `seed`.")
    recipes = [Recipe.from_preset(preset, settings | {"seed": seed}) for seed in seeds]
    return _fit_all(data, recipes, progress, checkpoints)


def fit_recipe(
    data: Data | Sequence[Data], recipe: Recipe, progress: bool | None, checkpoints: PathLike | None = None
) -> Detector:
    return _fit_all(data, [recipe], progress, checkpoints)[0]


def _fit_all(
    data: Data | Sequence[Data], recipes: list[Recipe], progress: bool | None, checkpoints: PathLike | None
) -> list[Detector]:
    models = learn(read_training_data(data, recipes[0]), recipes, progress, checkpoints=checkpoints)
    return [Detector(**vars(model)) for model in models]
