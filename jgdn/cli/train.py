"""`jgdn train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from jgdn.cli import folders, training
from jgdn.cli.assignments import Assignments
from jgdn.files import check_destination


def train(
    data: Annotated[
        list[Path], Argument(help="Tables of normal operation, each a separate run, or a data set's folder.")
    ],
    output: Annotated[Path, training.OUTPUT],
    preset: training.Preset = None,
    seed: training.Seed = None,
    assignments: Assignments = None,
    config: training.Config = None,
    series: folders.Series = None,
    checkpoints: training.Checkpoints = None,
) -> None:
    """Learn what is normal, and write a model."""
    check_destination(output, [*folders.data_files(data), *filter(None, [config])])
    training.check_checkpoints(checkpoints, output)
    settings = training.given_settings(preset, seed, assignments, config)
    recipe = training.recipe_of(settings)
    if folders.is_folder(data, series):
        dataset = folders.dataset_in(data[0], series)
        recipe = training.recipe_of({**dataset.settings, **settings})
        training.train_and_save(dataset.train, recipe, output, checkpoints)
    else:
        training.train_and_save(data, recipe, output, checkpoints)
