"""Shared data, and helpers that several test files use."""

import functools
import itertools
import os
from contextlib import contextmanager
from pathlib import Path

import jax
import numpy as np
import pandas as pd
import pytest

import jgdn
from jgdn.data import ReadingConfig, read_training_runs, simulate
from jgdn.detector import Recipe
from jgdn.scoring import Stretch

SHARED = Path(os.environ.get("JGDN_SHARED", Path(__file__).parents[2] / "shared"))
FORMS = ("dense", "gather", "segment")


def unavailable(reason):
    (pytest.fail if os.environ.get("JGDN_REQUIRE_SHARED") else pytest.skip)(reason)


def shared_file(name):
    path = SHARED / name
    if not path.exists():
        unavailable(f"{path} is missing; JGDN_SHARED names the folder of reference vectors and public data")
    return path


def reference(name):
    return dict(np.load(shared_file(f"reference/{name}.npz")))


def assert_close(actual, expected, tolerance=1e-4):
    def compare(path, left, right):
        assert np.shape(left) == np.shape(right), path
        np.testing.assert_allclose(left, right, rtol=tolerance, atol=tolerance, err_msg=str(path))

    jax.tree.map_with_path(compare, actual, expected)


def assert_same(actual, expected):
    jax.tree.map(np.testing.assert_array_equal, actual, expected)


def squares_and_gradients(block, *arguments):
    """A block's outputs, and the gradients of the sum of the squares of the first, in float32."""

    def loss(arguments):
        outputs = block(*arguments)
        return (outputs[0] ** 2).sum(), outputs

    gradients, outputs = jax.jit(jax.grad(loss, has_aux=True))(jax.tree.map(jax.numpy.asarray, arguments))
    return outputs, gradients


@contextmanager
def compilations():
    """Collects the name of every function that JAX lowers."""
    names = []

    def listen(event, duration, **details):
        if event.endswith("jaxpr_to_mlir_module_duration"):
            names.append(details["fun_name"])

    jax.monitoring.register_event_duration_secs_listener(listen)
    try:
        yield names
    finally:
        jax.monitoring.unregister_event_duration_listener(listen)


def plant(rows=1000, seed=0, faults=()):
    """Six simulated sensors, with a time and a label column."""
    return simulate(rows, 6, faults, seed).to_frame()


def random_stretch(rows, seed):
    """Made-up outputs for three sensors, with holes."""
    chance = np.random.default_rng(seed)
    present, accepted = chance.random((2, rows, 3)) < np.array([0.6, 0.1])[:, None, None]
    per_sensor = np.where(present, chance.normal(size=(3, rows, 3)), np.nan)
    time, score = pd.date_range("2024", periods=rows, freq="min"), chance.random(rows)
    return Stretch(np.arange(rows), time, score, chance.random(rows) < 0.3, *per_sensor, accepted, present)


def split(stretch, cuts):
    return [stretch[first:end] for first, end in itertools.pairwise([0, *sorted(cuts), None])]


def learn(data, **settings):
    """The schema and the series that training reads from one run."""
    schema, (series,) = read_training_runs([data], ReadingConfig(**settings))
    return schema, series


def small_settings(preset="gdn"):
    """Those that the preset has, of the settings that keep a test quick."""
    small = {"epochs": 6, "batch_size": 32, "learning_rate": 0.01, "window": 5, "embed_dim": 8, "top_k": 3}
    if preset == "pgat-bigru-nra":
        small |= {"gru_width": 8, "hidden_dim": 16, "stride": 2}
    return {name: value for name, value in small.items() if name in Recipe.from_preset(preset, {}).settings}


@functools.cache
def small_detector():
    return jgdn.fit(plant(), "gdn", **small_settings())
