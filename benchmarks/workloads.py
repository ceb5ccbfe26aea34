"""The benchmark workloads: simulated data in the shapes of public data sets, at the papers' settings."""

import dataclasses

import numpy as np
from jaxtyping import Float

from jgdn.data import FAULT_KINDS, simulate

Rows = Float[np.ndarray, "time sensor"]


@dataclasses.dataclass(frozen=True)
class Workload:
    train_rows: int
    test_rows: int
    sensors: int
    embed_dim: int
    top_k: int
    window: int = 5
    batch_size: int = 128

    @property
    def settings(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in ("embed_dim", "top_k", "window", "batch_size")}

    def simulate(self) -> tuple[Rows, Rows]:
        train = simulate(self.train_rows, self.sensors)
        return train.values, simulate(self.test_rows, self.sensors, FAULT_KINDS, seed=1).values


WORKLOADS = {
    "swat": Workload(train_rows=47_520, test_rows=44_991, sensors=51, embed_dim=64, top_k=15),
    "wadi": Workload(train_rows=118_800, test_rows=17_280, sensors=127, embed_dim=128, top_k=30),
}
