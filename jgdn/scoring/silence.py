"""Reporting the sensors that have fallen silent."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Int

from jgdn.scoring.spells import Period, Spells
from jgdn.scoring.stretch import Stretch

_LEAST_SILENCE = 10


@dataclasses.dataclass(frozen=True)
class Silence(Period):
    """In this period a sensor had no reading."""

    sensor: str


def usual_silence(observed: Bool[np.ndarray, "time sensor"]) -> Int[np.ndarray, " sensor"]:
    """A hole of more rows than this is a silence. Some sensors report slowly, so it is twice their longer holes."""
    limits = np.full(observed.shape[1], _LEAST_SILENCE, np.int32)
    for column in np.flatnonzero(~observed.all(0) & (observed.sum(0) > 1)):
        limits[column] = max(2 * np.quantile(np.diff(np.flatnonzero(observed[:, column])), 0.99), _LEAST_SILENCE)
    return limits


class SilenceFinder:
    """Finds the holes of more rows than `limits` in the `watched` sensors. `missing` counts all their holes' rows."""

    def __init__(
        self, sensors: Sequence[str], limits: Int[np.ndarray, " sensor"], watched: Bool[np.ndarray, " sensor"]
    ) -> None:
        self._sensors, self._watched, self._position = sensors, watched, 0
        self._spells = [Spells(0, brief=limit) for limit in limits.tolist()]
        self.missing = np.zeros(len(sensors), np.int64)

    def add(self, stretch: Stretch) -> None:
        for column in np.flatnonzero(~stretch.present.all(0) & self._watched).tolist():
            missing = ~stretch.present[:, column]
            self.missing[column] += missing.sum()
            self._spells[column].follow(stretch, self._position, missing)
        self._position += len(stretch)

    def finish(self) -> list[Silence]:
        """In order of their start."""
        found = [
            Silence(sensor, **spell.period)
            for sensor, spells in zip(self._sensors, self._spells, strict=True)
            for spell in filter(spells.is_long, spells)
        ]
        return sorted(found, key=lambda silence: silence.start_row)
