"""Feeding a series of any length to the compiled scoring function, in chunks of one shape."""

from collections import deque
from collections.abc import Sequence

import jax
import numpy as np

from jgdn.data import Series
from jgdn.scoring import Chunk, Scorer, Scores, ScoringState, score_chunk, start_scoring

# The most window cells and windows in a chunk: a CPU wants its work in cache, an accelerator few, large calls.
_CPU_LIMITS, _ACCELERATOR_LIMITS = (2**17, 512), (2**23, 32_768)
_LEAST_ROWS = 32
_LONG_BLOCK = 16
# Enough to keep the device busy while the host copies, and few enough to keep memory flat.
_IN_FLIGHT = 8


def score_series(scorer: Scorer, series: Series, outputs: Sequence[str]) -> dict[str, np.ndarray]:
    """The named fields of `Scores`, for every row."""
    rows = _chunk_rows(scorer)
    scorer, state = jax.device_put((scorer, start_scoring(scorer)))
    results: dict[str, np.ndarray] = {}
    pending: deque[tuple[int, Scores]] = deque()
    for first in range(0, len(series), rows):
        state, scores = _score_chunk(scorer, state, as_chunk(series, first, rows))
        pending.append((first, scores))
        while len(pending) > (_IN_FLIGHT if first + rows < len(series) else 0):
            done, scores = pending.popleft()
            for name in outputs:
                part = np.asarray(getattr(scores, name))
                if not done:
                    results[name] = np.empty((len(series), *part.shape[1:]), part.dtype)
                results[name][done : done + rows] = part[: len(series) - done]
    return results


def as_chunk(series: Series, first: int, rows: int) -> Chunk:
    count, shape = min(rows, len(series) - first), (rows, len(series.scored))
    padded = np.zeros(shape, np.float32), np.zeros(shape, bool), np.zeros(rows, bool)
    # Past float32's range a reading becomes infinite, which scaling then bounds.
    with np.errstate(over="ignore"):
        for part, whole in zip(padded, (series.values, series.observed, series.starts), strict=True):
            part[:count] = whole[first : first + count]
    return Chunk(*padded, np.int32(count))


@jax.jit
def _score_chunk(scorer: Scorer, state: ScoringState, chunk: Chunk) -> tuple[ScoringState, Scores]:
    # A threshold found on one kind of device must hold on another, whatever that one rounds products to.
    with jax.default_matmul_precision("highest"):
        return score_chunk(scorer, state, chunk)


def _chunk_rows(scorer: Scorer) -> int:
    cells, most = _CPU_LIMITS if jax.default_backend() == "cpu" else _ACCELERATOR_LIMITS
    fitting = cells // (scorer.module.config.window * int(np.size(scorer.scaling.low)))
    blocks = min(max(1 << fitting.bit_length() >> 1, _LEAST_ROWS), most)
    # Long blocks get fewer to a chunk, so that the raw rows stay small too.
    return scorer.config.block_rows * max(blocks * _LONG_BLOCK // max(scorer.config.block_rows, _LONG_BLOCK), 1)
