"""The one type that every data set becomes."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from jaxtyping import Bool

from jgdn.runs import runs_of

TIME, LABEL = "time", "label"


class Event(NamedTuple):
    """`end_row` is included. `causes` are sensor names, and empty where the publisher gives none."""

    start_row: int
    end_row: int
    causes: tuple[str, ...] = ()


@dataclasses.dataclass(frozen=True, eq=False)
class LabelledRun:
    """`readings` is what `detector.score` takes, and holds no labels. Each event is one run of labelled rows."""

    name: str
    readings: pd.DataFrame
    labels: Bool[np.ndarray, " time"]
    events: tuple[Event, ...]

    @classmethod
    def of(
        cls, name: str, readings: pd.DataFrame, labels: Bool[np.ndarray, " time"], explained: Sequence[Event] = ()
    ) -> Self:
        """An event takes the causes of all that overlap it among `explained`."""
        events = []
        for start, end in runs_of(labels).tolist():
            overlapping = (other for other in explained if other.start_row <= end and other.end_row >= start)
            causes = dict.fromkeys(cause for other in overlapping for cause in other.causes)
            events.append(Event(start, end, tuple(causes)))
        return cls(name, readings.drop(columns=LABEL, errors="ignore").reset_index(drop=True), labels, tuple(events))


@dataclasses.dataclass(frozen=True, eq=False)
class Dataset:
    """One series, for one model: `jgdn.fit(dataset.train, **dataset.settings)`, then score each run of `test`.

    A run has a `time` column where the files have times. A training run has a `label` column only if some of its
    rows are anomalous, so that `fit` leaves them out. `notes` say what was found and done.
    """

    name: str
    train: list[pd.DataFrame]
    test: list[LabelledRun]
    settings: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    notes: tuple[str, ...] = ()
    simulated: bool = False

    @property
    def sensors(self) -> list[str]:
        return sensors_of(self.train[0])

    def noting(self, *notes: str) -> Self:
        return dataclasses.replace(self, notes=(*self.notes, *notes))

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, sensors={len(self.sensors)}, train={len(self.train)}, test={len(self.test)})"


def sensors_of(run: pd.DataFrame) -> list[str]:
    return [name for name in run.columns if name not in (TIME, LABEL)]


def training_run(run: pd.DataFrame) -> pd.DataFrame:
    all_normal = LABEL in run and not run[LABEL].any()
    return (run.drop(columns=LABEL) if all_normal else run).reset_index(drop=True)
