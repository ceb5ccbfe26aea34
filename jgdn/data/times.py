"""A table's time columns as seconds, however they were written."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float

from jgdn.data.dates import ISO, parse_dates
from jgdn.data.numbers import to_numbers
from jgdn.data.table import Table
from jgdn.errors import InputError

Seconds = Float[np.ndarray, " time"]

_DAY = 86_400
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


def name_of(table: Table, columns: list[int]) -> str:
    return " ".join(table.names[column] for column in columns) or "time"


def read_times(table: Table, columns: list[int], stated: str | None, learned: str | None, dated: bool = False) -> Times:
    """`columns` is the time column, or a date column and a clock column. The formats are as in `parse_dates`.

    With `dated`, numbers that may be a spreadsheet's days are that: a few rows cannot show it.
    """
    place = f"{table.source}, column {name_of(table, columns)!r}"
    first, *rest = (table.frame[column] for column in columns)
    if not rest and pd.api.types.is_datetime64_any_dtype(first):
        return Times(first, _epoch_seconds(first), True, ISO)
    if pd.api.types.is_timedelta64_dtype(first):
        return Times(first, first.dt.total_seconds().to_numpy(), False)
    if pd.api.types.is_float_dtype(first) and (first.dropna() % 1 == 0).all() and first.abs().max() < 2**53:
        first = first.astype("Int64")
    if not rest and not stated:
        head = first.dropna().iloc[:100]
        stated = _compact_format(head)
        numbers, words = to_numbers(head, table.decimal)
        if not stated and np.isfinite(numbers).sum() >= len(words):
            return _from_numbers(first, to_numbers(first, table.decimal)[0], dated)

    text, *clocks = (column.astype("string").str.strip().replace("", None) for column in (first, *rest))
    for clock in clocks:
        # A spreadsheet's date carries a midnight of its own.
        text = text.str.removesuffix(" 00:00:00")
        if "%M" not in (stated or "") and clock.dropna().iloc[:100].str.fullmatch(r"\d\d:\d\d\.\d").all():
            return _without_hours(text, clock, place, stated)
        text = text + " " + clock
    if not text.count():
        raise InputError(f"{place} is empty. Fill it in, or ignore the column.")
    if not stated and text.dropna().str.fullmatch(r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[APap][Mm])?").all():
        return Times(text, _clock_seconds(text), True)
    times, date_format = parse_dates(text, place, stated, learned)
    return Times(times if date_format else text, _epoch_seconds(times), True, date_format)


def _compact_format(head: pd.Series) -> str | None:
    """Dates written without separators, as in 20240301 or 20240301T1030."""
    month_and_day = r"20\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"
    for joint in ("", "T", " ", "_"):
        for clock in ("%H%M%S", "%H%M", "%H", ""):
            if len(head) and head.astype(str).str.fullmatch(month_and_day + joint + r"\d" * len(clock)).all():
                return "%Y%m%d" + joint + clock
    return None


def _from_numbers(column: pd.Series, numbers: Seconds, dated: bool) -> Times:
    shown = column if pd.api.types.is_numeric_dtype(column) else pd.Series(numbers)
    known = numbers[np.isfinite(numbers)]
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    for per_second in (1, 1e3, 1e6, 1e9):
        if _EPOCH_RANGE[0] < low / per_second and high / per_second < _EPOCH_RANGE[1]:
            return Times(shown, numbers / per_second, True)
    # Elapsed seconds may start at such a number too, but they do not move in recurring fractions.
    if (
        _SERIAL_RANGE[0] < low
        and high < _SERIAL_RANGE[1]
        and (dated or np.abs(known * 1000 - np.round(known * 1000)).max() > 1e-3)
    ):
        times = pd.to_datetime(pd.Series(np.round((numbers - _SERIAL_1970) * _DAY * 1000)), unit="ms")
        return Times(times, _epoch_seconds(times), True)
    return Times(shown, numbers, False)


def _epoch_seconds(times: pd.Series) -> Seconds:
    return (times - pd.Timestamp(0, tz=times.dt.tz)).dt.total_seconds().to_numpy(np.float64, na_value=np.nan)


def _clock_seconds(text: pd.Series) -> Seconds:
    """Times of day with no date."""
    parts = text.str.lower().str.extract(r"(\d+):(\d+):?([\d.]*) ?([ap]?)").astype(object)
    hours, minutes, seconds = (pd.to_numeric(parts[column]) for column in range(3))
    hours = hours.mask(parts[3].isin(["a", "p"]), hours % 12 + 12 * parts[3].isin(["p"]))
    return _unwrapped((3600 * hours + 60 * minutes + seconds.fillna(0)).astype(float), _DAY, _DAY // 2)


def _without_hours(dates: pd.Series, clock: pd.Series, place: str, stated: str | None) -> Times:
    """Spreadsheets save times with fractions as `mm:ss.0`. The hours are counted, and a skipped date is a gap."""
    minutes, seconds = (to_numbers(part, ".")[0] for part in (clock.str[:2], clock.str[3:]))
    # Rows come minutes apart at most, so where both orders fit, the one that skips no months is right.
    orders = (parse_dates(dates, place, stated, tie)[0] for tie in ("%d/%m/%y", "%m/%d/%y"))
    days = pd.Series(_epoch_seconds(min(orders, key=lambda days: days.max() - days.min())))
    skipped = (days.ffill().diff() - _DAY).clip(lower=0).fillna(0).cumsum().to_numpy()
    return Times(dates + " " + clock, _unwrapped(pd.Series(60 * minutes + seconds), 3600, 0) + skipped, True)


def _unwrapped(clock: pd.Series, period: int, slack: int) -> Seconds:
    """A step of over `slack` against the way that the clock runs is a turn into another period."""
    steps = clock.ffill().diff()
    backwards = (steps < 0).sum() > (steps > 0).sum()
    turns = -(steps > slack).cumsum() if backwards else (steps < -slack).cumsum()
    return (clock + period * turns).to_numpy(np.float64)
