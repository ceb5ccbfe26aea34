import jax
import jax.numpy as jnp
import numpy as np

from jgdn import ops
from jgdn.ops import gated_head
from jgdn.ops.dropout import dropout_words
from tests.support import assert_close, squares_and_gradients

KEY, POSITION, RATE = jax.random.key(0), jnp.arange(7), 0.3
SHARES = jnp.array([1, 1, 1, 0.5, 1, 1, 0])
RANDOM = np.random.default_rng(0)
INPUTS = [RANDOM.normal(size=shape).astype(np.float32) for shape in [(4, 3, 7), (3, 6), 6, (4, 6), 6, 6]]


def plain(averaged, weight, bias, gate, offset, output, rate=RATE):
    features = jax.nn.relu(jnp.einsum("nwb,wc->nbc", averaged, weight) + bias[None, None])
    gated = ops.dropout(KEY, jax.nn.relu(features * gate[:, None] + offset[None, None]), rate, POSITION)
    return gated @ output, *(jnp.einsum("nbc,b->nc", features**power, SHARES) for power in (1, 2))


def in_parts(averaged, weight, bias, gate, offset, output):
    features, words = gated_head.rectify(averaged, weight, bias), dropout_words(KEY, *gate.shape, POSITION)
    forecast = gated_head.read_out(features, gate, offset, output / (1 - RATE), words, RATE)
    return forecast, *gated_head.power_sums(features, SHARES)


def test_values_and_gradients_equal_autodiff_of_the_formula_with_the_same_dropout():
    results = (
        squares_and_gradients(lambda *inputs, head=head: (jnp.hstack(head(*inputs)) / 10,), *INPUTS)
        for head in (in_parts, plain)
    )
    assert_close(*results)


def test_the_forecast_follows_the_formula_and_keeps_a_nan():
    inputs = jnp.asarray(INPUTS[0]).at[1, 2, 3].set(jnp.nan), *map(jnp.asarray, INPUTS[1:])
    forecast = jax.jit(gated_head.forecast)(*inputs)
    assert np.argwhere(np.isnan(forecast)).tolist() == [[1, 3]]
    assert_close(forecast, jax.jit(plain, static_argnames="rate")(*inputs, rate=0.0)[0])
