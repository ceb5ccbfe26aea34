"""The head of the released GDN, with the batch as the last axis.

    features = relu(bias + sum_w averaged_w weight_w)
    forecast = sum_c output_c dropout(relu(features_c gate_c + offset_c))

Training needs the features' statistics for the gate, so it has three parts. Their gradients are written out for a CPU:
they store two arrays of the features' size, and sum in the loops that compute the terms.
"""

import functools

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, UInt32

from jgdn.ops.dropout import kept
from jgdn.ops.loops import fused_sum, larger, stored

Averaged = Float[Array, "sensor window batch"]
Features = Float[Array, "sensor channel batch"]
Weight = Float[Array, "window channel"]
Channels = Float[Array, " channel"]
PerSensor = Float[Array, "sensor channel"]
Forecast = Float[Array, "sensor batch"]
Words = tuple[UInt32[Array, "sensor batch"], UInt32[Array, " channel"]]


def forecast(
    averaged: Averaged, weight: Weight, bias: Channels, gate: PerSensor, offset: Channels, output: Channels
) -> Forecast:
    """Without dropout, and a few channels at a time, so that the features are never in memory."""
    lags = jnp.unstack(averaged, axis=1)

    def add_channel(total: Array, channel: tuple[Array, ...]) -> tuple[Array, None]:
        weight, bias, gate, offset, output = channel
        feature = larger(0.0, sum((lag * weight[index] for index, lag in enumerate(lags)), bias))
        return total + output * larger(0.0, feature * gate[:, None] + offset), None

    channels = weight.T, bias, gate.T, offset, output
    return jax.lax.scan(add_channel, jnp.zeros_like(lags[0]), channels, unroll=8)[0]


@jax.custom_vjp
def rectify(averaged: Averaged, weight: Weight, bias: Channels) -> Features:
    terms = (averaged[:, None, lag] * taps[None, :, None] for lag, taps in enumerate(weight))
    return stored(larger(0.0, sum(terms, bias[None, :, None])))


def _rectify_forward(averaged: Averaged, weight: Weight, bias: Channels) -> tuple[Features, tuple]:
    features = rectify(averaged, weight, bias)
    return features, (averaged, weight, features)


def _rectify_backward(saved: tuple, cotangent: Features) -> tuple[Averaged, Weight, Channels]:
    averaged, weight, features = saved
    pull = stored(jnp.where(features > 0, cotangent, 0))
    with_one = stored(jnp.concatenate([averaged, jnp.ones_like(averaged[:, :1])], axis=1))
    by_weights = fused_sum(pull[:, :, None] * with_one[:, None]).sum(0).T
    return (weight[None, :, :, None] * pull[:, None]).sum(2), by_weights[:-1], by_weights[-1]


rectify.defvjp(_rectify_forward, _rectify_backward)


def power_sums(features: Features, shares: Float[Array, " batch"]) -> tuple[PerSensor, PerSensor]:
    """The sums of the features and of their squares, with a share for each window."""
    weighted = features * shares[None, None]
    return fused_sum(weighted), fused_sum(weighted * features)


@functools.partial(jax.custom_vjp, nondiff_argnums=(5,))
def read_out(
    features: Features, gate: PerSensor, offset: Channels, output: Channels, words: Words, rate: float
) -> Forecast:
    """`words` are from `dropout_words`. What dropout keeps is not scaled up."""
    gated, silent = _gated(features, gate, offset, words, rate)
    return (jnp.where(silent, 0, gated) * output[None, :, None]).sum(1)


def _read_out_backward(rate: float, saved: tuple, cotangent: Forecast) -> tuple:
    features, gate, offset, output, words = saved
    pull = jnp.where(_gated(features, gate, offset, words, rate)[1], 0, stored(cotangent)[:, None])
    pulls, moments = fused_sum(pull), fused_sum(pull * features)
    by_features, by_output = pull * (gate * output[None])[:, :, None], (gate * moments + offset[None] * pulls).sum(0)
    return by_features, moments * output[None], pulls.sum(0) * output, by_output, None


read_out.defvjp(lambda *inputs: (read_out(*inputs), inputs[:-1]), _read_out_backward)


def _gated(features: Features, gate: PerSensor, offset: Channels, words: Words, rate: float) -> tuple[Features, Array]:
    """The second ReLU's inputs, and where it or dropout silences them."""
    gate, offset, (by_row, by_channel) = stored((gate, offset, words))
    gated = features * gate[:, :, None] + offset[None, :, None]
    return gated, (gated <= 0) | ~kept(by_row[:, None], by_channel[None, :, None], rate)
