"""The rows that a spreadsheet adds: bare separators, and totals at the end."""

from collections.abc import Iterable, Iterator

import pandas as pd

_TOTALS = {"total", "totals", "sum", "grand total", "average", "mean"}


def tidy(frames: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Without those rows. What looks like totals is held back, until a later row shows that it is not the end."""
    held: list[pd.DataFrame] = []
    for frame in frames:
        if len(frame) and frame[0].hasnans:
            frame = frame.dropna(how="all")
        end = len(frame)
        while end and any(
            str(frame[place].iloc[end - 1]).strip(" :").casefold() in _TOTALS for place in frame.columns[:2]
        ):
            end -= 1
        if end:
            yield from held
            yield frame.iloc[:end]
            held = []
        if end < len(frame):
            held.append(frame.iloc[end:])
