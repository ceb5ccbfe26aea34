import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jgdn import ops
from tests.support import FORMS, assert_close


def plain(target, source, values, neighbours):
    logits = jax.nn.leaky_relu(target[:, None] + source[None], 0.2)
    weights = jax.nn.softmax(logits, axis=1, where=neighbours.to_mask()[..., None])
    return jnp.einsum("ijb,jfb->ifb", weights, values)


def problem(seed, share=0.6, features=3):
    random = np.random.default_rng(seed)
    embeddings, *inputs = (
        jnp.asarray(random.normal(size=shape), jnp.float32) for shape in [(7, 4), (7, 5), (7, 5), (7, features, 5)]
    )
    return inputs, jax.jit(ops.top_k_neighbours, static_argnums=1)(embeddings, 3, random.random((7, 7)) < share)


@functools.partial(jax.jit, static_argnums=0)
def with_gradients(form, inputs, neighbours):
    attend = functools.partial(ops.graph_attention, implementation=form) if form else plain
    out, pull = jax.vjp(lambda *inputs: attend(*inputs, neighbours), *inputs)
    return out, pull(jnp.cos(out))


@pytest.mark.parametrize("form", [*FORMS, "auto"])
@given(seed=st.integers(0, 1000), share=st.floats(0, 1), features=st.sampled_from([3, 20]))
def test_values_and_gradients_equal_autodiff_of_the_formula(form, seed, share, features):
    inputs, neighbours = problem(seed, share, features)
    assert_close(with_gradients(form, inputs, neighbours), with_gradients(None, inputs, neighbours), 1e-5)


@pytest.mark.parametrize("form", FORMS)
def test_huge_logits_neither_overflow_nor_vanish(form):
    (target, source, values), neighbours = problem(0)
    inputs = [1e4 * target, 1e4 * source, values]
    out, gradients = with_gradients(form, inputs, neighbours)
    assert_close(out, plain(*inputs, neighbours))
    assert all(np.isfinite(gradient).all() for gradient in gradients)


@pytest.mark.parametrize("form", FORMS)
def test_works_under_vmap(form):
    problems = [problem(seed) for seed in range(2)]
    stacked = jax.tree.map(lambda *parts: jnp.stack(parts), *problems)
    mapped = jax.vmap(functools.partial(with_gradients, form))(*stacked)
    assert_close(jax.tree.map(lambda part: part[1], mapped), with_gradients(None, *problems[1]))
