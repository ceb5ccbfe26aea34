"""Forecast errors to deviations, and deviations to one score (Deng and Hooi, 2021, graph deviation scoring)."""

import dataclasses
import functools
from typing import Literal, NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float

from jgdn.settings import Settings, setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class ScoringConfig(Settings):
    block_rows: int = setting(1, at_least=1, at_most=3600)
    normalise: bool = True
    combine: Literal["max", "sum"] = "max"
    threshold_quantile: float = setting(1.0, above=0, at_most=1)
    smoothing: int = setting(4, at_least=1, at_most=256)
    smooth: Literal["score", "sensors"] = "score"
    noise_floor: float = setting(0.01, above=0)


class Calibration(NamedTuple):
    """The usual size and spread of each sensor's error, which sensors are judged, and where alarms begin."""

    median: Float[ArrayLike, " sensor"]
    spread: Float[ArrayLike, " sensor"]
    scored: Bool[ArrayLike, " sensor"]
    threshold: Float[ArrayLike, ""]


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
