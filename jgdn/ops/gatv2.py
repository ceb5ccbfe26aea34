"""GATv2 on complete graphs, with no array of all pairs and channels (Brody, Alon and Yahav, 2022)."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jgdn.ops.loops import larger, on_cpu, stored, unrolled_sum

Projected = Float[Array, "batch node channel"]
Pairs = Float[Array, "batch node node"]

# More take long to compile.
_TERMS_AT_ONCE = 128


class DenseGATv2Weights(NamedTuple):
    """`table` is an optional bias for each [target, source] pair."""

    target: Float[Array, "feature channel"]
    source: Float[Array, "feature channel"]
    bias: Float[Array, " channel"]
    vector: Float[Array, " channel"]
    table: Float[Array, "node node"] | None = None


def dense_gatv2(
    weights: DenseGATv2Weights,
    nodes: Float[Array, "batch node feature"],
    slope: float = 0.2,
    average: Literal["projected", "raw"] = "projected",
) -> tuple[Float[Array, "batch node _"], Pairs]:
    """Every node attends to every node. Returns the averages, and alpha as [batch, target, source].

        e_ij  = vector . leaky_relu(u_i @ target + u_j @ source + bias) + table_ij
        out_i = sum_j softmax_j(e_ij) (u_j @ source),    or of u_j itself with `average="raw"`

    >>> weights = DenseGATv2Weights(jnp.ones((1, 4)), jnp.ones((1, 4)), jnp.zeros(4), jnp.zeros(4))
    >>> dense_gatv2(weights, jnp.array([[[1.0], [3.0]]]), average="raw")[0].ravel().tolist()
    [2.0, 2.0]
    """
    source = nodes @ weights.source
    logits = gatv2_logits(nodes @ weights.target + weights.bias[None, None], source, weights.vector, slope)
    alpha = jax.nn.softmax(logits if weights.table is None else logits + weights.table[None])
    return alpha @ (nodes if average == "raw" else source), alpha


def gatv2_logits(target: Projected, source: Projected, vector: Float[Array, " channel"], slope: float = 0.2) -> Pairs:
    """e_ij = vector . leaky_relu(target_i + source_j).

    As leaky_relu(l + r) = slope l + r + (1 - slope) max(l, -r), only the maximum needs the pairs.

    >>> nodes = jnp.array([[[1.0], [-3.0]]])
    >>> gatv2_logits(nodes, nodes, jnp.ones(1), slope=0.5).tolist()
    [[[2.0, -1.0], [-1.0, -3.0]]]
    """
    linear = slope * (target @ vector)[:, :, None] + (source @ vector)[:, None, :]
    return linear + _larger_of_pairs(target, -source, (1 - slope) * vector)


@jax.custom_vjp
def _larger_of_pairs(target: Projected, source: Projected, vector: Float[Array, " channel"]) -> Pairs:
    """sum_c vector_c max(target_ic, source_jc)."""
    return _product(lambda own, other, weight, _: weight * larger(own, other), target, source.mT, vector)


def _larger_of_pairs_backward(saved: tuple[Array, Array, Array], cotangent: Pairs) -> tuple[Array, Array, Array]:
    """Compares the pairs again. A maximum is the side that won, so the same two sums give the gradient by `vector`."""
    target, source, vector = saved
    by_target = _product(lambda pull, other, _, own: jnp.where(own > other, pull, 0), cotangent, source, own=target)
    by_source = _product(lambda pull, other, _, own: jnp.where(own >= other, pull, 0), cotangent.mT, target, own=source)
    by_vector = (by_target * target + by_source * source).sum((0, 1))
    return by_target * vector[None, None], by_source * vector[None, None], by_vector


_larger_of_pairs.defvjp(lambda *inputs: (_larger_of_pairs(*inputs), inputs), _larger_of_pairs_backward)


def _product(
    term: Callable[..., Array],
    left: Float[Array, "batch row inner"],
    right: Float[Array, "batch inner column"],
    weights: Float[Array, " inner"] | None = None,
    own: Float[Array, "batch row column"] | None = None,
) -> Float[Array, "batch row column"]:
    """As a matrix product, but it adds up `term(left_rk, right_kc, weights_k, own_rc)` over k."""
    (batch, rows, inner), columns = left.shape, right.shape[2]
    if not on_cpu():
        # With the batch last, any size fills the device. Several terms fuse into each pass over the total.
        own = None if own is None else own.transpose(1, 2, 0)
        stacks = left.T[:, :, None], right.transpose(1, 2, 0)[:, None], weights
        start = jnp.zeros_like(left, shape=(rows, columns, batch))
        total, _ = jax.lax.scan(lambda total, parts: (total + term(*parts, own), None), start, stacks, unroll=8)
        return total.transpose(2, 0, 1)

    # With the batch first, one window's nodes stay in a CPU's first cache. Spare columns fill the last vector.
    right, own = jax.tree.map(lambda part: jnp.dstack([part, part[:, :, : -columns % 8]]), (right, own))
    own = stored(own)

    def add_terms(first: Any, count: int, total: Array) -> Array:
        def cut(array: Array, axis: int) -> Array:
            return stored(jax.lax.dynamic_slice_in_dim(array, first, count, axis))

        lefts, rights = jnp.split(cut(left, 2), count, 2), jnp.split(cut(right, 1), count, 1)
        factors = [None] * count if weights is None else cut(weights, 0)
        return stored(total + unrolled_sum([term(*parts, own) for parts in zip(lefts, rights, factors, strict=True)]))

    loops, rest = divmod(inner - 1, _TERMS_AT_ONCE)
    total = add_terms(0, rest + 1, jnp.zeros((), left.dtype))
    if loops:
        total = jax.lax.fori_loop(
            0, loops, lambda loop, total: add_terms(rest + 1 + loop * _TERMS_AT_ONCE, _TERMS_AT_ONCE, total), total
        )
    return total[:, :, :columns]
