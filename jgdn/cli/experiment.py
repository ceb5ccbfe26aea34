"""`jgdn experiment`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from jgdn.cli import evaluating, folders
from jgdn.cli.assignments import Assignments
from jgdn.cli.printing import say
from jgdn.errors import InputError
from jgdn.files import check_destination, write_atomically

_JSON, _MARKDOWN = "report.json", "tables.md"
_PICTURES = "scores.png", "sensitivity.png", "mining.png"


def experiment(
    paper: Annotated[str, Argument(help="gdn, conv-gdn or pgat.")],
    dataset: Annotated[str, Argument(help=evaluating.DATASET_HELP)],
    data: Annotated[Path, evaluating.DATA],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Write the tables, the JSON and the pictures here.")
    ] = None,
    part: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Only comparison, ablations, grid, robustness or sensitivity. May be repeated."),
    ] = None,
    snr: Annotated[
        list[float] | None, Option(metavar="DB", help="Signal-to-noise ratio; 20 if not given. May be repeated.")
    ] = None,
    skip: evaluating.Skip = None,
    seeds: evaluating.Seeds = 3,
    assignments: Assignments = None,
    variant: evaluating.Variant = None,
    series: evaluating.Series = None,
    times: evaluating.Times = True,
    store: evaluating.Store = None,
    fresh: evaluating.Fresh = False,
) -> None:
    """Repeat a paper's experiments, at its full settings unless --set cuts them. It goes on where it stopped."""
    if output:
        _check_output(output, data)
    options: dict[str, Any] = {"paper": paper, "dataset": dataset, "data": data, "variant": variant, "seeds": seeds}
    options |= {"parts": part or [], "snr_db": snr or [], "skip": skip or [], "series": series or []}
    options |= {"store": store, "fresh": fresh}
    settings = evaluating.start(assignments, list(options))
    from jgdn import evaluation

    done = evaluation.run_experiment(**options, **settings)
    blocks = evaluation.blocks_of(done.report, times, [evaluation.PAPERS[paper]])
    evaluating.show(blocks)
    if output:
        output.mkdir(exist_ok=True)
        evaluating.write_text(output / _JSON, done.report.to_json())
        evaluating.write_text(output / _MARKDOWN, evaluation.to_markdown(blocks))
        pictures = {f"{name}.png": figure for name, figure in evaluation.draw(done).items()}
        for name, figure in pictures.items():
            with write_atomically(output / name) as file:
                figure.savefig(file, format="png")
        say(f"Wrote into {output}: {', '.join([_JSON, _MARKDOWN, *pictures])}.", stderr=True)


def _check_output(output: Path, data: Path) -> None:
    if output.is_dir():
        for name in _JSON, _MARKDOWN, *_PICTURES:
            check_destination(output / name, folders.data_files([data]))
    elif output.exists():
        raise InputError(f"{output} is a file. Name a folder to write into.")
    else:
        check_destination(output, [])
