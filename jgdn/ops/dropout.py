"""Dropout that costs one multiplication for each element instead of one random number."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray, UInt32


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
    by_row, by_channel = dropout_words(key, rows, channels, position)
    return jnp.where(kept(by_row[..., None], by_channel[None, None], rate), features / (1 - rate), 0)


def dropout_words(
    key: PRNGKeyArray, rows: int, channels: int, position: Int[Array, " batch"]
) -> tuple[UInt32[Array, "row batch"], UInt32[Array, " channel"]]:
    """The draws of `dropout`, for a caller that asks `kept` itself."""
    row_key, channel_key = jax.random.split(key)

    def row_words(place: Int[Array, ""]) -> Array:
        return jax.random.bits(jax.random.fold_in(row_key, place), (rows,), jnp.uint32) | 1

    return jax.vmap(row_words, out_axes=1)(position), jax.random.bits(channel_key, (channels,), jnp.uint32)


def kept(by_row: UInt32[Array, "*#shape"], by_channel: UInt32[Array, "*#shape"], rate: float) -> Bool[Array, "*shape"]:
    return by_row * by_channel >= jnp.uint32(rate * 2**32)
