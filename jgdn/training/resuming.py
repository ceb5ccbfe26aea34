"""When a training saves, and how it goes on from what it saved."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import jax
import numpy as np

from jgdn.errors import InputError
from jgdn.files import PathLike
from jgdn.training import checkpoint_folder
from jgdn.training.checkpoint import Arrays, read_checkpoint, write_checkpoint
from jgdn.training.config import TrainingConfig
from jgdn.training.hosts import from_each_host, is_first_host, require_same_on_all_hosts
from jgdn.training.identity import Identity
from jgdn.training.interrupts import Interrupts
from jgdn.training.members import Epoch, Member, epochs_run, running
from jgdn.training.parallel import Placement
from jgdn.training.state import TrainState

_log = logging.getLogger(__name__)


class Checkpoints(NamedTuple):
    """Where a training saves, and what a checkpoint found there must be of."""

    folder: PathLike
    identity: Identity


class Keeper:
    """Saves and restores one training. Every host makes the same calls."""

    def __init__(
        self, checkpoints: Checkpoints, config: TrainingConfig, placement: Placement, interrupts: Interrupts
    ) -> None:
        self._folder, self._identity = Path(checkpoints.folder), checkpoints.identity
        self._config, self._placement, self._interrupts = config, placement, interrupts
        self._saved_at = time.monotonic()

    def restore(self, path: Path, like: TrainState) -> tuple[TrainState, list[Member]]:
        record, arrays = read_checkpoint(path)
        members = [Member([Epoch(*epoch) for epoch in own["history"]], own["best_epoch"]) for own in record["members"]]
        difference = self._identity.difference(Identity(**record["identity"]))
        blank = self._fetch(like)
        if difference := difference or self._other_stop(members, record["patience"]) or _other_shapes(arrays, blank):
            raise InputError(
                f"{self._folder} holds a training with {difference}. Give the same to resume, or name another folder."
            )
        state = jax.tree.map_with_path(lambda place, part: arrays[_name(place)] if part.size else part, blank)
        for index, member in enumerate(members):
            if member.is_done(self._config.epochs, self._config.patience):
                member.stop(state.best, index)
        if is_first_host():
            outlook = "Resuming" if running(members) else "Training had ended"
            _log.info(f"{outlook} after epoch {epochs_run(members)}, from {self._folder}.")
        state = self._placement.put(state, own=True)
        return state.replace(key=jax.random.wrap_key_data(state.key)), members

    def end_epoch(self, state: TrainState, members: list[Member]) -> None:
        """Save if it is time, if training has ended, or if a signal has come, which then takes effect."""
        due = time.monotonic() - self._saved_at >= self._config.checkpoint_seconds
        if not from_each_host([due, not running(members), self._interrupts.pending]).any():
            return
        self._save(state, members)
        self._saved_at = time.monotonic()
        # Asked again, as the signal may have come during the save. No host leaves before the first has finished.
        if number := int(from_each_host([self._interrupts.pending]).max()):
            if is_first_host():
                _log.warning(f"Saved epoch {epochs_run(members)} in {self._folder}. Run the same again to resume.")
            self._interrupts.deliver(number)

    def _save(self, state: TrainState, members: list[Member]) -> None:
        state = self._fetch(state)
        # A member that has stopped steps on, so the device's idea of its best is no longer the one to keep.
        kept = [
            member.variables or jax.tree.map(lambda part, index=index: part[index], state.best)
            for index, member in enumerate(members)
        ]
        state = state.replace(best=jax.tree.map(lambda *parts: np.stack(parts), *kept))
        record = {
            "identity": self._identity._asdict(),
            "patience": self._config.patience,
            "members": [{"history": member.history, "best_epoch": member.best_epoch} for member in members],
        }
        with checkpoint_folder.replace_latest(self._folder, epochs_run(members)) as draft:
            write_checkpoint(draft, record, _by_name(state))

    def _fetch(self, state: TrainState) -> TrainState:
        return self._placement.fetch(state.replace(key=jax.random.key_data(state.key)))

    def _other_stop(self, members: list[Member], saved_patience: int) -> str | None:
        """`epochs` and `patience` may change, as long as an unbroken run would have come to the same place."""
        reached, epochs, patience = epochs_run(members), self._config.epochs, self._config.patience
        if epochs < reached:
            return f"other settings (epochs is now {epochs}, but {reached} have run)"
        change = f"patience was {saved_patience} and is now {patience}"
        if patience < saved_patience:
            return f"other settings ({change})"
        if patience > saved_patience and any(len(member.history) < reached for member in members):
            return f"other settings ({change}, but some members have stopped)"
        return None


@contextmanager
def keeping(
    checkpoints: Checkpoints | None, config: TrainingConfig, placement: Placement, state: TrainState
) -> Iterator[tuple[TrainState, list[Member], Callable[[TrainState, list[Member]], None]]]:
    """Yield where training stands, given its first state, and what to call with that at each epoch's end."""
    members = [Member() for _ in range(len(state.epoch))]
    if checkpoints is None:
        yield state, members, lambda state, members: None
        return
    folder = Path(checkpoints.folder)
    require_same_on_all_hosts((), {"checkpoints": str(folder.resolve())})
    with checkpoint_folder.claim(folder) as latest:
        keeper = Keeper(checkpoints, config, placement, interrupts := Interrupts())
        if latest:
            state, members = keeper.restore(latest, state)
        with interrupts:
            yield state, members, keeper.end_epoch


def _name(place: jax.tree_util.KeyPath) -> str:
    return jax.tree_util.keystr(place, simple=True, separator=".")


def _by_name(state: TrainState) -> Arrays:
    """Names outlast the classes of Flax and Optax. Orbax takes no empty arrays."""
    return {_name(place): part for place, part in jax.tree.leaves_with_path(state) if part.size}


def _other_shapes(arrays: Arrays, like: TrainState) -> str | None:
    saved, needed = ({(name, part.shape, part.dtype) for name, part in one.items()} for one in (arrays, _by_name(like)))
    return f"another network or optimizer (at {min(name for name, *_ in saved ^ needed)})" if saved != needed else None
