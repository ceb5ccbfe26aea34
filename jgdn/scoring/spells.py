"""Spells of flagged rows, followed from one stretch to the next."""

import dataclasses
from typing import Any

import numpy as np
from jaxtyping import Bool

from jgdn.runs import runs_of
from jgdn.scoring.stretch import Moment, Stretch


@dataclasses.dataclass(frozen=True, kw_only=True)
class Period:
    """Rows of the input, from 0 and both included, and its earliest and latest time where the input has times."""

    start_row: int
    end_row: int
    start_time: Any = None
    end_time: Any = None

    @property
    def rows(self) -> int:
        return self.end_row - self.start_row + 1

    @property
    def start(self) -> str:
        return str(Moment(self.start_row, self.start_time))

    @property
    def end(self) -> str:
        return str(Moment(self.end_row, self.end_time))


@dataclasses.dataclass(eq=False)
class Spell:
    """`first` and `last` are positions in time order. `notes` is for whoever follows it."""

    first: int
    last: int
    start: Moment
    end: Moment
    notes: Any = None

    @property
    def period(self) -> dict[str, Any]:
        """The fields of a `Period`."""
        low, high = sorted((self.start.row, self.end.row))
        return {"start_row": low, "end_row": high, "start_time": self.start.time, "end_time": self.end.time}


class Spells(list[Spell]):
    """Flagged rows with no more than `gap` others between them are one spell.

    One of `brief` rows or fewer is forgotten once the next begins.
    """

    def __init__(self, gap: int, brief: int = 0) -> None:
        self._gap, self._brief = gap, brief

    def follow(self, stretch: Stretch, position: int, flags: Bool[np.ndarray, " time"]) -> list[tuple[Spell, slice]]:
        """Each spell that begins or goes on in a stretch that starts at `position`, and its rows there."""
        edges, found = runs_of(flags, self._gap), []
        # Only the first and the last can be part of something longer.
        inner = np.arange(len(edges)) % max(len(edges) - 1, 1) > 0
        for first, last in edges[~inner | (edges[:, 1] - edges[:, 0] >= self._brief)].tolist():
            if self and position + first - self[-1].last <= self._gap + 1:
                self[-1].last, self[-1].end = position + last, stretch.moment(last)
            else:
                if self and not self.is_long(self[-1]):
                    self.pop()
                self.append(Spell(position + first, position + last, stretch.moment(first), stretch.moment(last)))
            found.append((self[-1], slice(first, last + 1)))
        return found

    def is_long(self, spell: Spell) -> bool:
        return spell.last - spell.first >= self._brief
