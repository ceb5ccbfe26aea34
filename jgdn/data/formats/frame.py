"""A DataFrame's columns by position, with whatever its index holds."""

import pandas as pd


def numbered(width: int) -> list[str]:
    return [str(index) for index in range(width)]


def by_position(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The frame with its rows and columns numbered from 0, and the columns' names."""
    index = frame.index
    # An index may hold the times, or times and tags, but never a sensor.
    if index.nlevels > 1:
        frame = frame.reset_index(
            [level for level in range(index.nlevels) if _is_label_index(index.get_level_values(level))],
            allow_duplicates=True,
        )
    elif _is_label_index(index):
        unnamed = "time" if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) else ""
        frame = frame.reset_index(names=str(index.name or unnamed), allow_duplicates=True)
    names = [str(name).strip() for name in frame.columns]
    return frame.set_axis(range(len(names)), axis=1).reset_index(drop=True), names


def _is_label_index(index: pd.Index) -> bool:
    return not pd.api.types.is_numeric_dtype(index) or "time" in str(index.name).casefold()
