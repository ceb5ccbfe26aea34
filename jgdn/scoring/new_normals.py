"""The lasting changes that the detector stopped alarming at."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from jgdn.scoring.spells import Period, Spells
from jgdn.scoring.stretch import Stretch

_BRIEF = 8
_MOST_READINGS = 1000


@dataclasses.dataclass(frozen=True)
class NewNormal(Period):
    """In this period a sensor was judged by its recent past. `reading` is the median of its first readings then."""

    sensor: str
    reading: float


class NewNormalFinder:
    """A sensor's spells with no more than `gap` rows between them are one."""

    def __init__(self, sensors: Sequence[str], gap: int) -> None:
        self._sensors, self._least, self._position = sensors, min(gap // _BRIEF + 1, _MOST_READINGS), 0
        self._spells = [Spells(gap) for _ in sensors]

    def add(self, stretch: Stretch) -> None:
        for column in np.flatnonzero(stretch.accepted.any(0)).tolist():
            readings = stretch.observed[:, column]
            flags = stretch.accepted[:, column] & ~np.isnan(readings)
            for spell, rows in self._spells[column].follow(stretch, self._position, flags):
                earlier = [] if spell.notes is None else spell.notes
                spell.notes = np.append(earlier, readings[rows][flags[rows]][: _MOST_READINGS - len(earlier)])
        self._position += len(stretch)

    def finish(self) -> list[NewNormal]:
        """In order of their start. A brief spell is chance, and is left out unless the data ends in it."""
        found = [
            NewNormal(sensor, float(np.median(spell.notes)), **spell.period)
            for sensor, spells in zip(self._sensors, self._spells, strict=True)
            for spell in spells
            if len(spell.notes) >= self._least or spell.last == self._position - 1
        ]
        return sorted(found, key=lambda change: change.start_row)
