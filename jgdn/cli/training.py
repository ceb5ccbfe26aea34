"""What `jgdn train` and the training scripts share: their options, and the way from data to a saved model."""

import os
import signal
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from jgdn.cli.assignments import parse_assignments
from jgdn.cli.compile_cache import reuse_compiled_code
from jgdn.cli.printing import say
from jgdn.cli.running import leave_at_once
from jgdn.errors import InputError

if TYPE_CHECKING:
    from jgdn.data import Data
    from jgdn.detector import Detector, Recipe

OUTPUT = Option("--output", "-o", metavar="MODEL", help="The model file to write.")
Preset = Annotated[str | None, Option(metavar="NAME", help="default, gdn, gdn-official, conv-gdn or pgat-bigru-nra.")]
Seed = Annotated[int | None, Option(metavar="N", help="The same seed gives the same model. 0 if not given.")]
Config = Annotated[Path | None, Option(metavar="FILE.toml", help="Settings; options override them.")]
Checkpoints = Annotated[Path | None, Option(metavar="DIR", help="Save training here. The same command again resumes.")]


def check_checkpoints(folder: Path | None, output: Path) -> None:
    """Refuse, before any long work, a folder that would stand where the model is to go."""
    if folder and folder.resolve().is_relative_to(output.resolve()):
        raise InputError(f"{output} cannot be both the model and a folder for checkpoints. Give them different names.")


def given_settings(
    preset: str | None, seed: int | None, assignments: list[str] | None, config: Path | None
) -> dict[str, Any]:
    """What the user chose, with `preset` among it if they did."""
    options = {name: value for name, value in (("preset", preset), ("seed", seed)) if value is not None}
    return _read_config(config) | parse_assignments(assignments) | options


def start_jax(settings: dict[str, Any]) -> None:
    if str(settings.get("devices")).isdecimal():
        # A CPU counts as one device unless JAX is told otherwise before it starts.
        os.environ.setdefault("JAX_NUM_CPU_DEVICES", str(min(max(int(settings["devices"]), 1), os.cpu_count() or 1)))
    reuse_compiled_code()


def recipe_of(settings: dict[str, Any]) -> "Recipe":
    start_jax(settings)
    from jgdn.detector import Recipe

    others = {name: value for name, value in settings.items() if name != "preset"}
    return Recipe.from_preset(str(settings.get("preset", "default")), others)


def train_and_save(
    runs: Sequence["Data"], recipe: "Recipe", output: Path, checkpoints: Path | None = None
) -> "Detector":
    import jax

    from jgdn.detector import fit_recipe
    from jgdn.training import is_first_host

    if checkpoints:
        sys.unraisablehook = _unless_abandoned
    try:
        detector = fit_recipe(list(runs), recipe, progress=True, checkpoints=checkpoints)
    except (KeyboardInterrupt, SystemExit) as stop:
        # An epoch that is under way cannot be called off.
        if not all(array.is_ready() for array in jax.live_arrays()):
            leave_at_once(getattr(stop, "code", 128 + signal.SIGINT))
        raise
    detector.save(output)
    if not is_first_host():
        return detector
    best = detector.history[detector.best_epoch - 1]
    say(
        f"Wrote {output}: {len(detector.sensors):,} sensors, epoch {best.epoch} of {len(detector.history)}, "
        f"validation loss {best.validation_loss:.3g}, threshold {detector.threshold:.4g}."
    )
    return detector


def _unless_abandoned(failure: "sys.UnraisableHookArgs") -> None:
    """After one write fails, Orbax abandons the others, and each would print a traceback beside our message."""
    if str(failure.exc_value) != "Event loop is closed":
        sys.__unraisablehook__(failure)


def _read_config(path: Path | None) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path else {}
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
