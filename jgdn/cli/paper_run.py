"""The command behind the scripts that go from a testbed's files to a trained model and its test figures."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from jgdn.cli import folders, training
from jgdn.cli.assignments import Assignments
from jgdn.cli.printing import say, show_facts
from jgdn.cli.running import run
from jgdn.errors import InputError
from jgdn.files import check_destination

if TYPE_CHECKING:
    from jgdn.data.datasets import Dataset
    from jgdn.detector import Detector

_SIMULATED_MODEL = Path("simulated.jgdn")


def train_as_in_paper(name: str) -> None:
    """Run the command for this data set. The user's settings override the paper's."""
    app = Typer(add_completion=False, pretty_exceptions_enable=False)

    @app.command()
    def command(
        folder: Annotated[Path | None, Argument(help="The folder from iTrust, as it came.")] = None,
        output: Annotated[Path | None, training.OUTPUT] = None,
        preset: training.Preset = None,
        seed: training.Seed = None,
        assignments: Assignments = None,
        config: training.Config = None,
        checkpoints: training.Checkpoints = None,
        variant: Annotated[str | None, Option(metavar="NAME", help="The release, where there are several.")] = None,
        medians: Annotated[bool, Option(help="GDN's ten-second medians, less the first six hours.")] = True,
        simulate: Annotated[bool, Option("--simulate", help="Run on generated files, in place of a folder.")] = False,
        size: Annotated[float | None, Option(metavar="SHARE", help="Of the generated files; 1 is full size.")] = None,
    ) -> None:
        """Train GDN at its paper's settings, write the model, and print its figures on the test period."""
        from jgdn.data.datasets import gdn_sizes

        _check_source(name, folder, simulate, size)
        for destination in [output] if output else [Path(f"{name}.jgdn"), _SIMULATED_MODEL]:
            check_destination(destination, folders.data_files(list(filter(None, [folder, config]))))
            training.check_checkpoints(checkpoints, destination)
        given = {"preset": "gdn"} | training.given_settings(preset, seed, assignments, config)
        chosen = gdn_sizes(name, str(given["preset"])) | given
        # A wrong setting is refused before minutes of reading.
        if training.recipe_of(chosen).scoring.block_rows > 1 and medians and "block_rows" in given:
            raise InputError("block_rows would take medians of medians. Add --no-medians.")

        dataset = _load(name, folder, variant, medians, size)
        output = output or (_SIMULATED_MODEL if dataset.simulated else Path(f"{name}.jgdn"))
        recipe = training.recipe_of({**dataset.settings, **chosen})
        detector = training.train_and_save(dataset.train, recipe, output, checkpoints)
        _show_figures(detector, dataset)

    run(app)


def _check_source(name: str, folder: Path | None, simulate: bool, size: float | None) -> None:
    from jgdn.data.datasets import how_to_get

    if folder and (simulate or size is not None):
        raise InputError("--simulate and --size are for generated files. Give them or a folder, not both.")
    if not folder and not simulate:
        raise InputError(f"Name the folder with the data. {how_to_get(name)} Until then, try --simulate.")


def _load(name: str, folder: Path | None, variant: str | None, medians: bool, size: float | None) -> "Dataset":
    from jgdn.data.datasets import choose_variant, load_dataset, write_simulated

    if folder:
        return load_dataset(name, folder, variant=variant, medians=medians)[0]
    with tempfile.TemporaryDirectory() as scratch:
        say("Writing simulated files.", stderr=True)
        write_simulated(choose_variant(name, variant), scratch, size)
        return load_dataset(name, scratch, medians=medians)[0]


def _show_figures(detector: "Detector", dataset: "Dataset") -> None:
    from jgdn.evaluation import measure

    (test,) = dataset.test
    result = detector.score(test.readings)
    figures = measure(test.labels, result.score, result.alarm)
    say(f"Test figures on {dataset.name}, at the threshold from validation and with no point adjustment:")
    show_facts(
        {
            "Rows": f"{len(test.labels):,}, of which {test.labels.mean():.2%} are attacks",
            "Average precision": f"{figures.average_precision:.3f}",
            "Precision": f"{figures.precision:.3f}",
            "Recall": f"{figures.recall:.3f}",
            "F1": f"{figures.f1:.3f}",
            "Attacks found": f"{figures.events_found} of {figures.events}",
            "False alarms": f"{figures.false_alarms:,}; {figures.normal_rows_flagged:.2%} of normal rows are flagged",
        }
    )
