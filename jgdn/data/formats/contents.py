"""What the reader of every format gives."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import pandas as pd


class Contents(NamedTuple):
    """`read(rows, columns)` gives frames of about so many rows, or one frame for None, with columns numbered from 0.

    They hold at least these `columns`, or all for None, and are cut at the same rows whichever are asked for.
    `length` is about the number of rows, or None if they cannot be cut. `how` says how the file is read.
    """

    read: Callable[[int | None, list[int] | None], Iterator[pd.DataFrame]]
    names: list[str]
    length: float | None
    how: tuple[str, ...]
    decimal: str | None = None
