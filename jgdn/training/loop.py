"""The host's side of training: shuffling, early stopping and the record of each epoch."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
import numpy as np
import optax
from jaxtyping import Int

from jgdn.errors import InputError
from jgdn.models import Forecaster, Variables
from jgdn.training.batches import TrainingSeries, in_batches, windows_at_once
from jgdn.training.config import TrainingConfig
from jgdn.training.members import Epoch, Member, epochs_run, running
from jgdn.training.parallel import Placement, place
from jgdn.training.program import compile_training, step_flops
from jgdn.training.resuming import Checkpoints, keeping

# Far apart and odd, so that the ensembles of neighbouring seeds share no member.
_MEMBER_STRIDE = 2_654_435_761
_DEFAULTS = TrainingConfig()


class Trained(NamedTuple):
    """`variables` are for `Ensemble.of(model, config.ensemble)`. `best_epoch` is the latest among its members."""

    variables: Variables
    history: list[Epoch]
    best_epoch: int


def place_training(model: Forecaster, sensors: int, config: TrainingConfig, seeds: int = 1) -> Placement:
    """The devices that `train` runs on."""
    return place(config, lambda: step_flops(model, sensors, config.batch_size), seeds * config.ensemble)


def train(
    model: Forecaster,
    series: TrainingSeries,
    train_ends: Int[np.ndarray, " train"],
    validation_ends: Int[np.ndarray, " validation"],
    config: TrainingConfig = _DEFAULTS,
    optimizer: optax.GradientTransformation | None = None,
    on_epoch: Callable[[Epoch], object] = lambda epoch: None,
) -> Trained:
    """Train until `patience` epochs bring no lower validation loss, and return the best epoch's variables.

    The ends are rows of `series` to forecast, each from the window before it. `optimizer` replaces the model's own.
    """
    return train_many(model, series, train_ends, validation_ends, [config.seed], config, optimizer, on_epoch)[0]


def train_many(
    model: Forecaster,
    series: TrainingSeries,
    train_ends: Int[np.ndarray, " train"],
    validation_ends: Int[np.ndarray, " validation"],
    seeds: Sequence[int],
    config: TrainingConfig = _DEFAULTS,
    optimizer: optax.GradientTransformation | None = None,
    on_epoch: Callable[[Epoch], object] = lambda epoch: None,
    initial: Variables | None = None,
    checkpoints: Checkpoints | None = None,
) -> list[Trained]:
    """`train` for each seed, all at once. Every member has its own weights, batches and early stopping.

    With `initial`, the variables of an earlier training, every seed goes on from those.
    With `checkpoints`, training saves as it goes, and resumes from what it finds saved.
    """
    window, sensors = model.config.window, series.values.shape[1]
    for ends in (train_ends, validation_ends):
        if not len(ends) or ends.min() < window or ends.max() >= len(series.values):
            raise InputError("Training and validation each need window ends, from row `window` to the last row.")
    members = [(seed + member * _MEMBER_STRIDE) % 2**32 for seed in seeds for member in range(config.ensemble)]
    placement = place_training(model, sensors, config, len(seeds))
    start, advance = compile_training(model, optimizer, sensors, placement)
    at_once = max(windows_at_once(window, sensors) // len(members), min(config.batch_size, 32))
    series, validation = placement.put((series, in_batches(validation_ends, at_once)))
    state = start(placement.put(np.array(members, np.uint32), own=True))
    if initial:
        stacked = jax.tree.map(
            lambda like, part: np.resize(part, like.shape),
            state.variables,
            {name: initial[name] for name in state.variables},
        )
        state = state.replace(variables=placement.put(stacked, own=True))

    def batches(epoch: int) -> jax.Array:
        orders = (np.random.default_rng([seed, epoch]).permutation(train_ends) for seed in members)
        return placement.put(np.stack([in_batches(order, config.batch_size) for order in orders]), own=True)

    with keeping(checkpoints, config, placement, state) as (state, progress, end_epoch):
        number = epochs_run(progress) + 1
        began, upcoming = time.perf_counter(), batches(number)
        while active := running(progress):
            state, losses = advance(state, upcoming, series, validation)
            # The host shuffles while the device works.
            upcoming = batches(number + 1)
            # Unlike a fetch, this wait lets signals through.
            *losses, best_epochs = placement.fetch(jax.block_until_ready((*losses, state.best_epoch)))
            seconds = time.perf_counter() - began
            for index in active:
                figures = *(float(loss[index]) for loss in losses), seconds, len(members) * len(train_ends) / seconds
                progress[index].record(Epoch(number, *figures), int(best_epochs[index]))
            on_epoch(_together([progress[index].history[-1] for index in active]))
            if ending := [index for index in active if progress[index].is_done(config.epochs, config.patience)]:
                best = placement.fetch(state.best)
                for index in ending:
                    progress[index].stop(best, index)
            end_epoch(state, progress)
            number, began = number + 1, time.perf_counter()
    return [_joined(progress[first : first + config.ensemble]) for first in range(0, len(members), config.ensemble)]


def _together(epochs: list[Epoch]) -> Epoch:
    train, validation = np.mean([(epoch.train_loss, epoch.validation_loss) for epoch in epochs], axis=0).tolist()
    return epochs[0]._replace(train_loss=train, validation_loss=validation)


def _joined(members: list[Member]) -> Trained:
    stack = np.stack if len(members) > 1 else lambda parts: parts[0]
    variables = jax.tree.map(lambda *parts: stack(parts), *(member.variables for member in members))
    history = [
        _together([member.history[index] for member in members if index < len(member.history)])
        for index in range(epochs_run(members))
    ]
    return Trained(jax.device_put(variables), history, max(member.best_epoch for member in members))
