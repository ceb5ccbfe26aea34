"""The series contract: what every source of data becomes."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float


@dataclasses.dataclass(frozen=True)
class Series:
    """Readings in time order, in the user's units.

    `values` means nothing where `observed` is false. `starts` marks the first row of each segment: a new
    run, or the row after a gap. A column outside `scored` informs the forecast but is never judged.
    """

    values: Float[np.ndarray, "time sensor"]
    observed: Bool[np.ndarray, "time sensor"]
    starts: Bool[np.ndarray, " time"]
    scored: Bool[np.ndarray, " sensor"]

    @classmethod
    def of(cls, values: Float[np.ndarray, "time sensor"], starts: Bool[np.ndarray, " time"]) -> "Series":
        """Every column scored, and anything that is not finite missing."""
        return cls(values, np.isfinite(values), starts, np.ones(values.shape[1], bool))

    @classmethod
    def join(cls, runs: Sequence["Series"]) -> "Series":
        if len(runs) == 1:
            return runs[0]
        parts = zip(*((run.values, run.observed, run.starts) for run in runs), strict=True)
        values, observed, starts = map(np.concatenate, parts)
        return cls(values, observed, starts, runs[0].scored)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def seen(self) -> Bool[np.ndarray, " sensor"]:
        """Which sensors have any reading."""
        return np.asarray(self.observed.any(0))

    @property
    def extent(self) -> tuple[Float[np.ndarray, " sensor"], Float[np.ndarray, " sensor"]]:
        """Each sensor's lowest and highest reading. Rounding dust, as in 0.1 + 0.2 beside 0.3, is no range."""
        # A mask makes the search several times slower.
        where = True if self.observed.all() else self.observed
        low = np.asarray(self.values.min(0, where=where, initial=np.inf), np.float64)
        high = np.asarray(self.values.max(0, where=where, initial=-np.inf), np.float64)
        return low, np.where(high - low > 1e-14 * np.abs(low), high, low)

    @property
    def mean(self) -> Float[np.ndarray, " sensor"]:
        return np.asarray(self.values.mean(0, np.float64, where=self.observed))

    def measured_from(self, origin: Float[np.ndarray, " sensor"]) -> "Series":
        return dataclasses.replace(self, values=self.values - origin) if origin.any() else self

    def rows(self, keep: Bool[np.ndarray, " time"]) -> "Series":
        """The rows kept, with a new segment wherever some were cut out."""
        if keep.all():
            return self
        starts = self.starts | ~np.concatenate([[False], keep[:-1]])
        return Series(self.values[keep], self.observed[keep], starts[keep], self.scored)

    def columns(self, keep: Bool[np.ndarray, " sensor"]) -> "Series":
        if keep.all():
            return self
        return Series(self.values[:, keep], self.observed[:, keep], self.starts, self.scored[keep])
