"""Feeding a series of any length to the compiled scoring function, in chunks of one shape."""

import functools
from collections import deque
from collections.abc import Callable, Iterator, Sequence

import jax
import numpy as np

from jgdn import scoring
from jgdn.data import Series
from jgdn.scoring import Chunk, Scorer, Scores, ScoringState, start_scoring
from jgdn.training import ParallelConfig, Placement, forecast_flops, place, windows_at_once

_LONG_BLOCK = 16
# Enough to keep the device busy while the host copies, and few enough to keep memory flat.
_IN_FLIGHT = 8


class Feed:
    """A scorer on its devices, and the state that it has reached."""

    def __init__(self, scorer: Scorer, config: ParallelConfig = ParallelConfig()) -> None:
        self._placement, self._rows = place_scoring(scorer, config)
        self._state = self._placement.put(start_scoring(scorer))
        self.use(scorer)

    def use(self, scorer: Scorer) -> None:
        """Go on with other arrays of the same shapes."""
        self._scorer = self._placement.put(scorer)

    def score(
        self, series: Series, outputs: Sequence[str], first: int = 0, end: int | None = None
    ) -> Iterator[tuple[slice, dict[str, np.ndarray]]]:
        """The rows of each chunk, and its named outputs: fields of `Scores`, or entries of its `measured`."""
        score_chunk, end = compile_scoring(self._placement), len(series) if end is None else end
        pending: deque[tuple[slice, dict[str, jax.Array]]] = deque()
        for start in range(first, max(end, 1), self._rows):
            rows = slice(start, min(start + self._rows, end))
            chunk = as_chunk(series, start, self._rows)._replace(count=np.int32(rows.stop - start))
            self._state, scores = score_chunk(self._scorer, self._state, chunk)
            named = scores._asdict() | scores.measured
            pending.append((rows, {name: named[name] for name in outputs}))
            for name in outputs:
                named[name].copy_to_host_async()
            while len(pending) > (_IN_FLIGHT if rows.stop < end else 0):
                done, parts = pending.popleft()
                yield done, {name: np.asarray(part)[: done.stop - done.start] for name, part in parts.items()}

    def score_all(self, series: Series, outputs: Sequence[str]) -> dict[str, np.ndarray]:
        """The named outputs, for every row."""
        results: dict[str, np.ndarray] = {}
        for rows, parts in self.score(series, outputs):
            for name, part in parts.items():
                if not rows.start:
                    results[name] = np.empty((len(series), *part.shape[1:]), part.dtype)
                results[name][rows] = part
        return results


def score_series(
    scorer: Scorer, series: Series, outputs: Sequence[str], config: ParallelConfig = ParallelConfig()
) -> dict[str, np.ndarray]:
    return Feed(scorer, config).score_all(series, outputs)


def as_chunk(series: Series, first: int, rows: int) -> Chunk:
    count = min(rows, len(series) - first)
    values, observed, starts = (
        whole[first : first + count] for whole in (series.values, series.observed, series.starts)
    )
    # Past float32's range a reading becomes infinite, which scaling then bounds.
    with np.errstate(over="ignore"):
        values = np.ascontiguousarray(values, np.float32)
    return Chunk(_padded(values, rows), _padded(observed, rows), _padded(starts, rows), np.int32(count))


def _padded(part: np.ndarray, rows: int) -> np.ndarray:
    if len(part) == rows:
        return part
    padded = np.zeros((rows, *part.shape[1:]), part.dtype)
    padded[: len(part)] = part
    return padded


@functools.lru_cache(maxsize=32)
def compile_scoring(placement: Placement) -> Callable[[Scorer, ScoringState, Chunk], tuple[ScoringState, Scores]]:
    def score_chunk(scorer: Scorer, state: ScoringState, chunk: Chunk) -> tuple[ScoringState, Scores]:
        return scoring.score_chunk(scorer, state, chunk, placement.axis_name)

    return placement.compile(score_chunk)


def place_scoring(scorer: Scorer, config: ParallelConfig) -> tuple[Placement, int]:
    """The devices of this host that score, and the rows in a chunk."""
    sensors, block_rows = int(np.size(scorer.scaling.low)), scorer.config.block_rows
    windows = windows_at_once(scorer.module.config.window, sensors)
    placement = place(config, lambda: forecast_flops(scorer.module, sensors, windows), local=True)
    # Long blocks get fewer to a chunk, so that the raw rows stay small too.
    blocks = max(windows * _LONG_BLOCK // max(block_rows, _LONG_BLOCK), 1)
    return placement, len(placement.devices) * blocks * block_rows
