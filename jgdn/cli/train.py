"""`jgdn train`."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from jgdn.cli.compile_cache import reuse_compiled_code
from jgdn.cli.printing import say
from jgdn.errors import InputError
from jgdn.files import check_destination


def train(
    data: Annotated[list[Path], Argument(help="CSV or Parquet files of normal operation, each a separate run.")],
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    preset: Annotated[
        str | None, Option(metavar="NAME", help="default, gdn, gdn-official, conv-gdn or pgat-bigru-nra.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="The same seed gives the same model. 0 if not given.")] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting, such as epochs=20. May be repeated.")
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE.toml", help="Settings; options override them.")] = None,
) -> None:
    """Learn what is normal, and write a model."""
    check_destination(output, [*data, *filter(None, [config])])
    settings = _read_config(config) | _parse_assignments(assignments or [])
    settings |= {name: value for name, value in (("preset", preset), ("seed", seed)) if value is not None}

    reuse_compiled_code()
    from jgdn.detector import Recipe, fit_recipe

    recipe = Recipe.from_preset(str(settings.pop("preset", "default")), settings)
    detector = fit_recipe(list(data), recipe, progress=True)
    detector.save(output)
    best = detector.history[detector.best_epoch - 1]
    say(
        f"Wrote {output}: {len(detector.sensors):,} sensors, epoch {best.epoch} of {len(detector.history)}, "
        f"validation loss {best.validation_loss:.3g}, threshold {detector.threshold:.4g}."
    )


def _read_config(path: Path | None) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path else {}
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error


def _parse_assignments(assignments: list[str]) -> dict[str, Any]:
    settings = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, as in epochs=20, not {assignment!r}.")
        settings[name.strip()] = value.strip()
    return settings
