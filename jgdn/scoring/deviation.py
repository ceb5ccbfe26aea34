"""Forecast errors to deviations, and deviations to one score (Deng and Hooi, 2021, graph deviation scoring)."""

import functools
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float

from jgdn.ops import Relations
from jgdn.scoring.config import ScoringConfig
from jgdn.scoring.relating import unrelated


class Calibration(NamedTuple):
    """Each sensor's usual error and its spread, which sensors are judged, and what stands in for a silent one."""

    median: Float[ArrayLike, " sensor"]
    spread: Float[ArrayLike, " sensor"]
    scored: Bool[ArrayLike, " sensor"]
    peers: Relations


def uncalibrated(scored: Bool[np.ndarray, " sensor"]) -> Calibration:
    """Leaves errors as they are."""
    sensors = len(scored)
    return Calibration(np.zeros(sensors, np.float32), np.ones(sensors, np.float32), scored, unrelated(sensors))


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


def deviations(residuals: Float[Array, "row sensor"], calibration: Calibration) -> Float[Array, "row sensor"]:
    """(|residual| - median) / spread, and NaN where the residual is NaN or the sensor is not judged."""
    median, spread, scored = (jnp.asarray(part)[None] for part in calibration[:3])
    return jnp.where(scored, (jnp.abs(residuals) - median) / spread, jnp.nan)


def combine(
    deviations: Float[Array, "padded sensor"], config: ScoringConfig
) -> tuple[Float[Array, "row sensor"], Float[Array, " row"]]:
    """Sensor scores, and their largest or their sum as the score, for all rows but the first `smoothing - 1`."""
    if config.smooth == "sensors":
        smoothed = _trailing_mean(deviations, config.smoothing)
        return smoothed, _over_sensors(smoothed, config)
    return deviations[config.smoothing - 1 :], _trailing_mean(_over_sensors(deviations, config), config.smoothing)


def _over_sensors(deviations: Float[Array, "row sensor"], config: ScoringConfig) -> Float[Array, " row"]:
    missing = jnp.isnan(deviations)
    if config.combine == "sum":
        return jnp.where(missing.all(1), jnp.nan, jnp.where(missing, 0, deviations).sum(1))
    largest = jnp.where(missing, -jnp.inf, deviations).max(1)
    return jnp.where(largest == -jnp.inf, jnp.nan, largest)


def _trailing_mean(values: Float[Array, "padded *rest"], length: int) -> Float[Array, "row *rest"]:
    """An earlier hole counts as a usual error, so it cannot make the mean noisier. A hole now gives NaN."""
    rows = len(values) - length + 1
    filled = jnp.where(jnp.isnan(values), 0, values)
    # Shifted slices fuse into one loop, and unlike a running sum they forget a huge value exactly.
    earlier = (filled[shift : shift + rows] for shift in range(length - 1))
    return functools.reduce(jnp.add, earlier, values[length - 1 :]) / length
