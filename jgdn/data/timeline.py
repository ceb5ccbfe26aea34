"""A table's times, and what follows from them: the order of rows, the sampling step and the gaps."""

import dataclasses
import logging

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float, Int

from jgdn.data.dates import ISO, parse_dates
from jgdn.data.numbers import to_numbers
from jgdn.data.table import Table
from jgdn.errors import InputError

_log = logging.getLogger(__name__)

_GAP_STEPS = 5
_RATE_TOLERANCE = 1.5
_ROWS_TO_JUDGE = 10


@dataclasses.dataclass(frozen=True)
class Timeline:
    """`shown` is the time of every row, for output. `rows` are those in use, in time order, at `seconds`.

    A column of plain numbers is not `dated`, and its unit stands in for the second.
    """

    shown: pd.Series
    rows: Int[np.ndarray, " used"]
    seconds: Float[np.ndarray, " used"]
    dated: bool
    date_format: str | None

    def usual_step(self) -> float | None:
        steps = np.diff(self.seconds)
        return float(f"{np.quantile(steps, 0.5, method='lower'):.6g}") if len(steps) else None

    def starts(self, step: float | None, source: str) -> Bool[np.ndarray, " used"]:
        """The first row and each row after a gap, for a model whose rows are `step` apart."""
        own = self.usual_step()
        if step and own and len(self.rows) > _ROWS_TO_JUDGE and max(own / step, step / own) > _RATE_TOLERANCE:
            unit = " s" if self.dated else ""
            raise InputError(
                f"{source} has a row every {own:g}{unit}, but the training data has one every {step:g}{unit}. "
                "Resample it, or train a model at this rate."
            )
        gaps = np.diff(self.seconds) > _GAP_STEPS * (step or np.inf)
        if gaps.any():
            _log.warning(f"{source}: gaps in time: {gaps.sum():,}. No window spans one.")
        return np.concatenate([[True], gaps])


def read_timeline(table: Table, columns: list[int], stated: str | None, learned: str | None) -> Timeline:
    """`columns` is the time column, or a date column and a clock column. The formats are as in `parse_dates`."""
    name = " ".join(table.names[column] for column in columns) or "time"
    place = f"{table.source}, column {name!r}"
    shown, seconds, dated, date_format = _read_times(table, columns, place, stated, learned)

    rows = np.flatnonzero(np.isfinite(seconds))
    steps = np.diff(seconds[rows])
    if len(steps) > 1 and 4 * (steps > 0).sum() < (steps < 0).sum():
        rows = rows[::-1]
    on_time = seconds[rows] > np.concatenate([[-np.inf], np.maximum.accumulate(seconds[rows])])[:-1]
    rows = rows[on_time]
    if left_out := len(seconds) - len(rows):
        if not len(rows) or (left_out > len(rows) and len(seconds) > _ROWS_TO_JUDGE):
            raise InputError(
                f"{place}: {left_out:,} of {len(seconds):,} rows are late, repeated or without a time. "
                "Sort by time and export the full time of day, or ignore the column."
            )
        _log.warning(f"{place}: rows left out as late, repeated or without a time: {left_out:,}.")
    return Timeline(shown.rename(name), rows, seconds[rows], dated, date_format)


def _read_times(
    table: Table, columns: list[int], place: str, stated: str | None, learned: str | None
) -> tuple[pd.Series, Float[np.ndarray, " time"], bool, str | None]:
    first, *rest = (table.frame[column] for column in columns)
    if not rest and pd.api.types.is_datetime64_any_dtype(first):
        return first, _epoch_seconds(first), True, ISO
    if pd.api.types.is_timedelta64_dtype(first):
        return first, first.dt.total_seconds().to_numpy(), False, None
    if not rest and not stated and first.dropna().iloc[:1].astype(str).str.fullmatch(r"20\d{12}").any():
        stated = "%Y%m%d%H%M%S"
    if not rest and not stated:
        numbers, words = to_numbers(first.dropna().iloc[:100], table.decimal)
        if np.isfinite(numbers).sum() >= len(words):
            numbers = to_numbers(first, table.decimal)[0]
            return first if pd.api.types.is_numeric_dtype(first) else pd.Series(numbers), numbers, False, None

    text, *clocks = (column.astype("string").str.strip().replace("", None) for column in (first, *rest))
    for clock in clocks:
        text = text + " " + clock
    if not text.count():
        raise InputError(f"{place} is empty. Fill it in, or ignore the column.")
    if not stated and text.dropna().str.fullmatch(r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[APap][Mm])?").all():
        return text, _clock_seconds(text), True, None
    times, date_format = parse_dates(text, place, stated, learned)
    return times if date_format else text, _epoch_seconds(times), True, date_format


def _epoch_seconds(times: pd.Series) -> Float[np.ndarray, " time"]:
    return (times - pd.Timestamp(0, tz=times.dt.tz)).dt.total_seconds().to_numpy(np.float64, na_value=np.nan)


def _clock_seconds(text: pd.Series) -> Float[np.ndarray, " time"]:
    """Times of day with no date, where a step back of over half a day is midnight."""
    parts = text.str.lower().str.extract(r"(\d+):(\d+):?([\d.]*) ?([ap]?)").astype(object)
    hours, minutes, seconds = (pd.to_numeric(parts[column]) for column in range(3))
    hours = hours.mask(parts[3].isin(["a", "p"]), hours % 12 + 12 * parts[3].isin(["p"]))
    clock = (3600 * hours + 60 * minutes + seconds.fillna(0)).astype(float)
    return (clock + 86_400 * (clock.ffill().diff() < -43_200).cumsum()).to_numpy(np.float64)
