"""The host's side of training: shuffling, early stopping and the record of each epoch."""

import dataclasses
import functools
import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import numpy as np
import optax
from jaxtyping import Int

from jgdn.errors import InputError
from jgdn.models import Forecaster, Variables
from jgdn.settings import Settings, setting
from jgdn.training.batches import TrainingSeries, in_batches
from jgdn.training.state import TrainState
from jgdn.training.step import run_epoch


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainingConfig(Settings):
    epochs: int = setting(50, at_least=1)
    patience: int = setting(10, at_least=1)
    batch_size: int = setting(128, at_least=1)
    seed: int = setting(0, at_least=0, below=2**32)


class Epoch(NamedTuple):
    """One epoch's record. `seconds` includes validation, and in the first epoch compiling too."""

    epoch: int
    train_loss: float
    validation_loss: float
    seconds: float
    windows_per_second: float


class Trained(NamedTuple):
    variables: Variables
    history: list[Epoch]
    best_epoch: int


def describe_devices() -> str:
    """The backend and the devices that `train` runs on."""
    (device,) = jax.device_put(np.float32(0)).devices()
    return f"{device.platform} backend, 1 of {jax.device_count()} devices ({device.device_kind})"


def train(
    model: Forecaster,
    series: TrainingSeries,
    train_ends: Int[np.ndarray, " train"],
    validation_ends: Int[np.ndarray, " validation"],
    config: TrainingConfig = TrainingConfig(),
    optimizer: optax.GradientTransformation | None = None,
    on_epoch: Callable[[Epoch], object] = lambda epoch: None,
) -> Trained:
    """Train until `patience` epochs bring no lower validation loss, and return the best epoch's variables.

    The ends are rows of `series` to forecast, each from the window before it. `optimizer` replaces the model's own.
    """
    for ends in (train_ends, validation_ends):
        if not len(ends) or ends.min() < model.config.window or ends.max() >= len(series.values):
            raise InputError("Training and validation each need window ends, from row `window` to the last row.")
    start, advance = _compiled(model, optimizer)
    series, validation = jax.device_put((series, in_batches(validation_ends, config.batch_size)))
    state = start(jax.random.key(config.seed), series.values.shape[1])
    history = []
    for number in range(1, config.epochs + 1):
        began = time.perf_counter()
        order = np.random.default_rng([config.seed, number]).permutation(train_ends)
        state, losses = advance(state, series, in_batches(order, config.batch_size), validation)
        train_loss, validation_loss = map(float, losses)
        if not math.isfinite(train_loss + validation_loss):
            raise InputError(f"The loss stopped being finite in epoch {number}. Try a lower learning_rate.")
        seconds = time.perf_counter() - began
        history.append(Epoch(number, train_loss, validation_loss, seconds, len(train_ends) / seconds))
        on_epoch(history[-1])
        if number - int(state.best_epoch) >= config.patience:
            break
    return Trained(state.best, history, int(state.best_epoch))


@functools.lru_cache(maxsize=32)
def _compiled(model: Forecaster, optimizer: optax.GradientTransformation | None) -> tuple[Any, Any]:
    """Equal models share their jitted functions, so training again traces nothing."""
    optimizer = optimizer or model.optimizer()
    start = jax.jit(functools.partial(TrainState.start, model, optimizer), static_argnums=1)
    return start, jax.jit(functools.partial(run_epoch, model, optimizer), donate_argnums=0)
