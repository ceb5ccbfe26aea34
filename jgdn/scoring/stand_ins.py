"""What stands in for a sensor that has fallen silent or is shelved, under the papers' scoring rule."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from jgdn import ops
from jgdn.scoring.preprocessing import Prepared, last_row


class SilenceState(NamedTuple):
    """For how many rows each sensor has had no reading, and how many have passed since it had a stand-in."""

    missing: Int[ArrayLike, " sensor"]
    restored: Int[ArrayLike, " sensor"]


def start_silence(sensors: int, window: int) -> SilenceState:
    return SilenceState(np.zeros(sensors, np.int32), np.full(sensors, window + 1, np.int32))


def stand_in(
    peers: ops.Relations, state: SilenceState, rows: Prepared, shelved: Bool[ArrayLike, " sensor"], window: int
) -> tuple[SilenceState, Float[Array, "row sensor"], Bool[Array, "row sensor"]]:
    """What the other sensors imply replaces a reading that is shelved, or older than a window.

    Also gives the readings that can be judged: those whose own window holds no stand-in.
    """
    state, row = SilenceState(*map(jnp.asarray, state)), jnp.arange(1, len(rows.values) + 1, dtype=jnp.int32)[:, None]
    real = row <= rows.count

    def mended() -> tuple[SilenceState, Array, Array]:
        missing = row - jax.lax.cummax(jnp.where(rows.observed, row, -jnp.asarray(state.missing)[None]))
        silent = ((missing > window) | jnp.asarray(shelved)[None]) & real
        restored = row - jax.lax.cummax(jnp.where(silent, row, -jnp.asarray(state.restored)[None]))
        after = (
            last_row(*pair, rows.count).clip(max=window + 1) for pair in zip(state, (missing, restored), strict=True)
        )
        return SilenceState(*after), ops.complete(peers, rows.values, silent)[0], rows.observed & (restored > window)

    settled = (rows.observed | ~real).all() & jnp.all((state.missing == 0) & (jnp.asarray(state.restored) > window))
    return jax.lax.cond(settled, lambda: (state, rows.values, rows.observed), mended)
