"""A training that compiles in no time, for the tests of checkpoints. As a script, it runs in a process of its own."""

import json
import sys

import jax
import numpy as np
import optax
from flax import linen as nn

from jgdn import training
from jgdn.models import Forecaster, ModelConfig
from jgdn.training import resuming


class Noisy(Forecaster):
    """It draws random numbers, so that a lost key or step would show."""

    @nn.compact
    def __call__(self, windows, step=None):
        noise = jax.vmap(jax.random.uniform)(step.window_keys)[:, None] if step else 0
        return nn.Dense(windows.shape[2])(windows[:, -1] + noise)


# Unlike Adam, this follows the size of the gradients.
MODEL, OPTIMIZER = Noisy(ModelConfig(window=1)), optax.sgd(0.1, momentum=0.8)


def train(folder=None, on_epoch=lambda epoch: None, optimizer=OPTIMIZER, **settings):
    """The variables, each epoch's losses, and the best epoch."""
    values = np.random.default_rng(0).normal(size=(80, 3)).astype(np.float32)
    series = training.TrainingSeries(values, np.ones(values.shape, bool))
    config = training.TrainingConfig(**{"epochs": 6, "batch_size": 25, "ensemble": 2} | settings)
    checkpoints = folder and training.Checkpoints(folder, training.Identity({}, {}))
    ends = np.arange(1, 51), np.arange(61, 80)
    (run,) = training.train_many(MODEL, series, *ends, [0], config, optimizer, on_epoch, checkpoints=checkpoints)
    return run.variables, [epoch[:3] for epoch in run.history], run.best_epoch


def restore_and_compare(keeper, path, like, restore=resuming.Keeper.restore):
    state, members = restore(keeper, path, like)
    np.testing.assert_equal(resuming._by_name(keeper._fetch(state)), resuming.read_checkpoint(path)[1])
    return state, members


if __name__ == "__main__":
    resuming.Keeper.restore = restore_and_compare
    settings, *hosts = map(json.loads, sys.argv[1:])
    if hosts:
        training.join_hosts(*hosts)
    train(on_epoch=lambda epoch: print(f"epoch {epoch.epoch};", flush=True), **settings)
