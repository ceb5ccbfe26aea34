"""A detector from the weights of the official GDN (d-ailin/GDN), with no training."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from jgdn import scoring
from jgdn.data import Data, ReadingConfig, hold_out, read_by_schema, read_training_runs
from jgdn.detector.calibrating import calibrate
from jgdn.detector.detector import Detector
from jgdn.detector.presets import Recipe
from jgdn.detector.training_data import TrainingData
from jgdn.errors import InputError
from jgdn.models import Variables

_LAYER = "gnn_layers.0.gnn"
_HEAD = "out_layer.mlp"


def from_official_gdn(
    state: Mapping[str, np.ndarray], data: Data, topk: int, sensors: Sequence[str] | None = None, scale: bool = False
) -> Detector:
    """Take the weights from its `state_dict`, and calibrate on the end of `data`, the normal data that it trained on.

    `topk` is its own option, which counts the sensor itself. `sensors` is its list.txt; by default, the columns in
    order. It takes readings as they are in its files. With `scale`, `data` is min-max scaled first, as its own
    preparation scripts do, so that the detector takes readings in their own units.
    """
    try:
        variables = _variables({name: jnp.asarray(part, jnp.float32) for name, part in state.items()})
    except KeyError as error:
        raise InputError(f"This is no state_dict of the official GDN: it lacks {error}.") from error
    params = variables["params"]
    count, embed_dim = params["embedding"].shape
    if not 1 <= topk <= count:
        raise InputError(f"topk must be from 1 to the {count} sensors of these weights, not {topk}.")
    shape: dict[str, Any] = {"window": len(params["projection"]), "embed_dim": embed_dim, "top_k": topk - 1}
    shape |= {"hidden_layers": len(variables["batch_stats"]) - 2, "hidden_dim": len(params["output"]["kernel"])}
    recipe = Recipe.from_preset("gdn-official", shape)

    found, _ = read_training_runs([data], ReadingConfig())
    names = tuple(sensors or found.sensors)
    if len(names) != count:
        raise InputError(
            f"The weights are for {count} sensors, but {len(names)} are given. Name them with its list.txt."
        )
    schema = dataclasses.replace(found, columns=names, sensors=names)
    series = read_by_schema(data, schema, recipe.reading).series
    if not series.seen.all():
        raise InputError(f"{names[series.seen.argmin()]} has no readings. Give the data that the weights trained on.")
    low, high = series.extent if scale else (np.zeros(count), np.ones(count))
    origin, scaling = scoring.fit_scaling(low, high, series.mean)
    held_out = hold_out(series, [len(series)], recipe.split.val_fraction)

    normal = TrainingData(schema, series.measured_from(origin), held_out, origin, scaling)
    calibrated = calibrate(normal.scorer(recipe, recipe.build(names).freeze(variables)), normal, recipe)
    return Detector(recipe, schema, origin, *calibrated, [], 0, "imported from the official GDN")


def _variables(state: Mapping[str, Array]) -> Variables:
    def ends(prefix: str) -> Array:
        return jnp.stack([state[f"{_LAYER}.{prefix}_{end}"].ravel() for end in "ij"], axis=1)

    params: Variables = {
        "embedding": state["embedding.weight"],
        "projection": state[f"{_LAYER}.lin.weight"].T,
        "feature_attention": ends("att"),
        "embedding_attention": ends("att_em"),
        "aggregate_bias": state[f"{_LAYER}.bias"],
    }
    # Its head is a list: a linear map, a batch norm and a ReLU for each hidden layer, then the output.
    hidden = sum(name.startswith(_HEAD) and name.endswith("running_mean") for name in state)
    dense = {f"hidden{layer + 1}": f"{_HEAD}.{3 * layer}" for layer in range(hidden)} | {
        "output": f"{_HEAD}.{3 * hidden}"
    }
    norms = {"bn1": "gnn_layers.0.bn", "bn2": "bn_outlayer_in"}
    norms |= {f"hidden{layer + 1}_bn": f"{_HEAD}.{3 * layer + 1}" for layer in range(hidden)}
    for ours, theirs in dense.items():
        params[ours] = {"kernel": state[f"{theirs}.weight"].T, "bias": state[f"{theirs}.bias"]}
    statistics = {}
    for ours, theirs in norms.items():
        params[ours] = {"scale": state[f"{theirs}.weight"], "shift": state[f"{theirs}.bias"]}
        statistics[ours] = {name: state[f"{theirs}.running_{name}"] for name in ("mean", "var")}
    return {"params": params, "batch_stats": statistics}
