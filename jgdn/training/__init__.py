"""Training for any `jgdn.models.Forecaster`, with any Optax optimizer, on any number of devices."""

from jgdn.training.batches import TrainingSeries, windows_at_once
from jgdn.training.compiler import compiler_options
from jgdn.training.config import TrainingConfig
from jgdn.training.hosts import checksum, is_first_host, join_hosts, require_same_on_all_hosts
from jgdn.training.identity import Identity
from jgdn.training.loop import Trained, place_training, train, train_many
from jgdn.training.members import Epoch
from jgdn.training.parallel import ParallelConfig, Placement, place
from jgdn.training.program import forecast_flops, step_flops
from jgdn.training.resuming import Checkpoints
from jgdn.training.state import TrainState
from jgdn.training.step import run_epoch, train_step

__all__ = [
    "Checkpoints",
    "Epoch",
    "Identity",
    "ParallelConfig",
    "Placement",
    "TrainState",
    "Trained",
    "TrainingConfig",
    "TrainingSeries",
    "checksum",
    "compiler_options",
    "forecast_flops",
    "is_first_host",
    "join_hosts",
    "place",
    "place_training",
    "require_same_on_all_hosts",
    "run_epoch",
    "step_flops",
    "train",
    "train_many",
    "train_step",
    "windows_at_once",
]
