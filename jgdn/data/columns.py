"""Which column is what: the time, a label, a sensor, or none of these."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

import pandas as pd

from jgdn.data.dates import looks_dated
from jgdn.data.table import Table
from jgdn.errors import InputError, listing, nearest
from jgdn.settings import Settings

_TIME = re.compile(r"(time|timestamp|datetime|date|epoch|unixtime|elapsed|zeit)(utc|local|s|sec|seconds|ms|min|h)?")
_LABEL = re.compile(
    r"(is)?(attack|anomaly|anomalous|outlier)(flag|label)?|attflag|labels?|normalattack|changepoint|groundtruth"
    r"|attacklable.*"
)
_ROW_NUMBER = re.compile(r"|unnamed\d+|index|idx|row|rownumber|id|no|nr")


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReadingConfig(Settings):
    time_column: str | None = None
    label_column: str | None = None
    ignore: tuple[str, ...] = ()
    date_format: str | None = None
    decimal: Literal["point", "comma"] | None = None

    @property
    def decimal_mark(self) -> str | None:
        return {"point": ".", "comma": ",", None: None}[self.decimal]


def _bare(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def find_columns(table: Table, wanted: Sequence[str]) -> dict[str, int]:
    """The position of each wanted name that the table has.

    An exact match wins, then one in another letter case, then one that also differs in spaces and punctuation.
    """
    found: dict[str, int] = {}
    for simplify in (str, str.casefold, _bare):
        taken = set(found.values())
        free = defaultdict(list)
        for position, name in enumerate(table.names):
            if position not in taken:
                free[simplify(name)].append(position)
        for name in wanted:
            if name not in found and (matches := free.pop(simplify(name), None)):
                if len(matches) > 1:
                    raise InputError(f"{table.source} has {len(matches)} columns named {name!r}. Rename them.")
                found[name] = matches[0]
    return found


def require_columns(table: Table, wanted: Sequence[str], kind: str) -> list[int]:
    found = find_columns(table, wanted)
    if missing := [name for name in wanted if name not in found]:
        others = [name for position, name in enumerate(table.names) if position not in found.values()]
        hint = f" Its nearest other column is {nearest(missing[0], others)!r}." if others else ""
        raise InputError(f"{table.source} lacks the {kind} {listing(missing)}.{hint} Add or rename the column.")
    return [found[name] for name in wanted]


def time_columns(table: Table, candidates: Sequence[int]) -> list[int]:
    """The column of times among `candidates`, or a date column and its clock column, or none."""
    dated, clocks = [], []
    for position in candidates:
        column = table.frame[position]
        if pd.api.types.is_numeric_dtype(column) or (row := column.first_valid_index()) is None:
            continue
        cell = str(column[row]).strip()
        if pd.api.types.is_datetime64_any_dtype(column) or looks_dated(cell):
            dated.append(position)
        elif re.fullmatch(r"\d\d?:\d\d\S*( [AP]M)?", cell, re.IGNORECASE):
            clocks.append(position)
    named = [position for position in candidates if is_time_name(table.names[position])]
    dated.sort(key=lambda position: position not in named)
    if dated and clocks and not re.search(r":\d\d", table.frame[dated[0]].iloc[:50].astype("string").str.cat()):
        return [dated[0], clocks[0]]
    return (dated or named or clocks)[:1]


def is_time_name(name: str) -> bool:
    return bool(_TIME.fullmatch(_bare(name)))


def is_label_name(name: str) -> bool:
    return bool(_LABEL.fullmatch(_bare(name)))


def is_row_number(name: str, column: pd.Series) -> bool:
    """A saved index, or the empty column that a trailing separator makes."""
    return bool(_ROW_NUMBER.fullmatch(_bare(name))) and bool(
        not column.count()
        or (column.is_unique and (column.dropna().astype("string").str.fullmatch(r"\d+(\.0)?").all()))
    )
