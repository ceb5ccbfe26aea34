"""Text as times. Day and month are told apart by evidence, never by habit."""

import contextlib
import operator
import re

import numpy as np
import pandas as pd
import pyarrow as pa

from jgdn.data.across import Column, extent, head, median, steps
from jgdn.errors import InputError

ISO = "ISO8601"

_CLOCK = (
    r"(?P<hour>\d{1,2})(?:(?P<colon>[:.])\d\d(?P<second>[:.]\d\d(?P<fraction>[.,]\d+)?)?)?"
    r"(?P<noon> ?[ap]m)?(?P<zone> ?(?:z|utc|[-+]\d\d:?\d\d))?"
)
_DATE = re.compile(
    r"(?:(?P<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)(?P<comma>,? ))?"
    r"(?P<a>\d{1,4}|[a-z]{3,9})(?P<ab>[-/. ]+)(?P<b>\d{1,2}|[a-z]{3,9})(?P<bc>[-/., ]+)(?P<c>\d{1,4})"
    rf"(?:(?P<space>[ t,_-]+){_CLOCK})?",
    re.IGNORECASE,
)
_ORDERS = ("dmy", "mdy", "ymd")
# The names that change with the clocks, so that the change is no step in time.
_HOURS_AHEAD = {"GMT": 0, "BST": 1, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3}
_HOURS_AHEAD |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_HOURS_AHEAD |= {"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "SGT": 8, "JST": 9}
_ZONES = {name: f"{hours:+03}:00" for name, hours in _HOURS_AHEAD.items()}


def looks_dated(cell: str) -> bool:
    time, _, zone = cell.rpartition(" ")
    return any(_format_of(time if zone in _ZONES else cell, order) for order in _ORDERS)


def parse_dates(text: Column, place: str, stated: str | None, learned: str | None) -> tuple[Column, str | None]:
    """The times, and the strptime format of the first. Times with offsets come back in UTC.

    `stated` is the user's format, which must fit. `learned` is the training file's, which wins any tie.
    The format is None where day and month stay open but the intervals between rows do not depend on them.
    """
    first = head(text, 1)
    if not stated and first.iloc[0].rpartition(" ")[2] in _ZONES:
        text = text.map(_with_offsets)
        first = head(text, 1)
    if stated or re.match(r"\d{4}-\d\d-\d\d", first.iloc[0]):
        times = _parse(text, stated or ISO)
        if not len(unread := _first_unread(times, text)):
            return times, stated or ISO
        if stated:
            raise _unreadable(unread, place)

    readings = {form: _parse_in_order(text, order) for order in _ORDERS if (form := _format_of(first.iloc[0], order))}
    if learned and learned not in readings and len(head(times := _parse(text, learned), 1)):
        readings[learned] = times
    if not readings:
        raise _unreadable(first, place)
    ticks = {form: times.map(_microseconds) for form, times in readings.items()}
    oddness = {form: _oddness(ticks[form]) for form in readings}
    best = [form for form in readings if oddness[form] == min(oddness.values())]
    best = [form for form in best if learned and _order_of(form) == _order_of(learned)] or best
    for form in best:
        if len(unread := _first_unread(readings[form], text)):
            raise _unreadable(unread, place)
    shifts = [extent(map(operator.sub, ticks[best[0]], ticks[other])) for other in best[1:]]
    if all(low == high for low, high in shifts):
        return readings[best[0]], None if any(low for low, _ in shifts) else best[0]
    raise InputError(
        f"{place}: day and month cannot be told apart in {first.iloc[0]!r}. "
        f"Set date_format to {best[0]!r} or {best[1]!r}."
    )


def since_1970(times: pd.Series) -> pd.Series:
    return times - pd.Timestamp(0, tz=times.dt.tz)


def _microseconds(times: pd.Series) -> pd.Series:
    """Whole numbers, so that their differences are exact."""
    return pd.Series(since_1970(times).to_numpy() / np.timedelta64(1, "us"), times.index)


def _with_offsets(text: pd.Series) -> pd.Series:
    zones = text.str.replace("^.* ", "", regex=True).map(_ZONES).astype("string")
    return (text.str.replace(" [^ ]*$", "", regex=True) + zones).fillna(text)


def _format_of(cell: str, order: str) -> str | None:
    """The strptime format that reads `cell` with its date in this order, if it can be in that order."""
    parts = _DATE.fullmatch(cell)
    if not parts:
        return None
    date = dict(zip(order, (parts["a"], parts["b"], parts["c"]), strict=True))
    codes = {
        "d": "%d" if date["d"].isdigit() and len(date["d"]) <= 2 else None,
        "m": ("%m" if len(date["m"]) <= 2 else None) if date["m"].isdigit() else _word(date["m"], "%b"),
        "y": {2: "%y", 4: "%Y"}.get(len(date["y"])) if date["y"].isdigit() else None,
    }
    if None in codes.values():
        return None
    form = _word(parts["weekday"], "%a") + parts["comma"] if parts["weekday"] else ""
    form += f"{codes[order[0]]}{parts['ab']}{codes[order[1]]}{parts['bc']}{codes[order[2]]}"
    if parts["hour"]:
        form += parts["space"] + ("%I" if parts["noon"] else "%H")
    for name, code in ("colon", "%M"), ("second", "%S"), ("fraction", "%f"):
        form += parts[name][0] + code if parts[name] else ""
    for name, code in ("noon", "%p"), ("zone", "%Z" if "utc" in cell.casefold() else "%z"):
        form += " " * parts[name].startswith(" ") + code if parts[name] else ""
    return form


def _word(word: str, short_code: str) -> str:
    return short_code if len(word) == 3 else short_code.upper()


def _order_of(form: str) -> str:
    return "".join(re.findall("%([dmyb])", form.replace("%M", "").lower())).replace("b", "m")


def _parse(text: Column, form: str) -> Column:
    zoned = head(text, 1).str.contains(r":\d\d(?:[.,]\d+)? ?(?:[AP]M ?)?(?:Z|UTC|[-+]\d\d:?\d*)$").any()
    return text.map(lambda piece: _in_utc(piece, form).dt.tz_convert("UTC" if zoned else None))


def _in_utc(text: pd.Series, form: str) -> pd.Series:
    if form == ISO:
        # Arrow is ten times as fast, where it can read them all: either with no zone, or each with an offset.
        for zone in (None, "UTC"):
            with contextlib.suppress(pa.ArrowInvalid):
                cells = pa.array(text)
                # Arrow goes through every cell before it fails.
                cells[:1].cast(pa.timestamp("us", zone))
                times = cells.cast(pa.timestamp("us", zone)).to_numpy(zero_copy_only=False)
                return pd.Series(times, text.index).dt.tz_localize("UTC")
    try:
        return pd.to_datetime(text, format=form, errors="coerce", utc=True).dt.as_unit("us")
    except (ValueError, re.error) as error:
        raise InputError(f"date_format {form!r} is no strptime format: {error}") from error


def _parse_in_order(text: Column, order: str) -> Column:
    """One file may mix a few spellings: spreadsheets leave out midnight's clock and zero fractions."""
    times, pending = None, text
    for _ in range(6):
        first = head(pending, 1)
        form = _format_of(first.iloc[0], order) if len(first) else None
        if not form:
            break
        parsed = _parse(pending, form)
        if times is not None and (parsed[0].dtype != times[0].dtype or not len(head(parsed, 1))):
            break
        times = parsed if times is None else times.map(pd.Series.fillna, parsed)
        pending = parsed.map(_unread, pending)
    assert times is not None
    return times


def _oddness(ticks: Column) -> tuple[int, int]:
    """A wrong order leaves rows unread, or makes time leap at midnight."""
    moves = steps(ticks).map(lambda piece: piece[piece.abs() > 0])
    usual = median(moves)
    leaps = sum(((piece / usual - 1).abs() > 4).sum() for piece in moves) if usual else 0
    return sum(piece.isna().sum() for piece in ticks), leaps


def _unread(times: pd.Series, text: pd.Series) -> pd.Series:
    return text[times.isna() & text.notna()]


def _first_unread(times: Column, text: Column) -> pd.Series:
    return head(map(_unread, times, text), 1)


def _unreadable(cells: pd.Series, place: str) -> InputError:
    return InputError(
        f"{place}, data row {cells.index[0] + 1}: {cells.iloc[0]!r} cannot be read as a date and time. "
        "Correct it, set date_format, or ignore the column."
    )
