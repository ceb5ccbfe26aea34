"""The model file. See docs/model-format.md."""

import dataclasses
import hashlib
import json
from typing import Any

import jax
import numpy as np
from jaxtyping import Float, Int

from jgdn.data import Schema
from jgdn.detector.archive import Archive, read_arrays
from jgdn.detector.presets import PRESETS, Recipe
from jgdn.errors import InputError
from jgdn.files import PathLike, write_atomically
from jgdn.scoring import Scaling, Scorer
from jgdn.training import Epoch

_FILE = Archive("model", version=1, remedy="Copy it again, or train a new one.")
# The file names its network, not just its preset, since a preset may come to mean another one.
_MODULES = {type(preset.module).__name__: preset.module for preset in PRESETS.values()}


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class ModelContents:
    """Everything that a model file holds.

    The threshold rests on `normal_scores`. A sensor with no reading for more than `usual_silence` rows is silent.
    """

    recipe: Recipe
    schema: Schema
    origin: Float[np.ndarray, " sensor"]
    scorer: Scorer
    normal_scores: Float[np.ndarray, " scored"]
    usual_silence: Int[np.ndarray, " sensor"]
    history: list[Epoch]
    best_epoch: int
    trained_on: str

    @property
    def threshold(self) -> float:
        return float(np.asarray(self.scorer.alarm.threshold))

    @property
    def lag(self) -> int:
        """How many rows smoothing can delay an alarm."""
        return (self.scorer.config.smoothing - 1) * self.scorer.config.block_rows

    def scaled(self, readings: Float[np.ndarray, "time sensor"]) -> Float[np.ndarray, "time sensor"]:
        return self.scorer.scaling.apply(readings - self.origin)

    @property
    def fingerprint(self) -> str:
        """The same for models that score alike, in any version of jgdn."""
        digest = hashlib.sha256(json.dumps(self.schema.sensors).encode())
        scorer = self.scorer
        for array in jax.tree.leaves((scorer.variables, scorer.scaling, scorer.calibration.spread, scorer.alarm)):
            digest.update(np.asarray(array).tobytes())
        return digest.hexdigest()


def write_model(model: ModelContents, path: PathLike) -> None:
    if type(_MODULES.get(model.recipe.network)) is not type(model.recipe.module):
        raise InputError(
            f"A model file holds no code, so it cannot hold a {model.recipe.network}. Add it to the presets."
        )
    manifest = {
        "preset": model.recipe.preset,
        "network": model.recipe.network,
        "settings": model.recipe.settings,
        "accept_after": model.scorer.config.accept_after,
        "schema": dataclasses.asdict(model.schema),
        "history": [epoch._asdict() for epoch in model.history],
        "best_epoch": model.best_epoch,
        "trained_on": model.trained_on,
    }
    with write_atomically(path) as file:
        _FILE.write(file, manifest, _arrays(model.scorer, model.origin, model.normal_scores, model.usual_silence))


def read_model(path: PathLike) -> ModelContents:
    with _FILE.reading(path) as (manifest, archive):
        if manifest["network"] not in _MODULES:
            raise InputError(f"its network, {manifest['network']!r}, comes from a newer jgdn. Upgrade jgdn.")
        recipe = Recipe.of(manifest["preset"], _MODULES[manifest["network"]], manifest["settings"])
        names = {key: tuple(manifest["schema"][key]) for key in ("columns", "sensors", "time_columns")}
        schema = Schema(**manifest["schema"] | names)
        module, each = recipe.build(schema.sensors), np.zeros(len(schema.sensors))
        config = dataclasses.replace(recipe.scoring, accept_after=manifest["accept_after"])

        variables = jax.eval_shape(lambda: module.freeze(module.initialise(jax.random.key(0), len(each))))
        blank = Scorer.uncalibrated(module, config, variables, Scaling(each, each, each), each == 0)
        arrays = read_arrays(archive, _arrays(blank, each, np.zeros(0), each))
        scorer = blank.replace(**{name: arrays.pop(name) for name in _SCORER})
        history = [Epoch(**epoch) for epoch in manifest["history"]]
        facts = {name: manifest[name] for name in ("best_epoch", "trained_on")}
        return ModelContents(recipe, schema, scorer=scorer, history=history, **arrays, **facts)


_SCORER = ("variables", "scaling", "calibration", "alarm")


def _arrays(scorer: Scorer, origin: np.ndarray, normal_scores: np.ndarray, usual_silence: np.ndarray) -> dict[str, Any]:
    arrays = {"origin": origin, "normal_scores": normal_scores, "usual_silence": usual_silence}
    return arrays | {name: getattr(scorer, name) for name in _SCORER}
