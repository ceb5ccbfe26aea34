"""What makes XLA compile a few vectorised loops on a CPU, where it would store large arrays or run scalar code."""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.experimental.layout import Layout, with_layout_constraint
from jaxtyping import Array, Float

# The most lags of a window that are spelled out one by one. More take long to compile.
FEW_LAGS = 16


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def stored(arrays: Any) -> Any:
    """The same arrays, each held in memory with its last axis contiguous.

    XLA would fuse a transpose, a gather or a scan's slice into the loop that reads it, and not vectorise that loop.
    """
    return jax.tree.map(lambda array: with_layout_constraint(array, Layout(tuple(range(array.ndim)))), arrays)


def larger(left: Array | float, right: Array) -> Array:
    """One instruction, where `maximum` takes three. A NaN on the right is kept, and one on the left is not."""
    return jnp.where(left > right, left, right)


def unrolled_sum(terms: Sequence[Array]) -> Array:
    """XLA fuses additions with their inputs, but not reductions. Two chains run side by side."""
    return functools.reduce(jnp.add, [functools.reduce(jnp.add, chain) for chain in (terms[::2], terms[1::2]) if chain])


@jax.custom_jvp
def fused_sum(terms: Float[Array, "*shape last"]) -> Float[Array, "*shape"]:
    """The sum over the last axis, in one loop with what computes the terms.

    XLA stores the terms of a plain sum, but not those of a reduction with two results. So this has an idle second one.

    >>> fused_sum(jnp.ones((2, 3))).tolist()
    [3.0, 3.0]
    """
    total, idle = jax.lax.reduce(
        (terms, jnp.zeros_like(terms, bool)),
        (jnp.zeros((), terms.dtype), False),
        lambda left, right: (left[0] + right[0], left[1] | right[1]),
        (terms.ndim - 1,),
    )
    return total + idle


fused_sum.defjvp(lambda primals, tangents: (fused_sum(*primals), tangents[0].sum(-1)))
