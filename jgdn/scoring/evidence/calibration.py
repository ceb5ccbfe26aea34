"""What the evidence rule knows of normal operation."""

from typing import NamedTuple

import numpy as np
from jaxtyping import ArrayLike, Bool, Float, Int

from jgdn.ops import Relations
from jgdn.scoring.relating import unrelated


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


def blank_evidence(scored: Bool[np.ndarray, " sensor"]) -> Evidence:
    """Of the right shape, but it mends no reading and finds no evidence."""
    zeros = np.zeros((len(CHANNELS), len(scored)), np.float32)
    never, relations = zeros[0] + np.inf, (unrelated(len(scored)), unrelated(len(scored), columns_each=2))
    return Evidence(scored, *relations, zeros[0], -never, never, never, zeros + np.inf, zeros, zeros.astype(np.int32))
