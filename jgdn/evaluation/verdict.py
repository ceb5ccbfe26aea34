"""What presets and baselines alike say of a test run."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float


class Verdict(NamedTuple):
    """`errors` are observed less expected, in the user's units. A method may have neither those nor sensor scores."""

    score: Float[np.ndarray, " time"]
    alarm: Bool[np.ndarray, " time"]
    threshold: float
    sensor_scores: Float[np.ndarray, "time sensor"] | None = None
    errors: Float[np.ndarray, "time sensor"] | None = None
