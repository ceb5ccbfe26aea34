"""The totals that a spreadsheet adds at the end of a table."""

import re
from collections.abc import Iterable, Iterator

import pandas as pd

from jgdn.data.dates import looks_dated

_TOTALS = {"total", "totals", "sum", "grand total", "average", "mean"}


def without_totals(frames: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """What looks like totals is held back, until a later row shows that it is not the end."""
    held: list[pd.DataFrame] = []
    for frame in frames:
        end = len(frame)
        while end and _are_totals([str(frame[place].iloc[end - 1]).strip(" :") for place in frame.columns[:2]]):
            end -= 1
        if end:
            yield from held
            yield frame.iloc[:end]
            held = []
        if end < len(frame):
            held.append(frame.iloc[end:])


def _are_totals(cells: list[str]) -> bool:
    """Beside a time, the word is a tag of the long form."""
    named = any(cell.casefold() in _TOTALS for cell in cells)
    return named and not (any(map(looks_dated, cells)) or re.fullmatch(r"\d{10,}(\.\d*)?", cells[0]))
