"""What follows from a table's times: the order of rows, the sampling step and the gaps."""

import logging
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float, Int

from jgdn.data.across import Column, median, rises_and_falls, steps
from jgdn.data.summer_time import HOUR, clocks_went_back
from jgdn.data.table import OpenTable
from jgdn.data.times import Seconds, Times, name_of, read_times
from jgdn.errors import InputError

_log = logging.getLogger(__name__)

GAP_STEPS = 5
_RATE_TOLERANCE = 1.5
ROWS_TO_JUDGE = 10


class Timeline(NamedTuple):
    """The `times` of every row of a piece. `rows` are those in use, in time order.

    `intervals` lead up to them, so the very first has none. `step` is the usual one in the whole table.
    """

    times: Times
    rows: Int[np.ndarray, " used"]
    intervals: Float[np.ndarray, " between"]
    step: float | None

    def starts(self, step: float | None) -> Bool[np.ndarray, " used"]:
        """The very first row and each row after a gap, for a model whose rows are `step` apart, if that is known."""
        return np.concatenate([np.ones(len(self.rows) - len(self.intervals), bool), self.gaps(step)])

    def gaps(self, step: float | None) -> Bool[np.ndarray, " between"]:
        return _gaps(self.intervals, step or self.step)


class Timelines:
    """The `Timeline` of each piece of a table. `order` has the pieces' numbers in time order."""

    def __init__(self, table: OpenTable, columns: list[int], stated: str | None, learned: str | None) -> None:
        """The formats are as in `parse_dates`."""
        self.times = read_times(table.head, table.columns(columns), stated, learned)
        self._source, self._name = table.head.source, name_of(table.head, columns)
        rises, falls = rises_and_falls(steps(self.times.seconds))
        self.newest_first = 4 * rises < falls and sum(piece.count() for piece in self.times.seconds) > 2
        self.order = range(len(self.times.seconds))[:: -1 if self.newest_first else 1]

        self._rows, self._intervals, latest = Column(), Column(), np.empty(0)
        self._length = self._used = 0
        is_local = pd.api.types.is_datetime64_dtype(self.times.shown[0])
        pieces = (self.times.seconds[number].to_numpy()[:: self.order.step] for number in self.order)
        for seconds in _running_on(pieces) if is_local else pieces:
            rows = np.flatnonzero(np.isfinite(seconds))
            rows = rows[
                seconds[rows] > np.maximum.accumulate(np.append(latest.max(initial=-np.inf), seconds[rows]))[:-1]
            ]
            on_time = np.concatenate([latest, seconds[rows]])
            self._rows.append(pd.Series(len(seconds) - 1 - rows if self.newest_first else rows, copy=False))
            self._intervals.append(pd.Series(np.diff(on_time), copy=False))
            self._length, self._used, latest = self._length + len(seconds), self._used + len(rows), on_time[-1:]
        self._judge_order()
        self.step = usual_step(self._intervals)

    def __iter__(self) -> Iterator[Timeline]:
        for number, rows, intervals in zip(self.order, self._rows, self._intervals, strict=True):
            times = self.times.of_piece(number)
            times = times._replace(shown=times.shown.rename(self._name))
            yield Timeline(times, rows.to_numpy(), intervals.to_numpy(), self.step)

    def judge_rate(self, step: float | None) -> None:
        """Refuse another rate than a model's `step`, and warn of gaps."""
        if self._used > ROWS_TO_JUDGE:
            require_rate(self.step, step, self.times.dated, self._source)
        if gaps := sum(_gaps(piece.to_numpy(), step or self.step).sum() for piece in self._intervals):
            _log.warning(f"{self._source}: gaps in time: {gaps:,}. No window spans one.")

    def _judge_order(self) -> None:
        place, left_out = f"{self._source}, column {self._name!r}", self._length - self._used
        if not self._used or (left_out > self._used and self._length > ROWS_TO_JUDGE):
            raise InputError(
                f"{place}: {left_out:,} of {self._length:,} rows are late, repeated or without a time. "
                "Sort by time and export the full time of day, or ignore the column. "
                "If each row is one tag's reading, set tag_column and value_column."
            )
        if left_out:
            _log.warning(f"{place}: rows left out as late, repeated or without a time: {left_out:,}.")


def _running_on(pieces: Iterable[Seconds]) -> Iterator[Seconds]:
    """Local times as if the clocks had never gone back."""
    last, hours = np.full(1, np.nan), 0
    for seconds in map(np.copy, pieces):
        known = np.isfinite(seconds)
        times = np.concatenate([last, seconds[known]])
        changes = clocks_went_back(times[:-1], times[1:])
        seconds[known] += HOUR * (hours + changes.cumsum())
        last, hours = times[-1:], hours + changes.sum()
        yield seconds


def _gaps(intervals: Float[np.ndarray, " between"], step: float | None) -> Bool[np.ndarray, " between"]:
    return intervals > GAP_STEPS * (step or np.inf)


def usual_step(intervals: Column | list[Float[np.ndarray, " between"]]) -> float | None:
    """Of intervals that come in pieces."""
    step = median(intervals)
    return None if step is None else float(f"{step:.6g}")


def require_rate(own: float | None, trained: float | None, dated: bool, source: str) -> None:
    if own and trained and max(own / trained, trained / own) > _RATE_TOLERANCE:
        unit = " s" if dated else ""
        raise InputError(
            f"{source} has a row every {own:g}{unit}, but the training data has one every {trained:g}{unit}. "
            "Resample it, or train a model at this rate."
        )
