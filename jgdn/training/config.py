"""The settings of training."""

import dataclasses

from jgdn.settings import setting
from jgdn.training.parallel import ParallelConfig


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainingConfig(ParallelConfig):
    epochs: int = setting(50, at_least=1)
    patience: int = setting(10, at_least=1)
    batch_size: int = setting(128, at_least=1)
    seed: int = setting(0, at_least=0, below=2**32)
    ensemble: int = setting(1, at_least=1, at_most=1024)
    checkpoint_seconds: float = setting(60.0, at_least=0)
