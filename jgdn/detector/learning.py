"""Training and calibrating on normal data that is ready."""

import logging

import numpy as np
from jaxtyping import Int

from jgdn import training
from jgdn.detector.calibrating import calibrate
from jgdn.detector.model_file import ModelContents
from jgdn.detector.presets import Recipe
from jgdn.detector.progress import epoch_progress
from jgdn.detector.training_data import TrainingData, training_windows
from jgdn.files import PathLike
from jgdn.models import Variables

_log = logging.getLogger(__name__)


def learn(
    normal: TrainingData,
    recipes: list[Recipe],
    progress: bool | None,
    initial: Variables | None = None,
    checkpoints: PathLike | None = None,
) -> list[ModelContents]:
    """The recipes differ in their seeds alone. Training goes on from `initial`, where that is given."""
    recipe, seeds = recipes[0], [recipe.training.seed for recipe in recipes]
    # A rate that cannot apply is refused before the training, not after.
    recipe.alarms.rates(dated=normal.schema.row_seconds is not None)
    member, sensors = recipe.member(normal.schema.sensors), len(normal.schema.sensors)
    notes = member.review(sensors)
    scorer = normal.scorer(recipe, {})
    series, train_ends, validation_ends = training_windows(normal, scorer, recipe)
    shared = recipe.settings | {"seed": seeds, "checkpoints": checkpoints is not None}
    training.require_same_on_all_hosts((series, train_ends, validation_ends), shared)
    saving = None
    if checkpoints is not None:
        saving = training.Checkpoints(checkpoints, _identity(normal, recipe, seeds, train_ends, validation_ends))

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
            member,
            series,
            train_ends,
            validation_ends,
            seeds,
            recipe.training,
            on_epoch=on_epoch,
            initial=initial,
            checkpoints=saving,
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


def _identity(
    normal: TrainingData, recipe: Recipe, seeds: list[int], *ends: Int[np.ndarray, " _"]
) -> training.Identity:
    """All that the weights depend on. Devices, calibration and alarms are free, and training judges when to stop."""
    settings = {"network": recipe.network, "seed": seeds if len(seeds) > 1 else seeds[0]}
    settings |= {name: recipe.settings[name] for name in ("batch_size", "ensemble", "block_rows")}
    # Of the readings as they came, since another device may round the scaled ones otherwise.
    series = normal.series
    readings = np.where(series.observed, series.values, 0), series.observed, series.starts, series.scored
    windows = [part.astype(np.int64) for part in ends]
    data = {"sensors": normal.schema.sensors, "rows": len(series)}
    data |= {"checksum of readings": training.checksum(readings), "checksum of windows": training.checksum(windows)}
    # Smoothing lengthens the warm-up, which validation leaves out.
    reading = vars(recipe.reading) | vars(recipe.mining) | {"smoothing": recipe.scoring.smoothing}
    return training.Identity(settings | vars(recipe.model) | vars(recipe.split), data, reading)
