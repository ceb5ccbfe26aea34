"""Dropout that costs one multiplication for each element instead of one random number."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, PRNGKeyArray


def dropout(
    key: PRNGKeyArray,
    features: Float[Array, "row batch channel"],
    rate: float,
    position: Int[Array, " batch"],
) -> Float[Array, "row batch channel"]:
    """Zero each element with probability `rate` and scale the rest by 1 / (1 - rate).

    Each (row, window) draws an odd word and each channel a word. Their product modulo 2**32 is uniform, and
    decides the element. Any two elements are independent, and so are all those of one row or one channel.
    A window's draw depends on its `position` in the global batch, and so not on the device that holds it.

    >>> kept = dropout(jax.random.key(0), jnp.ones((8, 128, 64)), 0.25, jnp.arange(128)) > 0
    >>> round(float(kept.mean()), 2)
    0.75
    """
    if rate == 0:
        return features
    rows, _, channels = features.shape
    row_key, channel_key = jax.random.split(key)

    def row_words(place: Int[Array, ""]) -> Array:
        return jax.random.bits(jax.random.fold_in(row_key, place), (rows,), jnp.uint32) | 1

    words = jax.vmap(row_words, out_axes=1)(position)[..., None]
    words *= jax.random.bits(channel_key, (1, 1, channels), jnp.uint32)
    return jnp.where(words >= jnp.uint32(rate * 2**32), features / (1 - rate), 0)
