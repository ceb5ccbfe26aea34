"""What a model remembers of its training data, and finding the same columns in other data."""

import dataclasses
from collections.abc import Sequence

import numpy as np
import pandas as pd
from jaxtyping import Bool

from jgdn.data import roles
from jgdn.data.columns import find_columns, require_columns
from jgdn.data.config import ReadingConfig
from jgdn.data.formats.frame import numbered
from jgdn.data.table import OpenTable, Table
from jgdn.errors import InputError, listing


@dataclasses.dataclass(frozen=True)
class Schema:
    """What the training data looked like. `sensors` are those of its numeric `columns` that the model uses,
    and `dropped` gives the reason for each of the others.

    `step` is the usual time between rows: in seconds if `dated`, and otherwise in the time column's own unit.
    """

    columns: tuple[str, ...]
    sensors: tuple[str, ...]
    time_columns: tuple[str, ...] = ()
    date_format: str | None = None
    step: float | None = None
    dated: bool = False
    dropped: dict[str, str] = dataclasses.field(default_factory=dict)

    @property
    def row_seconds(self) -> float | None:
        return self.step if self.dated else None


def sensor_mask(
    schema: Schema, names: Sequence[str], kind: str, source: str = "The model"
) -> Bool[np.ndarray, " sensor"]:
    """The sensors of these names, however they are spelled."""
    named = np.zeros(len(schema.columns), bool)
    named[require_columns(Table(pd.DataFrame(), list(schema.columns), source), names, kind)] = True
    return named[np.isin(schema.columns, schema.sensors)]


def match_roles(opened: OpenTable, schema: Schema, config: ReadingConfig) -> roles.Roles:
    """The columns that the schema names. Whatever else the table holds is passed over unread."""
    table = opened.head
    ignored = find_columns(table, config.ignore)
    sensors = _match_sensors(opened, schema, ignored)
    times = roles.time_columns(table, sorted(set(range(len(table.names))) - {*sensors, *ignored.values()}))
    wanted = [config.time_column] if config.time_column else schema.time_columns
    named = list(find_columns(table, wanted).values())
    if len(named) == len(wanted) and not set(named) <= set(times):
        times = named
    labels = roles.label_columns(table, config)
    return roles.Roles(times, [position for position in labels if position not in ignored.values()], sensors, {})


def _match_sensors(opened: OpenTable, schema: Schema, ignored: dict[str, int]) -> list[int]:
    """By name where both sides have names, and otherwise by position."""
    table = opened.head
    if not table.named:
        given = [index for index in range(len(table.names)) if index not in ignored.values()]
        if set(schema.columns) <= set(table.names) and (
            ignored or schema.time_columns or len(given) == len(schema.columns)
        ):
            return [int(name) for name in schema.sensors]
    elif list(schema.columns) == numbered(len(schema.columns)) and schema.columns[0] not in table.names:
        given = roles.assign_roles(opened.sample(), ReadingConfig(ignore=tuple(ignored))).sensors
    else:
        return require_columns(table, schema.sensors, "sensor")
    if len(given) != len(schema.columns):
        raise InputError(
            f"{table.source} has {len(given)} columns, but the training data had {len(schema.columns)} sensors. "
            f"Give them all, in this order: {listing(schema.columns)}."
        )
    position = dict(zip(schema.columns, given, strict=True))
    return [position[name] for name in schema.sensors]
