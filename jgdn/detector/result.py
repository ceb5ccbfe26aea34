"""What scoring gives back."""

import dataclasses
import functools

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float

from jgdn.scoring import Incident, NewNormal, Silence, find_incidents, find_new_normals


@dataclasses.dataclass(frozen=True, eq=False)
class Result:
    """One entry for each input row, in the input's order. NaN marks warm-up, holes and unused sensors.

    A higher score is stranger. `observed` and `expected` are in the user's units.
    `lag` is how many rows smoothing can delay an alarm. `left_out` counts the rows that were late, repeated or
    without a time. `accepted` marks a sensor whose change has lasted about `accept_after` rows, and is the new normal.
    """

    sensors: tuple[str, ...]
    time: pd.Series | None
    threshold: float
    lag: int
    accept_after: int | None
    left_out: int
    silences: list[Silence]
    score: Float[np.ndarray, " time"]
    alarm: Bool[np.ndarray, " time"]
    sensor_scores: Float[np.ndarray, "time sensor"]
    observed: Float[np.ndarray, "time sensor"]
    expected: Float[np.ndarray, "time sensor"]
    accepted: Bool[np.ndarray, "time sensor"]

    @functools.cached_property
    def incidents(self) -> list[Incident]:
        """Runs of alarms, each with its most deviating sensors."""
        arrays = self.alarm, self.score, self.sensor_scores, self.observed, self.expected
        return find_incidents(*arrays, self.sensors, lead=self.lag)

    @functools.cached_property
    def new_normals(self) -> list[NewNormal]:
        """The lasting changes that no longer alarm."""
        return find_new_normals(self.accepted, self.observed, self.sensors, gap=self.accept_after or 0)

    def to_frame(self) -> pd.DataFrame:
        """The time where there is one, `score`, and `alarm` as 0 or 1."""
        frame = pd.DataFrame({"score": self.score, "alarm": self.alarm.astype(np.int8)})
        if self.time is not None:
            frame.insert(0, "time" if self.time.name in frame else self.time.name, self.time)
        return frame
