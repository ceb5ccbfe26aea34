"""What normal errors and scores look like, from validation rows. NaN marks what does not count."""

import numpy as np
from jaxtyping import Bool, Float

from jgdn.scoring.deviation import Calibration, ScoringConfig


def uncalibrated(scored: Bool[np.ndarray, " sensor"]) -> Calibration:
    """Leaves errors as they are, and never alarms."""
    sensors = len(scored)
    return Calibration(np.zeros(sensors, np.float32), np.ones(sensors, np.float32), scored, np.float32(np.inf))


def calibrate_errors(
    residuals: Float[np.ndarray, "time sensor"], scored: Bool[np.ndarray, " sensor"], config: ScoringConfig
) -> Calibration:
    """Each sensor's median error, and its inter-quartile range plus the noise floor.

    A sensor with no residual at all cannot be judged.
    """
    seen = ~np.isnan(residuals).all(0)
    errors = np.abs(np.where(seen[:, None], residuals.T, 0), order="C")
    low, median, high = np.nanquantile(errors, [0.25, 0.5, 0.75], axis=1).astype(np.float32)
    return uncalibrated(scored & seen)._replace(median=median, spread=high - low + np.float32(config.noise_floor))


def calibrate_threshold(
    calibration: Calibration, scores: Float[np.ndarray, " time"], config: ScoringConfig
) -> Calibration:
    """Alarm above a quantile of the validation scores, by default the largest."""
    return calibration._replace(threshold=np.float32(np.nanquantile(scores, config.threshold_quantile)))
