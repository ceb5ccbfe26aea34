"""What scoring gives back."""

import dataclasses
import functools

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float, Shaped

from jgdn.detector.findings import Findings
from jgdn.detector.model_file import ModelContents
from jgdn.scoring import Incident, NewNormal, Silence, Stretch


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Result:
    """One entry for each of `length` input rows from `first_row` on, in the input's order.

    NaN marks warm-up, holes and unused sensors. `stretch` has the same outputs as they were computed.
    """

    model: ModelContents
    stretch: Stretch
    source: str
    first_row: int
    length: int
    time: pd.Series | None

    @property
    def sensors(self) -> tuple[str, ...]:
        return self.model.schema.columns

    @property
    def threshold(self) -> float:
        return self.model.threshold

    @property
    def left_out(self) -> int:
        """The number of rows that were late, repeated or without a time."""
        return self.length - len(self.stretch)

    @functools.cached_property
    def score(self) -> Float[np.ndarray, " time"]:
        """Higher is stranger."""
        return self._as_given(self.stretch.score)

    @functools.cached_property
    def alarm(self) -> Bool[np.ndarray, " time"]:
        return self._as_given(self.stretch.alarm)

    @functools.cached_property
    def sensor_scores(self) -> Float[np.ndarray, "time sensor"]:
        return self._as_given(self.stretch.sensor_scores)

    @functools.cached_property
    def observed(self) -> Float[np.ndarray, "time sensor"]:
        """In the user's units, as is `expected`."""
        return self._as_given(self.stretch.observed)

    @functools.cached_property
    def expected(self) -> Float[np.ndarray, "time sensor"]:
        return self._as_given(self.stretch.expected)

    @functools.cached_property
    def accepted(self) -> Bool[np.ndarray, "time sensor"]:
        """Where a sensor's lasting change is the new normal."""
        return self._as_given(self.stretch.accepted)

    @property
    def incidents(self) -> list[Incident]:
        """Runs of alarms, each with its suspects."""
        return self._findings.incidents

    @property
    def new_normals(self) -> list[NewNormal]:
        """The lasting changes that no longer alarm."""
        return self._findings.new_normals

    @property
    def silences(self) -> list[Silence]:
        return self._findings.silences

    def to_frame(self) -> pd.DataFrame:
        """The time where there is one, `score`, and `alarm` as 0 or 1."""
        frame = pd.DataFrame({"score": self.score, "alarm": self.alarm.astype(np.int8)})
        if self.time is not None:
            frame.insert(0, "time" if self.time.name in frame else self.time.name, self.time)
        return frame

    def __repr__(self) -> str:
        return f"Result(rows={self.length}, in_alarm={self.alarm.sum()}, threshold={self.threshold:.4g})"

    @functools.cached_property
    def _findings(self) -> Findings:
        return Findings([self])

    def _as_given(self, part: Shaped[np.ndarray, "used ..."]) -> Shaped[np.ndarray, "time ..."]:
        """Put rows and columns back where the input had them."""
        schema, rows = self.model.schema, self.stretch.rows - self.first_row
        in_order = not self.left_out and rows[0] == 0
        if in_order and (part.ndim == 1 or schema.columns == schema.sensors):
            return part
        shape = (self.length, len(schema.columns))[: part.ndim]
        whole = np.full(shape, False if part.dtype == bool else np.nan, part.dtype)
        whole[np.ix_(*(rows, np.isin(schema.columns, schema.sensors))[: part.ndim])] = part
        return whole
