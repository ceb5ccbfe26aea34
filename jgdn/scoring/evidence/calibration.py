"""What the evidence rule knows of normal operation."""

from typing import NamedTuple

import numpy as np
from jaxtyping import ArrayLike, Bool, Float, Int

from jgdn.ops import Relations


class Channel(NamedTuple):
    """One view of a sensor, averaged over `rows`, and how much it counts."""

    view: str
    rows: int
    weight: float

    @property
    def name(self) -> str:
        return f"{self.view}_{self.rows}"


# The first is the residual given the other sensors, and the last how long the reading has stood still.
CHANNELS = (
    Channel("peers", 1, 2.0),
    Channel("forecast", 1, 1.0),
    Channel("forecast", 4, 0.5),
    Channel("level", 16, 0.6),
    Channel("frozen", 1, 2.0),
)
_LARGEST_GROUP, _MEAN_GROUP = 128, 100


class Evidence(NamedTuple):
    """All in scaled units.

    `peers` relates the readings of a row, and `forecasts` those readings and the network's forecasts of them.
    A reading outside `low` to `high` has run away. Readings whose smallest step is above `coarse` are rounded.
    `memory` is how many of the latest samples decide a channel's new normal, and 0 for none.
    """

    scored: Bool[ArrayLike, " sensor"]
    peers: Relations
    forecasts: Relations
    level: Float[ArrayLike, " sensor"]
    low: Float[ArrayLike, " sensor"]
    high: Float[ArrayLike, " sensor"]
    coarse: Float[ArrayLike, " sensor"]
    spread: Float[ArrayLike, "channel sensor"]
    weight: Float[ArrayLike, "channel sensor"]
    memory: Int[ArrayLike, "channel sensor"]


def group_shape(sensors: int) -> tuple[int, int]:
    """Several groups have room to spare, so that they can part where the plant does."""
    return (1, sensors) if sensors <= _LARGEST_GROUP else (-(-sensors // _MEAN_GROUP), _LARGEST_GROUP)


def blank_evidence(scored: Bool[np.ndarray, " sensor"]) -> Evidence:
    """Of the right shape, but it mends no reading and finds no evidence."""
    sensors = len(scored)
    groups, members = group_shape(sensors)

    def unrelated(size: int) -> Relations:
        ones = np.ones((groups, size), np.float32)
        return Relations(0 * ones.astype(np.int32), 0 * ones, ones, np.zeros((groups, size, size), np.float32))

    level, never, ones = (
        np.zeros(sensors, np.float32),
        np.full(sensors, np.inf, np.float32),
        np.ones((len(CHANNELS), sensors), np.float32),
    )
    relations = unrelated(members), unrelated(2 * members)
    return Evidence(scored, *relations, level, -never, never, never, np.inf * ones, 0 * ones, 0 * ones.astype(np.int32))
