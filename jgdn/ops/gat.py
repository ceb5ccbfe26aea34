"""Graph attention whose logit is the sum of two scalars, in three equal forms.

The batch is the last axis: the graph is the same for every window, so following an edge moves whole rows.
"""

import functools
from collections.abc import Callable
from typing import Any, Literal

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from jgdn.ops.adjacency import Neighbours
from jgdn.ops.loops import FEW_LAGS, larger, on_cpu, stored, unrolled_sum
from jgdn.ops.sparse import attend_over_edges

Implementation = Literal["auto", "dense", "gather", "segment"]
Logits = Float[Array, "sensor batch"]
Values = Float[Array, "sensor feature batch"]

_TRUSTED: dict[str, Any] = {"mode": "promise_in_bounds", "wrap_negative_indices": False}
_FEW_SLOTS = 64


def graph_attention(
    target: Logits,
    source: Logits,
    values: Values,
    neighbours: Neighbours,
    implementation: Implementation = "auto",
    slope: float = 0.2,
) -> Values:
    """Average each sensor's neighbours by attention (Velickovic et al., 2018).

        alpha_ij = softmax over the neighbours j of i of leaky_relu(target_i + source_j)
        out_i    = sum_j alpha_ij values_j

    A linear map of the values commutes with the sum, so pass them raw and project the result.

    >>> from jgdn.ops import top_k_neighbours
    >>> neighbours = top_k_neighbours(jnp.eye(2), k=1)
    >>> logits, values = jnp.zeros((2, 1)), jnp.array([[[1.0]], [[3.0]]])
    >>> graph_attention(logits, logits, values, neighbours).ravel().tolist()
    [2.0, 2.0]
    """
    if implementation == "auto":
        implementation = choose_implementation(len(values), neighbours.sources.shape[1], jax.default_backend())
    few = neighbours.sources.shape[1] <= _FEW_SLOTS and values.shape[1] <= FEW_LAGS
    gather = _gather_at_once if few and on_cpu() else _gather
    forms: dict[str, Callable[..., Values]] = {"dense": _dense, "gather": gather, "segment": _segment}
    return forms[implementation](target, source, values, neighbours, slope)


def attention_weights(
    target: Logits, source: Logits, neighbours: Neighbours, slope: float = 0.2
) -> Float[Array, "sensor slot batch"]:
    """The alpha of `graph_attention`, for each slot of `neighbours`.

    >>> from jgdn.ops import top_k_neighbours
    >>> logits = jnp.zeros((2, 1))
    >>> attention_weights(logits, logits, top_k_neighbours(jnp.eye(2), k=1))[0].ravel().tolist()
    [0.5, 0.5]
    """
    logits = _leaky(target[:, None] + _rows(source, neighbours.sources), slope)
    return jax.nn.softmax(logits, axis=1, where=neighbours.valid[..., None])


def choose_implementation(sensors: int, slots: int, backend: str) -> Implementation:
    """The rule behind `auto`. docs/speed.md has the measurements, which are from a CPU.

    An accelerator gets `dense` while it fits: a few large operations, and no scatter whose order may vary.

    >>> [choose_implementation(*case) for case in [(51, 16, "cpu"), (99, 99, "cpu"), (51, 16, "gpu"), (999, 16, "gpu")]]
    ['gather', 'dense', 'dense', 'gather']
    """
    dense_wins = backend != "cpu" or slots == sensors > _FEW_SLOTS
    return "dense" if dense_wins and sensors <= 256 else "gather"


def _dense(target: Logits, source: Logits, values: Values, neighbours: Neighbours, slope: float) -> Values:
    logits = _leaky(target.T[:, :, None] + source.T[:, None, :], slope)
    weights = jax.nn.softmax(jnp.where(neighbours.to_mask()[None], logits, -jnp.inf))
    return jnp.einsum("bij,jfb->ifb", weights, values)


@functools.partial(jax.custom_vjp, nondiff_argnums=(4,))
def _gather(target: Logits, source: Logits, values: Values, neighbours: Neighbours, slope: float) -> Values:
    """Visits one slot at a time and recomputes its weights for the gradient, so it stores nothing per edge."""
    target, source, values = map(_batch_last, (target, source, values))
    return _batch_last(_gather_forward(target, source, values, neighbours, slope)[0])


def _gather_forward(
    target: Logits, source: Logits, values: Values, neighbours: Neighbours, slope: float
) -> tuple[Values, tuple]:
    largest = _largest_logit(target, source, neighbours, slope)

    def add_slot(sums: tuple[Values, Logits], slot: tuple[Array, Array]) -> tuple[tuple[Values, Logits], None]:
        senders, valid = slot
        weight = jnp.exp(_leaky(target + _rows(source, senders), slope) - largest) * valid[:, None]
        return (sums[0] + weight[:, None] * _rows(values, senders), sums[1] + weight), None

    # Slot 0 is the sensor itself.
    own = jnp.exp(_leaky(target + source, slope) - largest)
    slots = neighbours.sources.T[1:], neighbours.valid.T[1:]
    (weighted, total), _ = jax.lax.scan(add_slot, (own[:, None] * values, own), slots, unroll=_unroll())
    out = weighted / total[:, None]
    return out, (target, source, values, neighbours, largest, total, out)


