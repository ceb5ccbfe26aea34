"""The host's side of training: shuffling, early stopping and the record of each epoch."""

import dataclasses
import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
import numpy as np
import optax
from jaxtyping import Int

from jgdn.errors import InputError
from jgdn.models import Forecaster, Variables
from jgdn.settings import setting
from jgdn.training.batches import TrainingSeries, in_batches, windows_at_once
from jgdn.training.parallel import ParallelConfig, Placement, place
from jgdn.training.program import compile_training, step_flops

# Far apart and odd, so that the ensembles of neighbouring seeds share no member.
_MEMBER_STRIDE = 2_654_435_761


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainingConfig(ParallelConfig):
    epochs: int = setting(50, at_least=1)
    patience: int = setting(10, at_least=1)
    batch_size: int = setting(128, at_least=1)
    seed: int = setting(0, at_least=0, below=2**32)
    ensemble: int = setting(1, at_least=1, at_most=1024)


class Epoch(NamedTuple):
    """One epoch's record. `seconds` includes validation, and in the first epoch compiling too.

    Losses are means over an ensemble's members. The rate counts the windows of all models that train together.
    """

    epoch: int
    train_loss: float
    validation_loss: float
    seconds: float
    windows_per_second: float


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
    config: TrainingConfig = TrainingConfig(),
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
    config: TrainingConfig = TrainingConfig(),
    optimizer: optax.GradientTransformation | None = None,
    on_epoch: Callable[[Epoch], object] = lambda epoch: None,
    initial: Variables | None = None,
) -> list[Trained]:
    """`train` for each seed, all at once. Every member has its own weights, batches and early stopping.

    With `initial`, the variables of an earlier training, every seed goes on from those.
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

    progress = [_Member() for _ in members]
    began, upcoming = time.perf_counter(), batches(1)
    for number in range(1, config.epochs + 1):
        state, losses = advance(state, upcoming, series, validation)
        # The host shuffles while the device works.
        upcoming = batches(number + 1)
        *losses, best_epochs = placement.fetch((*losses, state.best_epoch))
        seconds, began = time.perf_counter() - began, time.perf_counter()
        running = [index for index, member in enumerate(progress) if member.variables is None]
        for index in running:
            figures = *(float(loss[index]) for loss in losses), seconds, len(members) * len(train_ends) / seconds
            progress[index].record(Epoch(number, *figures), int(best_epochs[index]))
        on_epoch(_together([progress[index].history[-1] for index in running]))
        ending = [index for index in running if number == config.epochs or progress[index].waited >= config.patience]
        best = placement.fetch(state.best) if ending else None
        for index in ending:
            progress[index].variables = jax.tree.map(lambda part, index=index: part[index].copy(), best)
        if ending == running:
            break
    return [_joined(progress[first : first + config.ensemble]) for first in range(0, len(members), config.ensemble)]


@dataclasses.dataclass
class _Member:
    """A member that has stopped has its `variables`. It steps on with the others, but nothing more is kept."""

    history: list[Epoch] = dataclasses.field(default_factory=list)
    best_epoch: int = 0
    variables: Variables | None = None

    @property
    def waited(self) -> int:
        return len(self.history) - self.best_epoch

    def record(self, epoch: Epoch, best_epoch: int) -> None:
        if not math.isfinite(epoch.train_loss + epoch.validation_loss):
            raise InputError(f"The loss stopped being finite in epoch {epoch.epoch}. Try a lower learning_rate.")
        self.history.append(epoch)
        self.best_epoch = best_epoch


def _together(epochs: list[Epoch]) -> Epoch:
    train, validation = np.mean([(epoch.train_loss, epoch.validation_loss) for epoch in epochs], axis=0).tolist()
    return epochs[0]._replace(train_loss=train, validation_loss=validation)


def _joined(members: list[_Member]) -> Trained:
    stack = np.stack if len(members) > 1 else lambda parts: parts[0]
    variables = jax.tree.map(lambda *parts: stack(parts), *(member.variables for member in members))
    history = [
        _together([member.history[index] for member in members if index < len(member.history)])
        for index in range(max(len(member.history) for member in members))
    ]
    return Trained(jax.device_put(variables), history, max(member.best_epoch for member in members))
