"""A historian's long form, one reading to a row, turned into one column for each tag."""

import functools
import itertools
import logging
import operator
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from jaxtyping import Bool, Int

from jgdn.data.across import Column, median, running_sum, sort_by, steps
from jgdn.data.config import ReadingConfig
from jgdn.data.limits import check_size
from jgdn.data.long_columns import LongColumns, find_long_columns
from jgdn.data.pieces import Pieces, piece_rows
from jgdn.data.roles import label_columns
from jgdn.data.sensors import SensorReader, warn_of_strays
from jgdn.data.table import OpenTable, Table, first_rows
from jgdn.data.times import read_times
from jgdn.errors import InputError

_log = logging.getLogger(__name__)

# Tables with the columns `seconds`, `tag` and `value`, later `row` too, beside the times and labels as they were given.
Readings = Pieces[pd.DataFrame]


def widen(opened: OpenTable, config: ReadingConfig, learned: str | None) -> OpenTable:
    """The table with one row for each time. One that has this already is returned as it is."""
    form, table = find_long_columns(opened, config), opened.head
    if form is None:
        return opened
    labels = [] if opened.in_pieces else label_columns(table, config)
    labels = [position for position in labels if position not in (form.tag, form.value)]
    cells = opened.columns(sorted({*form.times, form.tag, form.value, *form.qualities, *labels}))
    seconds = _seconds(table, cells, form.times, config.date_format, learned)
    readings, tags = _readings(table, cells, seconds, form, labels)
    readings = sort_by(readings, "seconds")
    rows = _row_of_each(readings, len(tags))
    length = 0 if opened.in_pieces else rows[0].iloc[-1] + 1
    check_size(length, len(tags), f"{table.source}, with a column for each tag,")
    readings = Pieces(_in_whole_rows(readings, rows, length or piece_rows(len(tags))))
    _judge_repeats(readings, len(tags), sum(map(len, seconds)), table, form)

    how = f"long form, with tags in {table.names[form.tag]!r} and readings in {table.names[form.value]!r}"
    _log.info(f"{table.source}: {how}.")
    names = [table.names[place] for place in form.times] + tags + [table.names[place] for place in labels]

    def frames(columns: list[int] | None) -> Iterator[pd.DataFrame]:
        return (_pivot(piece, len(tags), form.times, labels) for piece in readings)

    wide = Table(first_rows(frames(None), len(names)), names, table.source, table.decimal, (*table.how, how))
    return OpenTable.of(wide, opened.in_pieces, frames if len(readings) > 1 else None)


def _seconds(
    table: Table, cells: Pieces[pd.DataFrame], times: list[int], stated: str | None, learned: str | None
) -> Column:
    # Each time is read once, since a format is judged by the steps between rows.
    stamps = cells.map(lambda piece: piece[times].drop_duplicates())
    read = read_times(table, stamps, stated, learned)
    known: Iterable[tuple[pd.DataFrame, pd.Series]] = zip(stamps, read.seconds, strict=True)
    if len(stamps) > 1 and pd.api.types.is_string_dtype(read.shown[0]):
        # A clock that comes again would count as another day's. Without full dates, there are few different times.
        every = functools.reduce(lambda some, more: pd.concat([some, more]).drop_duplicates(), stamps)
        known = itertools.repeat((every, read_times(table, Pieces([every]), stated, learned).seconds[0]))
    return Pieces(
        piece[times].merge(stamp.assign(seconds=seconds), "left", times)["seconds"].set_axis(piece.index)
        for piece, (stamp, seconds) in zip(cells, known, strict=False)
    )


def _readings(
    table: Table, cells: Pieces[pd.DataFrame], seconds: Column, form: LongColumns, labels: list[int]
) -> tuple[Readings, list[str]]:
    """Those with a time and a tag, and the tags in order of appearance. A reading of bad quality is a hole."""
    tags: dict[str, int] = {}
    readings, reader = Readings(), SensorReader([(table.names[form.value], form.value)], table.decimal, lambda: cells)
    for piece, times in zip(cells, seconds, strict=True):
        values, tag = reader.read(piece)[:, 0], _tag_numbers(piece[form.tag], tags)
        for position in form.qualities:
            values[piece[position].astype("string").str.match(r"\s*bad", case=False, na=False)] = np.nan
        if (usable := np.isfinite(times.to_numpy()) & (tag >= 0)).any():
            readings.append(piece[sorted({*form.times, *labels})].assign(seconds=times, tag=tag, value=values)[usable])
    warn_of_strays(table.source, reader.strays)
    if not len(readings):
        raise InputError(f"{table.source}: no row has both a time and a tag. Check tag_column and time_column.")
    return readings, list(tags)


