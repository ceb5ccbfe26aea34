"""What a stream gives back for one row."""

import functools
from typing import Any

import numpy as np
from jaxtyping import Bool, Float

from jgdn.scoring.incidents import MOST_SUSPECTS, Suspect, rank_sensors


class Tick:
    """`score` is NaN in warm-up, and for a `late` row: one whose time has passed, which changes nothing.

    The arrays follow `sensors`, the model's own, and are in the user's units. `unreadable` names the sensors whose
    cell held no number, and `silent` those with no reading for unusually long.
    """

    def __init__(
        self,
        sensors: tuple[str, ...],
        origin: Float[np.ndarray, " sensor"],
        outputs: Float[np.ndarray, " output"],
        time: Any = None,
        unreadable: tuple[str, ...] = (),
        silent: tuple[str, ...] = (),
        late: bool = False,
    ) -> None:
        self.sensors, self._origin, self._outputs = sensors, origin, outputs
        self.score, self.alarm = float(outputs[0]), bool(outputs[1] > 0)
        self.time, self.unreadable, self.silent, self.late = time, unreadable, silent, late

    @property
    def sensor_scores(self) -> Float[np.ndarray, " sensor"]:
        return self._per_sensor[0]

    @property
    def observed(self) -> Float[np.ndarray, " sensor"]:
        return self._per_sensor[1] + self._origin

    @property
    def expected(self) -> Float[np.ndarray, " sensor"]:
        return self._per_sensor[2] + self._origin

    @property
    def accepted(self) -> Bool[np.ndarray, " sensor"]:
        """The sensors at a new normal."""
        return self._per_sensor[3] > 0

    @property
    def suspects(self) -> list[Suspect]:
        """Strangest first, and none unless the row alarms."""
        if not self.alarm:
            return []
        parts = self.sensor_scores, self.observed, self.expected
        ranked = rank_sensors(self.sensor_scores[None])[:MOST_SUSPECTS].tolist()
        kept = [sensor for sensor in ranked if sensor == ranked[0] or self.sensor_scores[sensor] > 0]
        return [Suspect(self.sensors[sensor], *(float(part[sensor]) for part in parts)) for sensor in kept]

    def __repr__(self) -> str:
        return f"Tick(score={self.score:.4g}, alarm={self.alarm})"

    @functools.cached_property
    def _per_sensor(self) -> Float[np.ndarray, "4 sensor"]:
        return self._outputs[2:].reshape(4, -1)
