"""The host's record of each model that trains: its epochs, and when it stops."""

import dataclasses
import math
from typing import NamedTuple

import jax

from jgdn.errors import InputError
from jgdn.models import Variables


class Epoch(NamedTuple):
    """One epoch's record. `seconds` includes validation, and in the first epoch compiling too.

    Losses are means over an ensemble's members. The rate counts the windows of all models that train together.
    """

    epoch: int
    train_loss: float
    validation_loss: float
    seconds: float
    windows_per_second: float


@dataclasses.dataclass
class Member:
    """A member that has stopped has its `variables`. It steps on with the others, but nothing more is kept."""

    history: list[Epoch] = dataclasses.field(default_factory=list)
    best_epoch: int = 0
    variables: Variables | None = None

    def record(self, epoch: Epoch, best_epoch: int) -> None:
        if not math.isfinite(epoch.train_loss + epoch.validation_loss):
            raise InputError(f"The loss stopped being finite in epoch {epoch.epoch}. Try a lower learning_rate.")
        self.history.append(epoch)
        self.best_epoch = best_epoch

    def is_done(self, epochs: int, patience: int) -> bool:
        return len(self.history) >= min(epochs, self.best_epoch + patience)

    def stop(self, best: Variables, index: int) -> None:
        """`best` holds the best variables of all members, and this one's at `index`."""
        self.variables = jax.tree.map(lambda part: part[index].copy(), best)


def epochs_run(members: list[Member]) -> int:
    return max(len(member.history) for member in members)


def running(members: list[Member]) -> list[int]:
    return [index for index, member in enumerate(members) if member.variables is None]
