"""A table's time columns as seconds, however they were written."""

import functools
import itertools
import operator
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float

from jgdn.data.across import Column, extent, head, rises_and_falls, running_sum, steps
from jgdn.data.dates import ISO, parse_dates, since_1970
from jgdn.data.numbers import to_numbers, unit_witnesses
from jgdn.data.pieces import Pieces
from jgdn.data.table import Table
from jgdn.errors import InputError

Seconds = Float[np.ndarray, " time"]

_DAY = 86_400
_CLOCK = r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[APap][Mm])?"
# The years 2001 to 2096, in seconds since 1970.
_EPOCH_RANGE = 1e9, 4e9
# The same years in days since 1900, as spreadsheets count, and the day on which that count reaches 1970.
_SERIAL_RANGE, _SERIAL_1970 = (36_900, 71_900), 25_569


class Times(NamedTuple):
    """`shown` is for output. Times that are not `dated` are plain numbers, whose unit stands in for the second."""

    shown: pd.Series
    seconds: Seconds
    dated: bool
    date_format: str | None = None


class AllTimes(NamedTuple):
    """`Times` for each piece of a table."""

    shown: Column
    seconds: Column
    dated: bool
    date_format: str | None = None

    def of_piece(self, number: int) -> Times:
        shown = self.shown[number].reset_index(drop=True)
        return Times(shown, self.seconds[number].to_numpy(), self.dated, self.date_format)


def name_of(table: Table, columns: list[int]) -> str:
    return " ".join(table.names[column] for column in columns) or "time"


def read_times(
    table: Table, cells: Pieces[pd.DataFrame], stated: str | None, learned: str | None, dated: bool = False
) -> AllTimes:
    """`cells` are the table's time column, or a date column and a clock column. The formats are as in `parse_dates`.

    With `dated`, numbers that may be a spreadsheet's days are that: a few rows cannot show it.
    """
    columns = [int(column) for column in cells[0].columns]
    place = f"{table.source}, column {name_of(table, columns)!r}"
    first, *rest = (cells.map(operator.itemgetter(column)) for column in columns)
    if not rest and pd.api.types.is_datetime64_any_dtype(first[0]):
        return AllTimes(first, first.map(_epoch_seconds), True, ISO)
    if pd.api.types.is_timedelta64_dtype(first[0]):
        return AllTimes(first, first.map(lambda piece: piece.dt.total_seconds()), False)
    first = _as_whole_numbers(first)
    if not rest and not stated:
        start = head(first, 100)
        stated = _compact_format(start)
        numbers, words = to_numbers(start, table.decimal)
        if not stated and np.isfinite(numbers).sum() >= len(words):
            return _from_numbers(first, table.decimal, dated)

    text, *clocks = (column.map(stripped) for column in (first, *rest))
    for clock in clocks:
        # A spreadsheet's date carries a midnight of its own.
        text = text.map(lambda piece: piece.str.removesuffix(" 00:00:00"))
        if "%M" not in (stated or "") and head(clock, 100).str.fullmatch(r"\d\d:\d\d\.\d").all():
            return _without_hours(text, clock, place, stated)
        text = text.map(_joined, clock)
    if not len(start := head(text, 1)):
        raise InputError(f"{place} is empty. Fill it in, or ignore the column.")
    if not stated and all(piece.dropna().str.fullmatch(_CLOCK).all() for piece in itertools.chain([start], text)):
        return AllTimes(text, _unwrapped(text.map(_clock_seconds), _DAY, _DAY // 2), True)
    times, date_format = parse_dates(text, place, stated, learned)
    return AllTimes(times if date_format else text, times.map(_epoch_seconds), True, date_format)


def stripped(cells: pd.Series) -> pd.Series:
    text = cells.astype("string").str.strip()
    return text.mask(empty) if (empty := text.eq("").fillna(False)).any() else text


def _joined(dates: pd.Series, clock: pd.Series) -> pd.Series:
    return dates + " " + clock


def _as_whole_numbers(column: Column) -> Column:
    """Floats as integers, if that is what all of them are."""
    if not pd.api.types.is_float_dtype(column[0]):
        return column
    whole = all(((piece % 1 == 0) & (piece.abs() < 2**53)).all() for piece in map(pd.Series.dropna, column))
    return column.map(lambda piece: piece.astype("Int64")) if whole else column


def _compact_format(start: Iterable[object]) -> str | None:
    """Dates written without separators, as in 20240301 or 20240301T1030."""
    month_and_day = r"20\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"
    cells = list(map(str, start))
    for joint in ("", "T", " ", "_"):
        for clock in ("%H%M%S", "%H%M", "%H", ""):
            if cells and all(re.fullmatch(month_and_day + joint + r"\d" * len(clock), cell) for cell in cells):
                return "%Y%m%d" + joint + clock
    return None


def _from_numbers(column: Column, decimal: str, dated: bool) -> AllTimes:
    witnesses = functools.cache(lambda: unit_witnesses(column))
    read = column.map(lambda piece: pd.Series(to_numbers(piece, decimal, witnesses)[0], piece.index))
    shown = column if pd.api.types.is_numeric_dtype(column[0]) else _as_whole_numbers(read)
    numbers = read.map(lambda piece: piece.where(np.isfinite(piece)))
    low, high = extent(numbers)
    if shown is read and 2**53 < high < 2**63 and all(stripped(piece).str.fullmatch(r"\d+").all() for piece in column):
        # Nanoseconds have more digits than a float.
        shown = column.map(lambda piece: stripped(piece).astype("int64[pyarrow]").astype("Int64"))
    if per_second := _per_second(low, high):
        return AllTimes(shown, Pieces(piece / per_second for piece in numbers), True)
    # Elapsed seconds may start at such a number too, but they do not move in recurring fractions.
    if (
        _SERIAL_RANGE[0] < low
        and high < _SERIAL_RANGE[1]
        and (dated or any(((piece * 1000 - (piece * 1000).round()).abs() > 1e-3).any() for piece in numbers))
    ):
        milliseconds = (((piece - _SERIAL_1970) * _DAY * 1000).round() for piece in numbers)
        times = Pieces(pd.to_datetime(piece, unit="ms").dt.as_unit("us") for piece in milliseconds)
        return AllTimes(times, times.map(_epoch_seconds), True)
    return AllTimes(shown, numbers, False)


def plain_time(cell: object, dated: bool) -> tuple[Any, float, bool] | None:
    """A short cut to `read_times` for one plain number or time of day: as shown, its seconds, and whether dated."""
    text = str(cell).strip()
    if clock := re.fullmatch(r"(\d\d?):(\d\d):(\d\d(?:\.\d+)?)", text):
        return text, 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3]), True
    if not re.fullmatch(r"\d+(\.\d+)?", text) or (text.startswith("20") and _compact_format([text])):
        return None
    number = int(text) if text.isdecimal() else float(text)
    if not _SERIAL_RANGE[0] < number < _SERIAL_RANGE[1]:
        per_second = _per_second(number, number)
        return number, number / (per_second or 1), bool(per_second)
    milliseconds = round((number - _SERIAL_1970) * _DAY * 1000)
    return (pd.Timestamp(milliseconds, unit="ms"), milliseconds / 1000, True) if dated else (number, number, False)


