"""The model file: a zip of one JSON manifest and NumPy arrays, with no pickle. See docs/model-format.md."""

import dataclasses
import json
import zipfile
from pathlib import Path
from typing import Any

import jax
import numpy as np
from flax import serialization, traverse_util
from jaxtyping import Float

from jgdn.data import Schema
from jgdn.detector.presets import PRESETS, Recipe
from jgdn.errors import InputError
from jgdn.files import PathLike, write_atomically
from jgdn.scoring import Scaling, Scorer
from jgdn.training import Epoch

FORMAT_VERSION = 1

_MANIFEST = "model.json"
# The file names its network, not just its preset, since a preset may come to mean another one.
_MODULES = {type(preset.module).__name__: preset.module for preset in PRESETS.values()}


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class ModelContents:
    """Everything that a model file holds. The threshold rests on `normal_scores`."""

    recipe: Recipe
    schema: Schema
    origin: Float[np.ndarray, " sensor"]
    scorer: Scorer
    normal_scores: Float[np.ndarray, " scored"]
    history: list[Epoch]
    best_epoch: int
    trained_on: str


def write_model(model: ModelContents, path: PathLike) -> None:
    if type(_MODULES.get(model.recipe.network)) is not type(model.recipe.module):
        raise InputError(
            f"A model file holds no code, so it cannot hold a {model.recipe.network}. Add it to the presets."
        )
    manifest = {
        "format": "jgdn-model",
        "version": FORMAT_VERSION,
        "preset": model.recipe.preset,
        "network": model.recipe.network,
        "settings": model.recipe.settings,
        "accept_after": model.scorer.config.accept_after,
        "schema": dataclasses.asdict(model.schema),
        "history": [epoch._asdict() for epoch in model.history],
        "best_epoch": model.best_epoch,
        "trained_on": model.trained_on,
    }
    tree = {"origin": model.origin, "normal_scores": model.normal_scores} | serialization.to_state_dict(model.scorer)
    with write_atomically(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(manifest, indent=1))
        for name, array in traverse_util.flatten_dict(tree, sep="/").items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, np.asarray(array), allow_pickle=False)


def read_model(path: PathLike) -> ModelContents:
    if not Path(path).is_file():
        raise InputError(f"{path}: no such model file. Check the path, or make one with `jgdn train`.")
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["version"] > FORMAT_VERSION:
                raise InputError(
                    f"it has format {manifest['version']}, from a newer jgdn than this one, which reads up to "
                    f"format {FORMAT_VERSION}. Upgrade jgdn."
                )
            return _contents(manifest, _arrays(archive))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, EOFError, NotImplementedError) as error:
        raise InputError(
            f"{path} is cut off, damaged or no jgdn model ({error}). Copy it again, or train a new one."
        ) from error


def _arrays(archive: zipfile.ZipFile) -> dict[str, Any]:
    arrays = {}
    for name in set(archive.namelist()) - {_MANIFEST}:
        with archive.open(name) as member:
            arrays[name.removesuffix(".npy")] = np.lib.format.read_array(member, allow_pickle=False)
    return traverse_util.unflatten_dict(arrays, sep="/")


def _contents(manifest: dict[str, Any], arrays: dict[str, Any]) -> ModelContents:
    if manifest["network"] not in _MODULES:
        raise InputError(f"its network, {manifest['network']!r}, comes from a newer jgdn. Upgrade jgdn.")
    recipe = Recipe.of(manifest["preset"], _MODULES[manifest["network"]], manifest["settings"])
    names = {key: tuple(manifest["schema"][key]) for key in ("columns", "sensors", "time_columns")}
    schema = Schema(**manifest["schema"] | names)
    module, sensors = recipe.build(schema.sensors), len(schema.sensors)
    config = dataclasses.replace(recipe.scoring, accept_after=manifest["accept_after"])

    variables = jax.eval_shape(lambda: module.freeze(module.initialise(jax.random.key(0), sensors)))
    each = np.zeros(sensors)
    needed = Scorer.uncalibrated(module, config, variables, Scaling(each, each, each), each == 0)
    origin, normal_scores = arrays.pop("origin"), arrays.pop("normal_scores")
    if jax.tree.map(np.shape, (each, serialization.to_state_dict(needed))) != jax.tree.map(np.shape, (origin, arrays)):
        raise ValueError("its arrays do not fit its settings")
    scorer, history = serialization.from_state_dict(needed, arrays), [Epoch(**epoch) for epoch in manifest["history"]]
    return ModelContents(
        recipe, schema, origin, scorer, normal_scores, history, manifest["best_epoch"], manifest["trained_on"]
    )
