"""Layers that several models share."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from flax import linen as nn
from jaxtyping import Array, Float, PRNGKeyArray

from jgdn.models.base import Step
from jgdn.ops.loops import FEW_LAGS, fused_sum, on_cpu, unrolled_sum

Channels = Float[Array, " channel"]
Outer = Float[Array, "sensor feature feature"]
# The batch's mean, variance and count in training, and None otherwise.
Moments = tuple[Channels, Channels, Float[Array, ""]] | None


def uniform(bound: float) -> Callable[..., Array]:
    """An initialiser on [-bound, bound]."""

    def draw(key: PRNGKeyArray, shape: tuple[int, ...], dtype: type = jnp.float32) -> Array:
        return jax.random.uniform(key, shape, dtype, -bound, bound)

    return draw


def linear(inputs: int, outputs: int, name: str) -> nn.Dense:
    """A dense layer that starts as PyTorch's does, since the papers' settings were chosen for that."""
    start = uniform(inputs**-0.5)
    return nn.Dense(outputs, kernel_init=start, bias_init=start, name=name)


class BatchNorm(nn.Module):
    """Batch norm as a gain and an offset for the caller to fold into a neighbouring operation.

    It takes moments, not activations, as these often follow from something much smaller.
    The running statistics follow PyTorch: momentum 0.9, and the unbiased variance.
    """

    channels: int

    @nn.compact
    def __call__(self, moments: Moments) -> tuple[Channels, Channels]:
        scale = self.param("scale", nn.initializers.ones, (self.channels,))
        shift = self.param("shift", nn.initializers.zeros, (self.channels,))
        running_mean = self.variable("batch_stats", "mean", jnp.zeros, self.channels)
        running_variance = self.variable("batch_stats", "var", jnp.ones, self.channels)
        if moments is None:
            mean, variance = running_mean.value, running_variance.value
        else:
            mean, variance, count = moments
            if self.is_mutable_collection("batch_stats"):
                unbiased = variance * count / jnp.maximum(count - 1, 1)
                running_mean.value = 0.9 * running_mean.value + 0.1 * mean
                running_variance.value = 0.9 * running_variance.value + 0.1 * unbiased
        gain = scale * jax.lax.rsqrt(variance + 1e-5)
        return gain, shift - mean * gain


def scaled_moments(
    features: Float[Array, "sensor batch channel"], factor: Float[Array, "#sensor #channel"], step: Step | None
) -> Moments:
    """Mean, variance and count of `features * factor` over sensors and windows, without forming the product."""
    if step is None:
        return None
    weighted = features * step.weight[None, :, None]
    return moments_of_sums(weighted.sum(1), (weighted * features).sum(1), factor, step)


def moments_of_sums(
    sums: Float[Array, "sensor channel"],
    squares: Float[Array, "sensor channel"],
    factor: Float[Array, "#sensor #channel"],
    step: Step,
) -> Moments:
    """`scaled_moments`, from the weighted sums over this device's windows of the features and of their squares."""
    first, second = (sums * factor).sum(0), (squares * factor**2).sum(0)
    first, second, count = step.total((first, second, len(sums) * step.weight.sum()))
    mean = first / count
    return mean, jnp.maximum(second / count - mean**2, 0), count


def projected_moments(
    inputs: Float[Array, "sensor feature batch"],
    weight: Float[Array, "feature channel"],
    bias: Channels,
    step: Step | None,
) -> Moments:
    """Mean, variance and count of a linear map of `inputs`, from their small covariance matrix."""
    if step is None:
        return None
    count = step.total(len(inputs) * step.weight.sum())
    mean = step.total(jnp.einsum("nfb,b->f", inputs, step.weight)) / count
    centred = inputs - mean[None, :, None]
    covariance = step.total(_outer_sums(centred, step.weight).sum(0)) / count
    return mean @ weight + bias, jnp.maximum((weight * (covariance @ weight)).sum(0), 0), count


def _outer_sums(inputs: Float[Array, "sensor feature batch"], shares: Float[Array, " batch"]) -> Outer:
    if on_cpu() and inputs.shape[1] <= FEW_LAGS:
        return _small_outer_sums(inputs, shares)
    return jnp.einsum("nfb,ngb->nfg", inputs * shares[None, None], inputs)


@jax.custom_vjp
def _small_outer_sums(inputs: Float[Array, "sensor feature batch"], shares: Float[Array, " batch"]) -> Outer:
    """On a CPU, matrix products this small cost mostly their preparation."""
    return fused_sum((inputs * shares[None, None])[:, :, None] * inputs[:, None])


def _small_outer_backward(saved: tuple[Array, Array], pull: Outer) -> tuple[Array, None]:
    (inputs, shares), both_ways = saved, pull + pull.mT
    terms = [both_ways[:, :, index, None] * inputs[:, None, index] for index in range(inputs.shape[1])]
    return shares[None, None] * unrolled_sum(terms), None


_small_outer_sums.defvjp(lambda *inputs: (_small_outer_sums(*inputs), inputs), _small_outer_backward)
