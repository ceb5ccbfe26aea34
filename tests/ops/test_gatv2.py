import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jgdn import ops
from tests.support import assert_close, reference, squares_and_gradients


def plain_logits(target, source, vector, slope):
    return jax.nn.leaky_relu(target[:, :, None] + source[:, None], slope) @ vector


@pytest.mark.parametrize(("nodes", "channels", "slope"), [(1, 1, 0.2), (11, 19, 0.2), (5, 16, 0.0), (3, 4, 1.0)])
@given(seed=st.integers(0, 1000))
def test_logits_and_gradients_equal_autodiff_of_the_pair_tensor(nodes, channels, slope, seed):
    random = np.random.default_rng(seed)
    shapes = (2, nodes, channels), (2, nodes, channels), (channels,), (2, nodes, nodes)
    *inputs, pull = (jnp.asarray(random.normal(size=shape), jnp.float32) for shape in shapes)
    assert_close(*(pulled(logits, slope, inputs, pull) for logits in (ops.gatv2_logits, plain_logits)))


@pytest.mark.usefixtures("either_path")
def test_more_terms_than_one_loop_takes(monkeypatch):
    monkeypatch.setattr("jgdn.ops.gatv2._TERMS_AT_ONCE", 3)
    random = np.random.default_rng(0)
    *inputs, pull = (random.normal(size=shape).astype(np.float32) for shape in [(2, 7, 9), (2, 7, 9), 9, (2, 7, 7)])
    assert_close(*(pulled(logits, 0.2, inputs, pull) for logits in (ops.gatv2_logits, plain_logits)))


@jax.jit(static_argnums=(0, 1))
def pulled(logits, slope, inputs, pull):
    out, backward = jax.vjp(lambda *inputs: logits(*inputs, slope), *inputs)
    return out, backward(pull)


def test_projected_averaging_uses_the_source_projection():
    random = np.random.default_rng(0)
    *weights, nodes = (
        jnp.asarray(random.normal(size=shape), jnp.float32) for shape in [(3, 4), (3, 4), 4, 4, (2, 5, 3)]
    )
    target, source, bias, vector = weights
    alpha = jax.nn.softmax(plain_logits(nodes @ target + bias[None, None], nodes @ source, vector, 0.2))
    assert_close(ops.dense_gatv2(ops.DenseGATv2Weights(*weights), nodes), (alpha @ nodes @ source, alpha))


@pytest.mark.reference
@pytest.mark.parametrize("layer", ["feature", "temporal"])
def test_matches_the_recorded_layers(layer):
    recorded = reference("gatv2_blocks")

    def weights(kind):
        target, source = np.split(recorded[f"{layer}_{kind}_weight"].T, 2)
        rest = (recorded[f"{layer}_{kind}_{name}"] for name in ("bias", "att", "bias_table"))
        return ops.DenseGATv2Weights(target, source, *rest)

    def block(weights, x):
        turn = (0, 2, 1) if layer == "feature" else (0, 1, 2)
        out, alpha = ops.dense_gatv2(weights, x.transpose(turn), float(recorded["negative_slope"]), "raw")
        return jax.nn.sigmoid(out).transpose(turn), alpha

    outputs, gradients = squares_and_gradients(block, weights("param"), recorded["x"])
    assert_close(outputs, (recorded[f"{layer}_output"], recorded[f"{layer}_attention"]))
    assert_close(gradients, (weights("grad"), recorded[f"{layer}_grad_x"]))
