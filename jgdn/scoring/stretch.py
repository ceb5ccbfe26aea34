"""Scored rows on the host, which may arrive a stretch at a time."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float, Int


class Moment(NamedTuple):
    """A row of the input, and its time where there is one."""

    row: int
    time: Any

    def __str__(self) -> str:
        return f"row {self.row}" if self.time is None else str(self.time)


@dataclasses.dataclass(frozen=True, eq=False)
class Stretch:
    """The rows in use, in time order, and the sensors that the model sees. `rows` are their places in the input.

    `present` marks the cells that held a reading.
    """

    rows: Int[np.ndarray, " time"]
    time: pd.Index | None
    score: Float[np.ndarray, " time"]
    alarm: Bool[np.ndarray, " time"]
    sensor_scores: Float[np.ndarray, "time sensor"]
    observed: Float[np.ndarray, "time sensor"]
    expected: Float[np.ndarray, "time sensor"]
    accepted: Bool[np.ndarray, "time sensor"]
    present: Bool[np.ndarray, "time sensor"]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: slice | Int[np.ndarray, " row"]) -> "Stretch":
        parts: list[Any] = [None if part is None else part[rows] for part in vars(self).values()]
        return Stretch(*parts)

    def then(self, later: "Stretch") -> "Stretch":
        parts = {
            name: np.concatenate([part, getattr(later, name)]) for name, part in vars(self).items() if name != "time"
        }
        return Stretch(time=None if self.time is None or later.time is None else self.time.append(later.time), **parts)

    def moment(self, index: int) -> Moment:
        return Moment(int(self.rows[index]), None if self.time is None else self.time[index])


class Recent:
    """The latest stretch and some rows before it. Positions count the rows of all stretches so far."""

    def __init__(self) -> None:
        self.first = self.end = 0

    def add(self, stretch: Stretch, keep: int) -> None:
        if self.end:
            earlier = self.between(self.end - keep, self.end)
            # A copy, or these few rows would keep their whole stretch in memory.
            self._earlier = earlier[np.arange(len(earlier))]
        self._latest, self.first, self.end = stretch, self.end, self.end + len(stretch)

    def between(self, first: int, end: int) -> Stretch:
        first, end = max(first, 0) - self.first, end - self.first
        if first >= 0:
            return self._latest[first:end]
        return self._earlier[first:end] if end < 0 else self._earlier[first:].then(self._latest[:end])
