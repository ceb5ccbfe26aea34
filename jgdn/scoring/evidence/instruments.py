"""What the steps between a sensor's readings tell: that it stands still, or that it is rounded."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float

from jgdn.scoring.preprocessing import Prepared, last_row

_Rows = Float[Array, "row sensor"]


class InstrumentState(NamedTuple):
    """Each sensor's latest reading, for how many rows it has stood, and its smallest step so far."""

    latest: Float[ArrayLike, " sensor"]
    still: Float[ArrayLike, " sensor"]
    finest: Float[ArrayLike, " sensor"]


def start_instruments(sensors: int) -> InstrumentState:
    return InstrumentState(*(np.full(sensors, value, np.float32) for value in (np.nan, 0, np.inf)))


def watch_instruments(
    state: InstrumentState, rows: Prepared, coarse: Float[ArrayLike, " sensor"]
) -> tuple[InstrumentState, _Rows, _Rows]:
    """For how many rows each reading has stood, and the step that it is rounded to, if that is above `coarse`.

    An export with two decimals can round away much of a narrow range. A rounded reading does not count as standing.
    """
    values = jnp.where(rows.observed, rows.values, jnp.nan)
    latest, still, finest, limit = (jnp.asarray(part)[None] for part in (*state, coarse))
    step = jnp.where(rows.age[:, None] > 0, jnp.abs(jnp.diff(values, axis=0, prepend=latest)), jnp.nan)

    row = jnp.arange(1, len(values) + 1, dtype=jnp.float32)[:, None]
    standing = row - jax.lax.cummax(jnp.where(step == 0, -still, row))
    # Once every sensor has shown a fine step, none can turn out to be rounded.
    smallest = jax.lax.cond(
        (finest <= limit).all(),
        lambda: jnp.broadcast_to(finest, values.shape),
        lambda: jnp.minimum(finest, jax.lax.cummin(jnp.where(step > 0, step, jnp.inf))),
    )
    rounding = jnp.where((smallest > limit) & (smallest < 1), smallest, 0)
    after = (last_row(*pair, rows.count) for pair in zip(state, (values, standing, smallest), strict=True))
    return InstrumentState(*after), jnp.where(rounding > 0, 0, standing), rounding
