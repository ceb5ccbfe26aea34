"""Windows cut from a series that stays on the device. No array ever holds all of them."""

import jax
from jaxtyping import Array, Int, Shaped


def gather_windows(
    series: Shaped[Array, "time sensor"], ends: Int[Array, " batch"], window: int
) -> Shaped[Array, "batch window sensor"]:
    """The `window` rows before each row of `ends`, oldest first. The end row itself, the target, is left out.

    >>> import jax.numpy as jnp
    >>> gather_windows(jnp.arange(6.0)[:, None], jnp.array([2, 5]), window=2)[..., 0].tolist()
    [[0.0, 1.0], [3.0, 4.0]]
    """
    return jax.vmap(lambda end: jax.lax.dynamic_slice_in_dim(series, end - window, window))(ends)
