"""Reading one row at a time, by the rules for whole tables. Plain cells take a short cut to the same values."""

import contextlib
import datetime
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float

from jgdn.data.config import ReadingConfig
from jgdn.data.dates import ISO, looks_dated
from jgdn.data.numbers import decimal_marks, looks_numeric, read_spellings
from jgdn.data.pieces import Pieces
from jgdn.data.schema import Schema, match_roles
from jgdn.data.table import OpenTable, Table
from jgdn.data.times import plain_time, read_times
from jgdn.errors import InputError

_EPOCH = datetime.datetime(1970, 1, 1)


class Moment(NamedTuple):
    """`seconds` counts as in `Times`."""

    shown: Any
    seconds: float
    dated: bool


class Row(NamedTuple):
    """The model's sensors, with NaN for holes. `unreadable` names those whose cell held something else."""

    values: Float[np.ndarray, " sensor"]
    moment: Moment | None
    unreadable: tuple[str, ...]


class AmbiguousInput(InputError):
    """No later row can be read either, until a setting says how."""


class RowReader:
    """Learns the decimal mark and the order of day and month from the rows that prove them."""

    def __init__(self, schema: Schema, config: ReadingConfig) -> None:
        self._schema, self.config = schema, config
        self.decimal, self.date_format = config.decimal_mark, schema.date_format
        self._names: Sequence[Any] | None = None

    def read(self, names: Sequence[Any], cells: Sequence[Any] | np.ndarray, time: Any = None) -> Row:
        """`time` stands in for the row's own time columns."""
        if len(cells) != len(names):
            raise InputError(
                f"The row has {len(cells)} fields, where {len(names)} are expected. Complete or remove it."
            )
        if names is not self._names and names != self._names:
            self.expect(names, cells)
        readings = cells[self._sensors] if isinstance(cells, np.ndarray) else [cells[place] for place in self._places]
        values, unreadable = self._numbers(readings)
        if len(unreadable) == len(values):
            raise InputError(
                f"The row has no numbers, but {str(readings[0])[:30]!r} and the like. Correct or remove it."
            )
        times = [cells[place] for place in self._times] if time is None else [time]
        return Row(values, self._moment(times) if times else None, unreadable)

    def expect(self, names: Sequence[Any], cells: Sequence[Any] | np.ndarray) -> None:
        """Find the columns among `names`, or refuse them."""
        table = Table(pd.DataFrame([list(cells)]), [str(name).strip() for name in names], "The row")
        roles = match_roles(OpenTable.of(table, in_pieces=False), self._schema, self.config)
        self._names, self._places, self._times = names, roles.sensors, roles.times
        self._sensors = np.array(roles.sensors)

    def _numbers(self, cells: Any) -> tuple[Float[np.ndarray, " sensor"], tuple[str, ...]]:
        if self.decimal != ",":
            with contextlib.suppress(ValueError, TypeError):
                return np.array(cells, np.float64).reshape(len(cells)), ()
        text = [cell.strip() for cell in cells if isinstance(cell, str)]
        if marks := decimal_marks(text):
            self.decimal = "." if "." in marks else ","
        if not self.decimal and (open_cells := [cell for cell in text if "," in cell and looks_numeric(cell)]):
            raise AmbiguousInput(
                f"The comma in {open_cells[0]!r} may mark decimals or thousands. Set decimal=comma or decimal=point."
            )
        read = [
            _number(cell.strip(), self.decimal or ".") if isinstance(cell, str) else _stored(cell) for cell in cells
        ]
        unreadable = tuple(name for name, (_, is_word) in zip(self._schema.sensors, read, strict=True) if is_word)
        return np.array([value for value, _ in read], np.float64), unreadable

    def _moment(self, cells: list[Any]) -> Moment:
        if any(cell is None or cell is pd.NaT or str(cell).strip().lower() in ("", "nan", "nat") for cell in cells):
            raise InputError("The row has no time. Fill it in.")
        time, form = cells[0], self.config.date_format or self.date_format
        if isinstance(time, str) and form:
            with contextlib.suppress(ValueError):
                text = " ".join(map(str, cells)).strip()
                iso = form == ISO and text[4:5] == "-"
                time, cells = (
                    datetime.datetime.fromisoformat(text) if iso else datetime.datetime.strptime(text, form),
                    [],
                )
        if isinstance(time, datetime.datetime) and len(cells) < 2:
            return Moment(time, time.timestamp() if time.tzinfo else (time - _EPOCH).total_seconds(), True)
        is_simple = len(cells) == 1 and not self.config.date_format and (self.decimal != "," or "." not in str(time))
        if is_simple and (plain := plain_time(time, self._schema.dated)):
            return Moment(*plain)

        table = Table(pd.DataFrame([cells]), ["time"] * len(cells), "The row", self.decimal or ".")
        formats = self.config.date_format, self.date_format
        times = read_times(table, Pieces([table.frame]), *formats, self._schema.dated).of_piece(0)
        if not np.isfinite(times.seconds[0]):
            raise InputError(f"The row's time, {str(time)[:40]!r}, cannot be read. Correct it.")
        if times.date_format is None and looks_dated(str(time).strip()):
            raise AmbiguousInput(
                f"Day and month cannot be told apart in {time!r}. Set date_format, as in %d/%m/%Y %H:%M."
            )
        self.date_format = times.date_format or self.date_format
        return Moment(times.shown.iloc[0], float(times.seconds[0]), times.dated)


def _stored(cell: Any) -> tuple[float | None, bool]:
    """A cell that is no text: its number, and whether it was something else."""
    try:
        return None if cell is None or cell is pd.NA else float(cell), False
    except (TypeError, ValueError):
        return None, True


def _number(cell: str, decimal: str) -> tuple[float | None, bool]:
    """The number, and whether the cell was a word that stands for no number or hole."""
    if decimal == "." or "." not in cell:
        with contextlib.suppress(ValueError):
            return float(cell.replace(decimal, ".")), False
    return _spelled(cell, decimal)


@functools.lru_cache(maxsize=1024)
def _spelled(cell: str, decimal: str) -> tuple[float | None, bool]:
    # A stream cannot wait for more cells to show that a word after the number is a unit.
    values, words = read_spellings(pd.Series([cell] * 3, dtype="string"), decimal)
    return None if np.isnan(values[0]) else float(values[0]), bool(words[0])
