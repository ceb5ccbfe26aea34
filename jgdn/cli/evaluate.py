"""`jgdn evaluate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from jgdn.cli import evaluating, folders
from jgdn.cli.assignments import Assignments
from jgdn.errors import InputError
from jgdn.files import check_destination


def evaluate(
    dataset: Annotated[str | None, Argument(help=f"{evaluating.DATASET_HELP} None for your own files.")] = None,
    data: Annotated[Path | None, evaluating.DATA] = None,
    train: Annotated[list[Path] | None, Option(metavar="FILE", help="Your normal data. May be repeated.")] = None,
    test: Annotated[list[Path] | None, Option(metavar="FILE", help="Your labelled data. May be repeated.")] = None,
    preset: Annotated[
        list[str] | None, Option(metavar="NAME", help="default (if not given), another, all or none. May be repeated.")
    ] = None,
    baseline: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="simple (if not given), rivals, all, none, or one such as pca. May be repeated."),
    ] = None,
    skip: evaluating.Skip = None,
    seeds: evaluating.Seeds = 3,
    assignments: Assignments = None,
    variant: evaluating.Variant = None,
    series: evaluating.Series = None,
    medians: Annotated[bool, Option("--medians", help="GDN's ten-second medians, for swat and wadi.")] = False,
    json: Annotated[Path | None, Option(metavar="FILE", help="Write every figure, by test run and seed.")] = None,
    markdown: Annotated[Path | None, Option(metavar="FILE", help="Write the tables.")] = None,
    times: evaluating.Times = True,
    store: evaluating.Store = None,
    fresh: evaluating.Fresh = False,
) -> None:
    """Measure presets and simple baselines against labels. The same command again goes on where it stopped."""
    own_files, published = any((train, test)), any((dataset, data, variant, series, medians))
    if own_files == published or not ((train and test) or (dataset and data)):
        raise InputError(
            "Give either a data set, as in `jgdn evaluate smd --data DIR`, or your own files, as in `jgdn evaluate "
            "--train normal.csv --test labelled.csv`. Repeat --train or --test before each further file."
        )
    inputs = folders.data_files([data] if data else [*(train or []), *(test or [])])
    for destination in filter(None, (json, markdown)):
        check_destination(destination, inputs)
    if json and markdown and json.resolve() == markdown.resolve():
        raise InputError(f"{json} is named for both --json and --markdown. Give each its own file.")

    options: dict[str, Any] = {"presets": preset or ["default"], "baselines": baseline or ["simple"]}
    options |= {"skip": skip or [], "seeds": seeds, "store": store, "fresh": fresh}
    if own_files:
        options |= {"train": train, "test": test}
    else:
        options |= {"dataset": dataset, "data": data, "variant": variant, "series": series or [], "medians": medians}
    settings = evaluating.start(assignments, list(options))
    from jgdn import evaluation

    report = (evaluation.evaluate_files if own_files else evaluation.evaluate)(**options, **settings)
    blocks = evaluation.blocks_of(report, times)
    if json:
        evaluating.write_text(json, report.to_json())
    if markdown:
        evaluating.write_text(markdown, evaluation.to_markdown(blocks))
    evaluating.show(blocks)