def _per_second(low: float, high: float) -> float | None:
    """The unit in which these numbers are times since 1970, if there is one."""
    return next((it for it in (1, 1e3, 1e6, 1e9) if _EPOCH_RANGE[0] < low / it and high / it < _EPOCH_RANGE[1]), None)


def _epoch_seconds(times: pd.Series) -> pd.Series:
    return pd.Series(since_1970(times).dt.total_seconds().to_numpy(np.float64, na_value=np.nan), times.index)


def _clock_seconds(text: pd.Series) -> pd.Series:
    """Times of day with no date."""
    parts = text.str.lower().str.extract(r"(\d+):(\d+):?([\d.]*) ?([ap]?)").astype(object)
    hours, minutes, seconds = (pd.to_numeric(parts[column]) for column in range(3))
    hours = hours.mask(parts[3].isin(["a", "p"]), hours % 12 + 12 * parts[3].isin(["p"]))
    return (3600 * hours + 60 * minutes + seconds.fillna(0)).astype(float)


def _without_hours(dates: Column, clock: Column, place: str, stated: str | None) -> AllTimes:
    """Spreadsheets save times with fractions as `mm:ss.0`. The hours are counted, and a skipped date is a gap."""

    def within_the_hour(piece: pd.Series) -> pd.Series:
        return pd.Series(60 * to_numbers(piece.str[:2], ".")[0] + to_numbers(piece.str[3:], ".")[0], piece.index)

    # Rows come minutes apart at most, so where both orders fit, the one that skips no months is right.
    orders = (parse_dates(dates, place, stated, tie)[0].map(_epoch_seconds) for tie in ("%d/%m/%y", "%m/%d/%y"))
    days = min(orders, key=lambda days: float(np.ptp(extent(days))))
    skipped = running_sum((piece - _DAY).clip(lower=0).fillna(0) for piece in steps(days))
    seconds = _unwrapped(clock.map(within_the_hour), 3600, 0).map(operator.add, skipped)
    return AllTimes(dates.map(_joined, clock), seconds, True)


def _unwrapped(clock: Column, period: int, slack: int) -> Column:
    """A step of over `slack` against the way that the clock runs is a turn into another period."""
    moves = steps(clock)
    rises, falls = rises_and_falls(moves)
    way = -1 if falls > rises else 1
    turns = running_sum(way * piece < -slack for piece in moves)
    return clock.map(lambda piece, turned: piece + way * period * turned, turns)
