"""What `jgdn evaluate` and `jgdn experiment` share: their options, and printing a report."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from jgdn.cli import training
from jgdn.cli.assignments import parse_assignments
from jgdn.cli.printing import say_each_note_once, show_heading, show_paragraph, show_wide_table
from jgdn.errors import InputError
from jgdn.files import write_atomically

if TYPE_CHECKING:
    from jgdn.evaluation.page import Block

DATASET_HELP = "swat, wadi, batadal, smd, smap, msl, smap_msl, skab, tep or gdn."
DATA = Option(metavar="DIR", help="The folder with the data set's files.")
Seeds = Annotated[int, Option(metavar="N", min=1, help="Runs of each method that draws at random.")]
Variant = Annotated[str | None, Option(metavar="NAME", help="The data set's release or protocol.")]
Series = Annotated[list[str] | None, Option(metavar="NAME", help="Only this series. May be repeated.")]
Skip = Annotated[list[str] | None, Option(metavar="NAME", help="Leave out this baseline. May be repeated.")]
Store = Annotated[Path | None, Option(metavar="DIR", help="Keep finished results here, and not in the cache.")]
Fresh = Annotated[bool, Option("--fresh", help="Compute again what earlier runs finished.")]
Times = Annotated[bool, Option(help="Show the table of times.")]


def start(assignments: list[str] | None, options: Sequence[str]) -> dict[str, Any]:
    """The settings. They become keywords beside `options`, so none may share a name with those."""
    settings = parse_assignments(assignments)
    if clashes := [name for name in settings if name in options]:
        raise InputError(f"{clashes[0]} is no setting. See --help for the option that sets it.")
    training.start_jax(settings)
    say_each_note_once()
    return settings


def show(blocks: "Sequence[Block]") -> None:
    from jgdn.evaluation.page import Heading, Table

    for block in blocks:
        if isinstance(block, Table):
            show_wide_table(*block)
        elif isinstance(block, Heading):
            show_heading(block.text)
        else:
            show_paragraph(block)


def write_text(path: Path, text: str) -> None:
    with write_atomically(path) as file:
        file.write(text.encode())
