"""Medians of a few rows at a time."""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

_LONGEST_NETWORK = 32


def median(blocks: Float[Array, "block row sensor"]) -> Float[Array, "block sensor"]:
    """Ignores NaN. XLA's sort is slow on a CPU, so short blocks go through a network of minima and maxima.

    >>> median(jnp.array([[[9.0], [jnp.nan], [1.0], [2.0]]])).tolist()
    [[2.0]]
    """
    size = blocks.shape[1]
    if size > _LONGEST_NETWORK:
        return jnp.nanmedian(blocks, axis=1)

    def exchange(rows: Array, partner: Array) -> tuple[Array, None]:
        other, lower = rows[partner], (jnp.arange(size) < partner)[:, None, None]
        return jnp.where(lower, jnp.minimum(rows, other), jnp.maximum(rows, other)), None

    # Odd-even transposition: in each of `size` rounds, every row meets one of its two neighbours.
    place = np.arange(size)
    partners = (place + 1 - 2 * ((place + place[:, None]) % 2)).clip(0, size - 1)
    missing = jnp.isnan(blocks)
    ordered, _ = jax.lax.scan(exchange, jnp.where(missing, jnp.inf, blocks).swapaxes(0, 1), partners)
    count = (~missing).sum(1)
    low, high = (jnp.take_along_axis(ordered, middle[None], axis=0)[0] for middle in ((count - 1) // 2, count // 2))
    return jnp.where(count > 0, low / 2 + high / 2, jnp.nan)
