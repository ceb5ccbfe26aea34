"""`jgdn update`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from jgdn.cli import training
from jgdn.cli.assignments import Assignments, parse_assignments
from jgdn.cli.compile_cache import reuse_compiled_code
from jgdn.cli.printing import say
from jgdn.errors import InputError
from jgdn.files import check_destination


def update(
    model: Annotated[Path, Argument(help="A model from `jgdn train`.")],
    output: Annotated[Path, training.OUTPUT],
    data: Annotated[list[Path] | None, Argument(help="Newer tables of normal operation, to recalibrate on.")] = None,
    assignments: Assignments = None,
    train: Annotated[bool, Option("--train", help="Train the network further on the data, too.")] = False,
) -> None:
    """Give a model a new false alarm rate, or newer normal data, without starting over."""
    settings = parse_assignments(assignments)
    check_destination(output, [model, *(data or [])])
    if not data and (train or not settings):
        raise InputError("Name newer normal data, or set a rate alone, as in --set false_alarms_per_day=0.5.")
    reuse_compiled_code()
    from jgdn.detector import load

    before = load(model)
    if not data:
        after = before.with_alarms(**settings)
    elif train:
        after = before.trained_further([*data], progress=True, **settings)
    else:
        after = before.recalibrated([*data], **settings)
    after.save(output)
    say(f"Wrote {output}: threshold {after.threshold:.4g}, where {model} has {before.threshold:.4g}.")
