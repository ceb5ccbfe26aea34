"""Training and calibrating on normal data that is ready."""

import logging

from jgdn import training
from jgdn.detector.calibrating import calibrate
from jgdn.detector.model_file import ModelContents
from jgdn.detector.presets import Recipe
from jgdn.detector.progress import epoch_progress
from jgdn.detector.training_data import TrainingData, training_windows
from jgdn.models import Variables

_log = logging.getLogger(__name__)


def learn(
    normal: TrainingData, recipes: list[Recipe], progress: bool | None, initial: Variables | None = None
) -> list[ModelContents]:
    """The recipes differ in their seeds alone. Training goes on from `initial`, where that is given."""
    recipe, seeds = recipes[0], [recipe.training.seed for recipe in recipes]
    # A rate that cannot apply is refused before the training, not after.
    recipe.alarms.rates(dated=normal.schema.row_seconds is not None)
    member, sensors = recipe.member(normal.schema.sensors), len(normal.schema.sensors)
    notes = member.review(sensors)
    scorer = normal.scorer(recipe, {})
    series, train_ends, validation_ends = training_windows(normal, scorer, recipe)
    training.require_same_on_all_hosts((series, train_ends, validation_ends), recipe.settings | {"seed": seeds})

    devices = training.place_training(member, sensors, recipe.training, len(seeds)).describe()
    models = len(seeds) * recipe.training.ensemble
    headline = (
        f"Training {f'{models} models of ' * (models > 1)}{recipe.preset} on {sensors:,} sensors and "
        f"{len(train_ends):,} windows, with {len(validation_ends):,} more to validate; {devices}."
    )
    if recipe.scoring.block_rows > 1:
        _log.info(f"The model sees the median of every {recipe.scoring.block_rows} rows.")
    if recipe.model.precision == "bfloat16" and devices.startswith("cpu"):
        notes.append("precision is bfloat16, which takes effect on a GPU or TPU. This CPU computes in float32.")
    for note in notes:
        _log.warning(note)
    with epoch_progress(headline, recipe.training.epochs, progress if training.is_first_host() else False) as on_epoch:
        runs = training.train_many(
            member, series, train_ends, validation_ends, seeds, recipe.training, on_epoch=on_epoch, initial=initial
        )
    return [
        ModelContents(
            own,
            normal.schema,
            normal.origin,
            *calibrate(scorer.replace(variables=run.variables), normal, recipe),
            run.history,
            run.best_epoch,
            devices,
        )
        for own, run in zip(recipes, runs, strict=True)
    ]
