import jax
import pytest

from jgdn import ops
from tests.support import assert_close, reference, squares_and_gradients


@pytest.mark.reference
def test_matches_the_recorded_layer():
    recorded = reference("gatv2_blocks")

    def weights(kind):
        return recorded[f"conv_{kind}_weight"].T, recorded[f"conv_{kind}_bias"]

    def block(weights, x):
        return (jax.nn.relu(ops.temporal_convolution(x, *weights)),)

    outputs, gradients = squares_and_gradients(block, weights("param"), recorded["x"])
    assert_close(outputs, (recorded["conv_output"],))
    assert_close(gradients, (weights("grad"), recorded["conv_grad_x"]))
