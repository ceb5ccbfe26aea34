"""Sensors' columns as one array of readings, a piece at a time."""

import functools
import logging
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd
from jaxtyping import Float

from jgdn.data.numbers import to_numbers, unit_witnesses
from jgdn.errors import listing

_log = logging.getLogger(__name__)


class SensorReader:
    """`columns` are names and positions. `pieces` goes through the whole table, where `read` is given only parts."""

    def __init__(
        self,
        columns: Sequence[tuple[str, int]],
        decimal: str,
        pieces: Callable[[], Iterable[pd.DataFrame]] | None = None,
    ) -> None:
        self._columns, self._decimal, self._pieces = columns, decimal, pieces
        self._words: dict[int, tuple[int, str]] = {}
        self._witnesses: dict[int, pd.Series] = {}

    def read(self, frame: pd.DataFrame, kind: type = np.float64) -> Float[np.ndarray, "time sensor"]:
        """Pieces come in the table's order."""
        values: np.ndarray = np.empty((len(frame), len(self._columns)), kind, order="F")
        for index, (_, position) in enumerate(self._columns):
            witnesses = functools.partial(self._witnesses_of, position) if self._pieces else None
            values[:, index], words = to_numbers(frame[position], self._decimal, witnesses)
            if len(words):
                count, first = self._words.get(position, (0, f"data row {words.index[0] + 1}: {words.iloc[0][:30]!r}"))
                self._words[position] = count + len(words), first
        return values

    @property
    def strays(self) -> str:
        """A few words on the cells so far that held no number, if there were any."""
        found = [(name, *self._words[position]) for name, position in self._columns if position in self._words]
        return listing([f"{count:,} in {name} ({first})" for name, count, first in found], 3)

    def _witnesses_of(self, wanted: int) -> pd.Series:
        """One pass serves every column."""
        if self._pieces and not self._witnesses:
            for frame in self._pieces():
                for _, position in self._columns:
                    earlier = self._witnesses.get(position, pd.Series([], dtype=float))
                    self._witnesses[position] = unit_witnesses([earlier, frame[position]])
        return self._witnesses[wanted]


def warn_of_strays(source: str, strays: str) -> None:
    if strays:
        _log.warning(f"{source}: cells that are no numbers count as missing: {strays}.")