def _tag_numbers(cells: pd.Series, tags: dict[str, int]) -> Int[np.ndarray, " reading"]:
    """-1 where there is no tag. New ones are added to `tags`."""
    codes, spellings = cells.factorize()
    ending = ".0" if pd.api.types.is_float_dtype(cells) else ""
    names = (str(name).strip().removesuffix(ending) for name in spellings)
    return np.array([tags.setdefault(name, len(tags)) if name else -1 for name in names] + [-1])[codes]


def _row_of_each(readings: Readings, tags: int) -> Column:
    """A row for each time, or for each scan where the tags of one scan were stamped moments apart."""
    seconds, tag = (readings.map(operator.itemgetter(name)) for name in ("seconds", "tag"))
    moves, own_moves = steps(seconds), Pieces(_own_steps(seconds, tag, tags))
    periods = own_moves.map(lambda piece: piece[piece > 0])
    if (lower := median(periods)) and (upper := median(periods, upper=True)):
        by_scan = running_sum(piece > (lower + upper) / 4 for piece in moves)
        pairs = zip(own_moves, _own_steps(by_scan, tag, tags), strict=True)
        if not any(((time > 0) & (scan == 0)).any() for time, scan in pairs):
            return by_scan
    return running_sum(piece > 0 for piece in moves)


def _own_steps(numbers: Column, tag: Column, tags: int) -> Iterator[pd.Series]:
    """Each number less the one before it of the same tag. They never fall."""
    last = np.full(tags, np.nan)
    for piece, own in zip(numbers, map(np.asarray, tag), strict=True):
        groups = piece.groupby(own)
        before, highest = groups.shift().to_numpy(float), groups.max()
        yield piece - np.where(np.isnan(before), last[own], before)
        last[highest.index] = highest


def _in_whole_rows(readings: Readings, rows: Column, most: int) -> Iterator[pd.DataFrame]:
    """Cut again, so that each piece has all the readings of at `most` so many rows."""
    waiting: list[pd.DataFrame] = []
    for number, (piece, row) in enumerate(zip(readings, rows, strict=True), 1):
        piece = pd.concat([*waiting, piece.assign(row=row.to_numpy())])
        first, last = piece["row"].iloc[[0, -1]]
        # The last row may go on in the next piece.
        end = last + (number == len(readings))
        cuts = piece["row"].searchsorted([*range(first, end, most), end])
        yield from (piece.iloc[start:stop] for start, stop in itertools.pairwise(cuts))
        waiting = [piece.iloc[cuts[-1] :]]


def _judge_repeats(readings: Readings, tags: int, given: int, table: Table, form: LongColumns) -> None:
    kept = disagreeing = usable = 0
    for piece in readings:
        values, cell = piece["value"].to_numpy(), (piece["row"] * tags + piece["tag"]).factorize()[0]
        firsts = values[_are_first(piece, tags)]
        disagreeing += (np.abs(firsts[cell] - values) > 0).sum()
        kept, usable = kept + len(firsts), usable + len(values)
    if 4 * disagreeing > usable:
        raise InputError(
            f"{table.source}: many tags in {table.names[form.tag]!r} have several readings at one time. "
            "Give each machine its own tags or file, and export the full time of day."
        )
    if left_out := given - kept:
        _log.warning(f"{table.source}: readings left out as repeated, or without a time or a tag: {left_out:,}.")


def _are_first(readings: pd.DataFrame, tags: int) -> Bool[np.ndarray, " reading"]:
    return ~(readings["row"] * tags + readings["tag"]).duplicated().to_numpy(bool)


def _pivot(readings: pd.DataFrame, tags: int, times: list[int], labels: list[int]) -> pd.DataFrame:
    start, first = readings["row"].iloc[0], _are_first(readings, tags)
    row = readings["row"].to_numpy() - start
    wide = np.full((row[-1] + 1, tags), np.nan)
    wide[row[first], readings["tag"].to_numpy()[first]] = readings["value"].to_numpy()[first]
    # A row takes the time of its last reading, so that it holds nothing from later.
    last = np.diff(row, append=row[-1] + 1) > 0
    parts = [readings[times][last].reset_index(drop=True), pd.DataFrame(wide, copy=False)]
    parts += [_rarest_in_each_row(readings[position], row).to_frame() for position in labels]
    return pd.concat(parts, axis=1, ignore_index=True).set_axis(pd.RangeIndex(start, start + len(wide)))


def _rarest_in_each_row(labels: pd.Series, row: Int[np.ndarray, " reading"]) -> pd.Series:
    """One tag's anomaly marks the whole row, and anomalies are the rarer label."""
    codes, _ = labels.factorize(use_na_sentinel=False)
    rarest = pd.Series(np.bincount(codes)[codes]).groupby(row).idxmin()
    return labels.iloc[rarest.to_numpy()].reset_index(drop=True)
