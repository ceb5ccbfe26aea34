"""Windows cut from a series that stays on the device. No array ever holds all of them."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Int, Shaped

from jgdn.ops.loops import FEW_LAGS


def gather_windows(
    series: Shaped[Array, "time sensor"], ends: Int[Array, " batch"], window: int
) -> Shaped[Array, "batch window sensor"]:
    """The `window` rows before each row of `ends`, oldest first. The end row itself, the target, is left out.

    >>> gather_windows(jnp.arange(6.0)[:, None], jnp.array([2, 5]), window=2)[..., 0].tolist()
    [[0.0, 1.0], [3.0, 4.0]]
    """
    return jax.vmap(lambda end: jax.lax.dynamic_slice_in_dim(series, end - window, window))(ends)


def sliding_windows(series: Shaped[Array, "time sensor"], window: int) -> Shaped[Array, "batch window sensor"]:
    """`gather_windows` for every row that has a whole window before it.

    >>> sliding_windows(jnp.arange(4.0)[:, None], window=2)[..., 0].tolist()
    [[0.0, 1.0], [1.0, 2.0]]
    """
    count = len(series) - window
    if window > FEW_LAGS:
        return gather_windows(series, jnp.arange(count) + window, window)
    # With time last, as graph attention wants it, each lag is a shifted slice.
    return jnp.stack([series.T[:, lag : lag + count] for lag in range(window)], axis=1).transpose(2, 1, 0)
