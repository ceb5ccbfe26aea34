"""`jgdn inspect`."""

import zipfile
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from jgdn.cli import folders
from jgdn.cli.assignments import ReadingAssignments, parse_assignments
from jgdn.cli.printing import say, show_facts, show_table
from jgdn.errors import InputError, listing
from jgdn.files import check_destination
from jgdn.settings import refuse_unknown


def inspect(
    file: Annotated[Path, Argument(help="A data file, a data set's folder or a model.")],
    graph: Annotated[
        Path | None, Option(metavar="FILE", help="Write a model's graph here: .csv, .parquet or .graphml.")
    ] = None,
    assignments: ReadingAssignments = None,
    series: folders.Series = None,
) -> None:
    """Show what a data file or a model holds."""
    settings = parse_assignments(assignments)
    if graph:
        check_destination(graph, [file])
        if not _is_model(file):
            raise InputError(f"{file} is no model, and only a model has a graph. Train one, or leave out --graph.")
    if folders.is_folder([file], series):
        dataset = folders.dataset_in(file, series)
        tests = [f"{run.name} ({len(run.labels):,} rows, {len(run.events)} events)" for run in dataset.test]
        show_facts({"Data set": dataset.name, "Test runs": listing(tests, 40)})
        for number, run in enumerate(dataset.train, 1):
            say(f"Training run {number} of {len(dataset.train)}:")
            _show_data(run, settings)
    elif not _is_model(file):
        _show_data(file, settings)
    elif settings:
        raise InputError(f"{file} is a model, and --set says how to read a data file. Leave it out.")
    else:
        _show_model(file, graph)


def _is_model(file: Path) -> bool:
    if zipfile.is_zipfile(file) and file.suffix.lower() != ".jgdn":
        with zipfile.ZipFile(file) as archive:
            return "model.json" in archive.namelist()
    return file.suffix.lower() == ".jgdn"


def _show_data(data: Any, settings: dict[str, Any]) -> None:
    from jgdn.data import ReadingConfig, survey

    refuse_unknown(settings, ReadingConfig.names(), "Reading")
    found = survey(data, ReadingConfig(**settings))
    show_facts(found.facts)
    show_table(
        ("Sensor", "Kind", "Missing", "Lowest", "Highest"),
        [
            (name, kind, f"{missing:,}", *("" if kind == "empty" else f"{end:.6g}" for end in ends))
            for name, kind, missing, *ends in found.sensors
        ],
    )


def _show_model(file: Path, graph: Path | None) -> None:
    import numpy as np

    from jgdn.data import spell_interval
    from jgdn.detector import load
    from jgdn.scoring import Calibration

    model = load(file)
    if graph:
        from jgdn.report import write_graph

        write_graph(model, graph)
    schema, scorer = model.schema, model.scorer
    show_facts(
        {
            "Preset": f"{model.recipe.preset} ({model.recipe.network})",
            "Trained": f"epoch {model.best_epoch} of {len(model.history)}; {model.trained_on}",
            "Sensors": f"{len(model.sensors):,}",
            "Left out": listing([f"{name} ({reason})" for name, reason in model.dropped.items()], 40) or "none",
            "Time": " and ".join(schema.time_columns) or "none",
            "Rate": f"a row every {spell_interval(schema.step, schema.dated)}" if schema.step else "unknown",
            "Warm-up": f"{scorer.warm_up:,} rows",
            "Threshold": f"{model.threshold:.4g}",
            "Alarm ends at": f"{scorer.alarm.release:.4g}",
            "New normal": f"after about {after:,} rows"
            if (after := scorer.config.accept_after) and "drift" not in scorer.config.without
            else "never",
        }
    )
    show_table(("Setting", "Value"), [(name, _spelled(value)) for name, value in model.settings.items()])
    calibration, (low, span) = scorer.calibration, map(np.asarray, scorer.scaling[:2])
    if isinstance(calibration, Calibration):
        errors = {"Usual error": calibration.median, "Error spread": calibration.spread}
    else:
        errors = dict(zip(("Error from the others", "With forecasts"), np.asarray(calibration.spread), strict=False))
    figures = zip(low + model.origin, span, *(error * span for error in errors.values()), strict=True)
    show_table(
        ("Sensor", "Scored", "Lowest", "Range", *errors),
        [
            (name, "yes" if judged else "no", *(f"{figure:.5g}" for figure in row))
            for name, judged, row in zip(model.sensors, np.asarray(calibration.scored), figures, strict=True)
        ],
    )


def _spelled(value: object, joint: str = ",") -> str:
    """As `--set` takes it."""
    if isinstance(value, tuple):
        return joint.join(_spelled(item, "->") for item in value)
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)
