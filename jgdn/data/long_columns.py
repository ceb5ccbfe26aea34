"""Whether a table is in long form, one reading to a row, and which of its columns is what."""

import re
from typing import NamedTuple

from jgdn.data import roles
from jgdn.data.across import distinct_rows
from jgdn.data.columns import bare, find_columns
from jgdn.data.config import ReadingConfig
from jgdn.data.table import OpenTable

_TAG = re.compile(r"(tag|sensor|variable|signal|metric|point|channel|item|parameter|field|var)(name|id|path)?|name|key")
_VALUE = re.compile(r"(tag|sensor|float|v)?(value|val|reading|wert|messwert|measurement)")
_QUALITY = re.compile(r"(opc|data)?(quality|status)(code|detail)?")
_MOST_COLUMNS = 20


class LongColumns(NamedTuple):
    times: list[int]
    tag: int
    value: int
    qualities: list[int]


def find_long_columns(opened: OpenTable, config: ReadingConfig) -> LongColumns | None:
    table, stated = opened.head, [config.tag_column, config.value_column]
    found = find_columns(table, [name for name in (*stated, config.time_column) if name])
    if len(table.names) > _MOST_COLUMNS and not any(name in found for name in stated):
        return None
    free = [position for position in range(len(table.names)) if position not in found.values()]
    times = [found[config.time_column]] if config.time_column in found else roles.time_columns(table, free)
    if not times:
        return None
    qualities = [position for position, name in enumerate(table.names) if _QUALITY.fullmatch(bare(name))]
    ignored = *find_columns(table, config.ignore).values(), *roles.label_columns(table, config)
    rest = [
        position
        for position in free
        if position not in (*times, *ignored, *qualities)
        and not roles.is_row_number(table.names[position], table.frame[position])
    ]
    tags, values = (
        [found[name]] if name in found else [place for place in rest if pattern.fullmatch(bare(table.names[place]))]
        for name, pattern in zip(stated, (_TAG, _VALUE), strict=True)
    )
    if config.tag_column in found and config.value_column in found:
        return LongColumns(times, tags[0], values[0], qualities)
    words = [position for position in rest if roles.is_text(table.frame[position], table.decimal)]
    numbers = [position for position in rest if position not in (*words, *tags, *values)]
    named_alone = bool(tags and values and not numbers) and set(tags) <= set(words)
    tags, values = tags or [position for position in words if position not in values], values or numbers
    if not tags or len(values) != 1:
        return None
    if named_alone and len(tags) == 1:
        return LongColumns(times, tags[0], values[0], qualities)

    cells = opened.columns(times + tags)

    def distinct(columns: list[int]) -> int:
        return distinct_rows(piece[columns] for piece in cells)

    length = sum(map(len, cells))
    repeats = length - distinct(times)
    if not named_alone and (4 * repeats < length or 2 * (length - distinct(times + tags)) > repeats):
        return None
    # A name beats a number for the same tag, and a unit or a site tells fewer tags apart.
    tag = max(tags, key=lambda tag: (distinct_rows(piece[[tag]].dropna() for piece in cells), tag in words))
    return LongColumns(times, tag, values[0], qualities)
