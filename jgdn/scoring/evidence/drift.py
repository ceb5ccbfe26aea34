"""The new normal: the median and spread of each channel's recent past, which a change takes time to move."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from jgdn import ops
from jgdn.scoring.preprocessing import carry_over

SAMPLES = 15
# A change has the median once it fills this many samples.
SAMPLES_TO_ACCEPT = SAMPLES // 2 + 1
# In median absolute deviations. That is wider than a Gaussian's 1.5, as so few samples measure it roughly.
_WIDTH = 2.5


class Normal(NamedTuple):
    """In standard deviations of normal operation: 0 and 1 where nothing has changed."""

    centre: Float[ArrayLike, "... channel sensor"]
    spread: Float[ArrayLike, "... channel sensor"]


class DriftState(NamedTuple):
    """The rows since the last sample, the latest known values, the samples, oldest first, and what they show."""

    since: Int[ArrayLike, ""]
    latest: Float[ArrayLike, "channel sensor"]
    samples: Float[ArrayLike, "sample channel sensor"]
    normal: Normal


def start_drift(channels: int, sensors: int) -> DriftState:
    zeros = np.zeros((SAMPLES, channels, sensors), np.float32)
    return DriftState(np.int32(0), zeros[0], zeros, Normal(zeros[0], zeros[0] + 1))


def follow_drift(
    state: DriftState,
    channels: Sequence[Float[Array, "row sensor"]],
    known: Bool[Array, "row sensor"],
    count: Int[Array, ""],
    memory: Int[Array, "channel sensor"],
    every: int,
) -> tuple[DriftState, Normal, Int[Array, " row"]]:
    """Sample a row in `every`. Gives the normal before this chunk and after each sample, and each row's place there."""
    row, since = jnp.arange(len(known)), jnp.asarray(state.since)
    most, taken = -(-len(known) // every), (since + count) // every
    wanted = jnp.append(jnp.arange(1, most + 1) * every - since, count).clip(max=count) - 1
    source = _latest_known(known, wanted, count)
    picked = jnp.stack([jnp.take_along_axis(channel, source, axis=0, mode="clip") for channel in channels], axis=1)
    picked = jnp.where(source[:, None] < 0, jnp.asarray(state.latest)[None], picked)
    earlier, samples = jnp.asarray(state.samples), picked[:-1]

    def recent_normal() -> Normal:
        history = jnp.concatenate([earlier, samples]).reshape(SAMPLES + most, -1)
        recent, used = ops.gather_windows(history, SAMPLES + 1 + jnp.arange(most), SAMPLES), memory.reshape(1, -1)
        recent = jnp.where(jnp.arange(SAMPLES, 0, -1)[None, :, None] <= used[None], recent, jnp.nan)
        centre = ops.median(recent)
        spread = jnp.maximum(_WIDTH * ops.median(jnp.abs(recent - centre[:, None])), 1)
        changed = 2 * (jnp.abs(recent) > 1).sum(1) > used
        return Normal(*(jnp.where(changed, new, old).reshape(samples.shape) for new, old in ((centre, 0), (spread, 1))))

    later = jax.lax.cond(taken > 0, recent_normal, lambda: Normal(jnp.zeros_like(samples), jnp.ones_like(samples)))
    normals = jax.tree.map(lambda first, rest: jnp.concatenate([first[None], rest]), state.normal, later)
    normal = jax.tree.map(lambda part: part[taken], normals)
    after = DriftState((since + count) % every, picked[-1], carry_over(earlier, samples, taken), normal)
    return after, normals, (since + row) // every


def _latest_known(
    known: Bool[Array, "row sensor"], wanted: Int[Array, " wanted"], count: Int[Array, ""]
) -> Int[Array, "wanted sensor"]:
    """Each sensor's last known row up to each wanted one, and -1 for none."""
    row = jnp.arange(len(known))[:, None]
    return jax.lax.cond(
        (known | (row >= count)).all(),
        lambda: jnp.broadcast_to(wanted[:, None], (len(wanted), known.shape[1])),
        lambda: jnp.minimum(jax.lax.cummax(jnp.where(known, row, -1))[wanted], wanted[:, None]),
    )
