"""Averages over several time scales that do not linger after a fault."""

import jax.numpy as jnp
from jaxtyping import Array, Float, Int

_SHORT = 4


def averages(
    values: Float[Array, "padded sensor"], age: Int[Array, " row"], longest: int
) -> dict[int, Float[Array, "row sensor"]]:
    """Trailing means of the last `len(age)` rows, by length: each power of two up to `longest`.

    Rows before a segment's start count as zero. A long mean is held between zero and the mean of four rows, so it
    shows a slow fault but falls as soon as that ends.

    >>> averages(jnp.array([8.0] * 7 + [8, 0, 0, 0, 0])[:, None], 9 + jnp.arange(5), 8)[8].ravel().tolist()
    [8.0, 6.0, 4.0, 2.0, 0.0]
    """
    rows, earlier = len(age), len(values) - len(age)
    age = jnp.concatenate([age[0] + jnp.arange(-earlier, 0), age])
    means, length = {1: values[-rows:]}, 1
    # Unlike a running sum, doubling forgets a huge value exactly, and does not depend on where a chunk begins.
    while length < longest:
        age = age[length:]
        values = values[length:] + jnp.where(age[:, None] >= length, values[:-length], 0)
        length *= 2
        means[length] = values[-rows:] / length
        if length > _SHORT:
            means[length] = means[length].clip(jnp.minimum(means[_SHORT], 0), jnp.maximum(means[_SHORT], 0))
    return means
