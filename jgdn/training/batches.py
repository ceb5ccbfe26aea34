"""The training series on the device, and batches drawn from it."""

import numpy as np
from flax import struct
from jaxtyping import Array, Bool, Float, Int

from jgdn import ops
from jgdn.models import Batch
from jgdn.ops.loops import on_cpu

PADDING = -1

# The most window cells and windows at once: a CPU wants its work in cache, an accelerator few, large calls.
_CPU_LIMITS, _ACCELERATOR_LIMITS = (2**18, 512), (2**23, 32_768)
_LEAST_WINDOWS = 32


class TrainingSeries(struct.PyTreeNode):
    """Scaled values with no holes, and which of them count as targets."""

    values: Float[Array, "time sensor"]
    observed: Bool[Array, "time sensor"]

    def batch(self, ends: Int[Array, " batch"], window: int) -> tuple[Batch, Float[Array, " batch"]]:
        """The windows before the rows `ends`, and their weights: 0 for padding and 1 otherwise."""
        rows = ends.clip(window)
        windows, seen = (ops.gather_windows(part, rows, window) for part in (self.values, self.observed))
        batch = Batch(windows, self.values[rows], self.observed[rows], seen)
        return batch, (ends != PADDING).astype(self.values.dtype)


def windows_at_once(window: int, sensors: int) -> int:
    """The best batch for forecasting alone."""
    cells, most = _CPU_LIMITS if on_cpu() else _ACCELERATOR_LIMITS
    # A long window is read a step at a time, by products that need a wide batch.
    cells *= 2 if window > 32 and on_cpu() else 1
    power_of_two = min(max(1 << (cells // (window * sensors)).bit_length() >> 1, _LEAST_WINDOWS), most)
    # Rows that lie a power of two apart compete for the same few places in a CPU's cache.
    return power_of_two * 5 // 4 if on_cpu() else power_of_two


def in_batches(ends: Int[np.ndarray, " window"], batch_size: int) -> Int[np.ndarray, "step batch"]:
    """Window ends as equal batches, the last one padded."""
    batch_size = min(batch_size, len(ends))
    padded = np.pad(ends.astype(np.int32), (0, -len(ends) % batch_size), constant_values=PADDING)
    return padded.reshape(-1, batch_size)