def _gather_backward(slope: float, saved: tuple, cotangent: Values) -> tuple:
    target, source, values, neighbours, largest, total, out = saved
    cotangent = cotangent / total[:, None]
    pull_of_mean = feature_sum(cotangent * out)

    def add_slot(sums: tuple[Logits, Logits, Values], slot: tuple[Array, Array]) -> tuple[tuple, None]:
        senders, valid = slot
        logit = target + _rows(source, senders)
        weight = jnp.exp(_leaky(logit, slope) - largest) * valid[:, None]
        by_logit = weight * (feature_sum(cotangent * _rows(values, senders)) - pull_of_mean)
        by_logit = jnp.where(logit > 0, by_logit, slope * by_logit)
        by_values = sums[2].at[senders].add(weight[:, None] * cotangent, **_TRUSTED)
        return (sums[0] + by_logit, sums[1].at[senders].add(by_logit, **_TRUSTED), by_values), None

    start = jnp.zeros_like(target), jnp.zeros_like(source), jnp.zeros_like(values)
    gradients, _ = jax.lax.scan(add_slot, start, (neighbours.sources.T, neighbours.valid.T))
    return *gradients, None


_gather.defvjp(_gather_forward, _gather_backward)


@functools.partial(jax.custom_vjp, nondiff_argnums=(4,))
def _gather_at_once(target: Logits, source: Logits, values: Values, neighbours: Neighbours, slope: float) -> Values:
    """For a CPU and a few slots: it stores the weights, and each sum over the slots is one loop."""
    return _at_once_forward(target, source, values, neighbours, slope)[0]


def _at_once_forward(
    target: Logits, source: Logits, values: Values, neighbours: Neighbours, slope: float
) -> tuple[Values, tuple]:
    target, source, values = stored((target, source, values))
    slots = stored(list(neighbours.sources.T))
    largest = functools.reduce(larger, (_rows(source, senders) for senders in slots))
    largest = stored(_leaky(target + largest, slope))
    logits = target[:, None] + _rows(source, neighbours.sources)
    weights = stored(jnp.exp(_leaky(logits, slope) - largest[:, None]) * neighbours.valid[..., None])
    by_slot = jnp.split(weights, len(slots), axis=1)
    scale = stored(1 / unrolled_sum(by_slot))
    messages = [weight * _rows(values, senders) for weight, senders in zip(by_slot, slots, strict=True)]
    out = stored(scale * unrolled_sum(messages))
    return out, (target, source, values, neighbours.sources, weights, scale, out)


def _at_once_backward(slope: float, saved: tuple, cotangent: Values) -> tuple:
    target, source, values, sources, weights, scale, out = saved
    cotangent = stored(cotangent * scale)
    pull_of_mean = stored(feature_sum(cotangent * out))
    features = stored(jnp.unstack(values, axis=1))
    pull = unrolled_sum([cotangent[:, None, index] * _rows(feature, sources) for index, feature in enumerate(features)])
    rising = target[:, None] + _rows(stored(source), sources) > 0
    by_logit = stored(weights * (pull - pull_of_mean[:, None]) * jnp.where(rising, 1, slope))
    by_source = jnp.zeros_like(source).at[sources].add(by_logit, **_TRUSTED)
    by_values = jnp.zeros_like(values).at[sources].add(weights[:, :, None] * cotangent[:, None], **_TRUSTED)
    return unrolled_sum(jnp.unstack(by_logit, axis=1)), by_source, by_values, None


_gather_at_once.defvjp(_at_once_forward, _at_once_backward)


def _segment(target: Logits, source: Logits, values: Values, neighbours: Neighbours, slope: float) -> Values:
    senders, receivers = neighbours.to_edges()
    logits = _leaky(_rows(target, receivers) + _rows(source, senders), slope)
    logits = jnp.where(neighbours.valid.reshape(-1, 1), logits, -jnp.inf)
    return attend_over_edges(logits[:, None], _rows(values, senders), receivers, len(values))[0]


def _largest_logit(target: Logits, source: Logits, neighbours: Neighbours, slope: float) -> Logits:
    """The shift that keeps the softmax from overflowing. Leaky ReLU only rises, so the largest source sets it."""
    target, source = jax.lax.stop_gradient((target, source))
    # Slot 0 is the sensor itself, so the search starts from `source`.
    slots = neighbours.sources.T[1:]
    largest, _ = jax.lax.scan(
        lambda most, senders: (jnp.maximum(most, _rows(source, senders)), None), source, slots, unroll=_unroll()
    )
    return _leaky(target + largest, slope)


def _batch_last(array: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """On a GPU, XLA would keep the layout of the caller's rows, in which following an edge is three times slower."""
    return stored(array) if jax.default_backend() == "gpu" else array


def _unroll() -> int:
    """An accelerator fuses many slots into one kernel. A CPU vectorises only one at a time."""
    return 1 if on_cpu() else 32


def feature_sum(values: Values) -> Logits:
    """The sum over features. A few are unrolled."""
    return unrolled_sum(jnp.unstack(values, axis=1)) if values.shape[1] <= FEW_LAGS else values.sum(1)


def _leaky(logits: Float[Array, "*shape"], slope: float) -> Float[Array, "*shape"]:
    return jnp.where(logits > 0, logits, slope * logits)


def _rows(table: Float[Array, "sensor ..."], index: Int[Array, "..."]) -> Float[Array, "..."]:
    return table.at[index].get(**_TRUSTED)
