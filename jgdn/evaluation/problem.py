"""One series to evaluate on: normal data for one model and its labelled test runs, as the ordinary reader sees them."""

import dataclasses
import functools
import hashlib
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float, Int

from jgdn.data import Data, Reading, ReadingConfig, Schema, Series, add_noise, read_by_schema, read_training_runs
from jgdn.data.columns import find_columns
from jgdn.data.datasets import Dataset, Event, LabelledRun
from jgdn.data.table import read_table
from jgdn.errors import InputError

_DAY = 86_400


class Run(NamedTuple):
    """A test run in time order, without its late and repeated rows. `rows` are the others' places in `data`.

    `seconds` is None without dates.
    """

    name: str
    data: Data
    rows: Int[np.ndarray, " time"]
    series: Series
    seconds: Float[np.ndarray, " time"] | None
    labels: Bool[np.ndarray, " time"]
    events: tuple[Event, ...]

    @classmethod
    def of(
        cls, name: str, data: Data, reading: Reading, labels: Bool[np.ndarray, " time"], explained: Sequence[Event] = ()
    ) -> Self:
        """`labels` are those of the rows in use, while `explained` counts the rows of `data`."""
        rows, timeline = reading.in_use(np.arange(reading.length)), reading.timeline
        seconds = timeline.times.seconds[rows] if timeline and timeline.times.dated else None
        moved = [
            Event(int(kept[0]), int(kept[-1]), causes)
            for start, end, causes in explained
            if causes and len(kept := np.flatnonzero((rows >= start) & (rows <= end)))
        ]
        events = LabelledRun.of(name, pd.DataFrame(), labels, moved).events
        return cls(name, data, rows, reading.series, seconds, labels, events)

    @property
    def normal_days(self) -> float:
        """The time that the normal rows cover at the usual step, so that gaps do not count."""
        if self.seconds is None or len(self.seconds) < 2:
            return np.nan
        return float((~self.labels).sum() * np.median(np.diff(self.seconds)) / _DAY)


@dataclasses.dataclass(frozen=True, eq=False)
class Problem:
    """Presets are given `train` and `settings`, as by a user. Baselines are given `normal`, which those read as."""

    name: str
    train: list[Data]
    settings: Mapping[str, Any]
    schema: Schema
    normal: list[Series]
    test: list[Run]

    @classmethod
    def of_dataset(cls, dataset: Dataset, reading: Mapping[str, Any]) -> Self:
        """`reading` has the user's settings of how to read."""
        settings = {**dataset.settings, **reading}
        config = ReadingConfig.pick(settings)
        schema, normal = read_training_runs(dataset.train, config)
        test = []
        for run in dataset.test:
            read = read_by_schema(run.readings, schema, config)
            test.append(Run.of(run.name, run.readings, read, read.in_use(run.labels), run.events))
        return cls(dataset.name, list(dataset.train), settings, schema, normal, test)

    @classmethod
    def of_files(cls, name: str, train: Sequence[Data], test: Sequence[Data], reading: Mapping[str, Any]) -> Self:
        config = ReadingConfig.pick(reading)
        # Normal data often lacks the column that labels the test files.
        if config.label_column and train:
            first = read_table(train[0], config.decimal_mark, config.sheet)
            if not find_columns(first, [config.label_column]):
                reading = {**reading, "label_column": None}
        schema, normal = read_training_runs(train, ReadingConfig.pick(reading))
        runs: dict[str, Run] = {}
        for number, data in enumerate(test, 1):
            read = read_by_schema(data, schema, config)
            if not read.roles.labels:
                raise InputError(
                    f"{read.table.source} has no column of labels to judge by. Add one named label, with 1 on "
                    "anomalous rows and 0 on the others, or name yours with the setting label_column."
                )
            title = str(data) if isinstance(data, str | os.PathLike) else f"test {number}"
            runs[title] = Run.of(title, data, read, read.anomalous(config.normal_label))
        return cls(name, list(train), reading, schema, normal, list(runs.values()))

    def reference(self, settings: Mapping[str, Any]) -> Series | None:
        """The later normal data that feature mining is to compare with, if `settings` name any."""
        path = settings.get("shift_reference")
        return read_by_schema(path, self.schema, ReadingConfig.pick(self.settings)).series if path else None

    @functools.cached_property
    def spans(self) -> Float[np.ndarray, " sensor"]:
        """Each sensor's range in training, or 1 where it has none."""
        low, high = Series.join(self.normal).extent
        return np.subtract(high, low, out=np.ones_like(low), where=high > low)

    @functools.cached_property
    def digest(self) -> str:
        """Of everything that was read, and of no path."""
        digest = hashlib.sha256(repr((self.schema, [run.events for run in self.test])).encode())
        arrays = [array for series in self.normal for array in vars(series).values()]
        for run in self.test:
            arrays += [*vars(run.series).values(), run.labels, np.empty(0) if run.seconds is None else run.seconds]
        for array in arrays:
            digest.update(repr((array.shape, array.dtype)).encode())
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()


def with_noise(dataset: Dataset, snr_db: float) -> Dataset:
    """Gaussian noise on every training and test run. Every method and seed meets the same draw."""
    seeds = iter(range(len(dataset.train) + len(dataset.test)))

    def noisy(frame: pd.DataFrame) -> pd.DataFrame:
        values = add_noise(frame[dataset.sensors].to_numpy(float), snr_db, next(seeds))
        return frame.assign(**dict(zip(dataset.sensors, values.T, strict=True)))

    train = [noisy(run) for run in dataset.train]
    test = [dataclasses.replace(run, readings=noisy(run.readings)) for run in dataset.test]
    return dataclasses.replace(dataset, train=train, test=test)
