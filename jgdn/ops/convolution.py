"""A convolution over time."""

import jax.numpy as jnp
from jaxtyping import Array, Float


def temporal_convolution(
    inputs: Float[Array, "batch time channel"], kernel: Float[Array, "tap channel out"], bias: Float[Array, " out"]
) -> Float[Array, "batch time out"]:
    """Mix all channels over a few neighbouring times, with zeros beyond both ends.

        out_t = bias + sum_j inputs_(t + j - (taps - 1) // 2) @ kernel_j

    >>> temporal_convolution(jnp.array([[[1.0], [2.0], [4.0]]]), jnp.ones((3, 1, 1)), jnp.zeros(1)).ravel().tolist()
    [3.0, 7.0, 6.0]
    """
    (batch, time, _), (taps, _, out) = inputs.shape, kernel.shape
    padded = jnp.pad(inputs, ((0, 0), ((taps - 1) // 2, taps // 2), (0, 0)))
    # As one matrix product, its gradient is one too, which XLA runs much faster on a CPU than a convolution's.
    patches = jnp.concatenate([padded[:, tap : tap + time] for tap in range(taps)], axis=2)
    return (patches.reshape(batch * time, -1) @ kernel.reshape(-1, out) + bias[None]).reshape(batch, time, out)
