"""What a stream gives back for one row."""

import functools
from typing import Any

import numpy as np
from jaxtyping import Bool, Float

from jgdn.detector.model_file import ModelContents
from jgdn.detector.suspects import name_suspects
from jgdn.scoring import Suspect


class Tick:
    """`score` is NaN in warm-up, and for a `late` row: one whose time has passed, which changes nothing.

    The arrays follow `sensors`, the model's own, and are in the user's units. `unreadable` names the sensors whose
    cell held no number, and `silent` those with no reading for unusually long.
    """

    def __init__(
        self,
        model: ModelContents,
        outputs: Float[np.ndarray, " output"],
        time: Any = None,
        unreadable: tuple[str, ...] = (),
        silent: tuple[str, ...] = (),
        late: bool = False,
    ) -> None:
        self.sensors, self._model, self._outputs = model.schema.sensors, model, outputs
        self.score, self.alarm = float(outputs[0]), bool(outputs[1] > 0)
        self.time, self.unreadable, self.silent, self.late = time, unreadable, silent, late

    @property
    def sensor_scores(self) -> Float[np.ndarray, " sensor"]:
        return self._per_sensor[0]

    @property
    def observed(self) -> Float[np.ndarray, " sensor"]:
        return self._per_sensor[1] + self._model.origin

    @property
    def expected(self) -> Float[np.ndarray, " sensor"]:
        return self._per_sensor[2] + self._model.origin

    @property
    def accepted(self) -> Bool[np.ndarray, " sensor"]:
        """The sensors at a new normal."""
        return self._per_sensor[3] > 0

    @property
    def suspects(self) -> list[Suspect]:
        """As in an incident, but without neighbours. There are none unless the row alarms."""
        if not self.alarm:
            return []
        parts = np.array([self.sensor_scores, self.observed, self.expected])
        return name_suspects(self._model, parts[0], parts, parts[1:2], parts[2:], self.accepted)

    def __repr__(self) -> str:
        return f"Tick(score={self.score:.4g}, alarm={self.alarm})"

    @functools.cached_property
    def _per_sensor(self) -> Float[np.ndarray, "4 sensor"]:
        return self._outputs[2:].reshape(4, -1)
