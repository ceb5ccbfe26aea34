"""The new normal: the median and spread of each channel's recent past, which a change takes time to move."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from jgdn import ops
from jgdn.scoring.preprocessing import carry_over, fill_forward, last_row

SAMPLES = 15
# A change has the median once it fills this many samples.
SAMPLES_TO_ACCEPT = SAMPLES // 2 + 1
# In median absolute deviations. That is wider than a Gaussian's 1.5, as so few samples measure it roughly.
_WIDTH = 2.5


class Normal(NamedTuple):
    """In standard deviations of normal operation: 0 and 1 where nothing has changed."""

    centre: Float[ArrayLike, "... column"]
    spread: Float[ArrayLike, "... column"]


class DriftState(NamedTuple):
    """The rows since the last sample, the latest known values, the samples, oldest first, and what they show."""

    since: Int[ArrayLike, ""]
    latest: Float[ArrayLike, " column"]
    samples: Float[ArrayLike, "sample column"]
    normal: Normal


def start_drift(columns: int) -> DriftState:
    zeros = np.zeros((SAMPLES, columns), np.float32)
    return DriftState(np.int32(0), zeros[0], zeros, Normal(zeros[0], zeros[0] + 1))


def follow_drift(
    state: DriftState,
    values: Float[Array, "row column"],
    known: Bool[Array, "row column"],
    count: Int[Array, ""],
    memory: Int[Array, " column"],
    every: int,
) -> tuple[DriftState, Normal, Int[Array, " row"]]:
    """Sample a row in `every`. Gives the normal before this chunk and after each sample, and each row's place there."""
    row, since = jnp.arange(len(values)), jnp.asarray(state.since)
    filled = fill_forward(values, known | (row >= count)[:, None], state.latest)
    most, taken = -(-len(values) // every), (since + count) // every
    samples = filled.at[jnp.arange(1, most + 1) * every - 1 - since].get(mode="clip")

    def recent_normal() -> Normal:
        history = jnp.concatenate([jnp.asarray(state.samples), samples])
        recent = ops.gather_windows(history, SAMPLES + 1 + jnp.arange(most), SAMPLES)
        recent = jnp.where(jnp.arange(SAMPLES, 0, -1)[None, :, None] <= memory[None, None], recent, jnp.nan)
        centre = ops.median(recent)
        spread = jnp.maximum(_WIDTH * ops.median(jnp.abs(recent - centre[:, None])), 1)
        changed = 2 * (jnp.abs(recent) > 1).sum(1) > memory[None]
        return Normal(jnp.where(changed, centre, 0), jnp.where(changed, spread, 1))

    later = jax.lax.cond(taken > 0, recent_normal, lambda: Normal(jnp.zeros_like(samples), jnp.ones_like(samples)))
    normals = jax.tree.map(lambda first, rest: jnp.concatenate([first[None], rest]), state.normal, later)
    after = DriftState(
        (since + count) % every,
        last_row(state.latest, filled, count),
        carry_over(jnp.asarray(state.samples), samples, taken),
        jax.tree.map(lambda part: part[taken], normals),
    )
    return after, normals, (since + row) // every
