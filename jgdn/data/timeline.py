"""What follows from a table's times: the order of rows, the sampling step and the gaps."""

import dataclasses
import logging

import numpy as np
from jaxtyping import Bool, Float, Int

from jgdn.data.table import Table
from jgdn.data.times import Times, name_of, read_times
from jgdn.errors import InputError

_log = logging.getLogger(__name__)

GAP_STEPS = 5
_RATE_TOLERANCE = 1.5
ROWS_TO_JUDGE = 10


@dataclasses.dataclass(frozen=True)
class Timeline:
    """The `times` of every row. `rows` are those in use, in time order, and `intervals` lie between them."""

    times: Times
    rows: Int[np.ndarray, " used"]
    intervals: Float[np.ndarray, " between"]

    def usual_step(self) -> float | None:
        return usual_step(self.intervals)

    def gaps(self, step: float | None) -> Bool[np.ndarray, " between"]:
        return self.intervals > GAP_STEPS * (step or self.usual_step() or np.inf)

    def starts(self, step: float | None, source: str) -> Bool[np.ndarray, " used"]:
        """The first row and each row after a gap, for a model whose rows are `step` apart, where that is known."""
        if len(self.rows) > ROWS_TO_JUDGE:
            require_rate(self.usual_step(), step, self.times.dated, source)
        gaps = self.gaps(step)
        if gaps.any():
            _log.warning(f"{source}: gaps in time: {gaps.sum():,}. No window spans one.")
        return np.concatenate([[True], gaps])


def usual_step(intervals: Float[np.ndarray, " between"]) -> float | None:
    return float(f"{np.quantile(intervals, 0.5, method='lower'):.6g}") if len(intervals) else None


def require_rate(own: float | None, trained: float | None, dated: bool, source: str) -> None:
    if own and trained and max(own / trained, trained / own) > _RATE_TOLERANCE:
        unit = " s" if dated else ""
        raise InputError(
            f"{source} has a row every {own:g}{unit}, but the training data has one every {trained:g}{unit}. "
            "Resample it, or train a model at this rate."
        )


def read_timeline(table: Table, columns: list[int], stated: str | None, learned: str | None) -> Timeline:
    """The arguments are those of `read_times`."""
    times, name = read_times(table, columns, stated, learned), name_of(table, columns)
    seconds, place = times.seconds, f"{table.source}, column {name!r}"

    rows = np.flatnonzero(np.isfinite(seconds))
    steps = np.diff(seconds[rows])
    if len(steps) > 1 and 4 * (steps > 0).sum() < (steps < 0).sum():
        rows = rows[::-1]
    on_time = seconds[rows] > np.concatenate([[-np.inf], np.maximum.accumulate(seconds[rows])])[:-1]
    rows = rows[on_time]
    if left_out := len(seconds) - len(rows):
        if not len(rows) or (left_out > len(rows) and len(seconds) > ROWS_TO_JUDGE):
            raise InputError(
                f"{place}: {left_out:,} of {len(seconds):,} rows are late, repeated or without a time. "
                "Sort by time and export the full time of day, or ignore the column. "
                "If each row is one tag's reading, set tag_column and value_column."
            )
        _log.warning(f"{place}: rows left out as late, repeated or without a time: {left_out:,}.")
    return Timeline(times._replace(shown=times.shown.rename(name)), rows, np.diff(seconds[rows]))
