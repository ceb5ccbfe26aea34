"""Training for any `jgdn.models.Forecaster`, with any Optax optimizer."""

from jgdn.training.batches import TrainingSeries
from jgdn.training.loop import Epoch, Trained, TrainingConfig, describe_devices, train
from jgdn.training.state import TrainState
from jgdn.training.step import run_epoch, train_step

__all__ = [
    "Epoch",
    "TrainState",
    "Trained",
    "TrainingConfig",
    "TrainingSeries",
    "describe_devices",
    "run_epoch",
    "train",
    "train_step",
]
