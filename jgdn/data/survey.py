"""What a table holds, as training would see it."""

import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float

from jgdn.data.config import ReadingConfig
from jgdn.data.dates import ISO
from jgdn.data.reading import Reading, read_first
from jgdn.data.table import Data
from jgdn.errors import listing

_MOST_STATES = 10


class SensorSurvey(NamedTuple):
    """`kind` is empty, constant, discrete or continuous."""

    name: str
    kind: str
    missing: int
    low: float
    high: float


class Survey(NamedTuple):
    facts: dict[str, str]
    sensors: list[SensorSurvey]


def survey(data: Data, config: ReadingConfig) -> Survey:
    """How a table is read, its span, rate and gaps, and what each column is."""
    schema, reading = read_first(data, config)
    series, table, roles = reading.series, reading.table, reading.roles
    sensors = []
    for index, (name, low, high) in enumerate(zip(schema.columns, *series.extent, strict=True)):
        readings = series.values[:, index][series.observed[:, index]]
        kind = "empty" if not len(readings) else "constant" if low == high else _kind_of_moving(readings)
        sensors.append(SensorSurvey(name, kind, len(series) - len(readings), float(low), float(high)))

    facts = {"Read as": "; ".join(table.how) or "given", "Rows": f"{reading.length:,}"} | _time_facts(reading)
    facts["Sensors"] = f"{len(sensors):,}"
    facts["Missing readings"] = f"{sum(sensor.missing for sensor in sensors):,}"
    for kind in ("constant", "discrete", "empty"):
        facts[kind.capitalize()] = listing([sensor.name for sensor in sensors if sensor.kind == kind], 40) or "none"
    ignored = [f"{table.names[place] or f'column {place + 1}'} ({what})" for place, what in roles.passed_over.items()]
    facts["Ignored"] = listing(ignored, 40) or "none"
    if roles.labels:
        marked = reading.anomalous(config.normal_label)
        names = listing([table.names[position] for position in roles.labels])
        facts["Labels"] = f"{names}: {marked.sum():,} anomalous rows ({marked.mean():.2%}), which training leaves out"
    return Survey(facts, sensors)


def spell_interval(interval: float, dated: bool) -> str:
    if not dated:
        return f"{interval:g} (in the time column's unit)"
    return f"{interval:g} s" if interval < 120 or interval > 1e9 else str(datetime.timedelta(seconds=round(interval)))


def _kind_of_moving(readings: Float[np.ndarray, " time"]) -> str:
    few = min(_MOST_STATES, len(readings) // 2)
    return "discrete" if all(len(pd.unique(part)) <= few for part in (readings[:100], readings)) else "continuous"


def _time_facts(reading: Reading) -> dict[str, str]:
    timeline = reading.timeline
    if timeline is None:
        return {"Time": "none; rows count as evenly spaced"}
    times, rows, step = timeline.times, timeline.rows, timeline.step
    spelling = {None: "as written", ISO: "ISO 8601"}.get(times.date_format, f"format {times.date_format}")
    facts = {
        "Time": f"{times.shown.name}, {spelling}" + (", newest first" if rows[0] > rows[-1] else ""),
        "Span": f"{times.shown.iloc[rows[0]]} to {times.shown.iloc[rows[-1]]}",
    }
    if step:
        gaps, longest = timeline.gaps(step).sum(), int(timeline.intervals.argmax())
        length = spell_interval(timeline.intervals[longest], times.dated)
        facts["Rate"] = f"a row every {spell_interval(step, times.dated)}"
        facts["Gaps"] = (
            f"{gaps:,}; the longest is {length}, after {times.shown.iloc[rows[longest]]}" if gaps else "none"
        )
    return facts | {"Late or repeated rows": f"{reading.length - len(rows):,}"}
