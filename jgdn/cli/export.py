"""`jgdn export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from jgdn.cli.printing import say
from jgdn.files import check_destination


def export(
    model: Annotated[Path, Argument(help="A model from `jgdn train`.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The file to write, an .npz archive.")],
    rows: Annotated[
        int | None, Option(metavar="N", help="Rows in each call: 1 for live scoring, many for files.")
    ] = None,
) -> None:
    """Write the scoring function with its weights, for a server that has only JAX."""
    check_destination(output, [model])
    import jax

    from jgdn.detector import load

    detector = load(model)
    detector.export(output, rows)
    say(f"Wrote {output}: {len(detector.sensors):,} sensors, for jax {jax.__version__} or newer.")
