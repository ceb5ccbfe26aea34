"""What training on padded batches and on several devices needs of every model."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jgdn.detector import PRESETS, Recipe
from jgdn.models import Batch, Step
from tests.support import assert_close, small_settings

CASES = [(name, {}) for name in PRESETS] + [("gdn-official", {"adversarial": True})]


@pytest.fixture(scope="module", params=CASES, ids=str)
def setup(request):
    preset, settings = request.param
    model = Recipe.from_preset(preset, small_settings(preset) | settings).build(())
    random = np.random.default_rng(0)
    windows, targets = random.random((8, model.config.window, 5), np.float32), random.random((8, 5), np.float32)
    batch = Batch(*map(jnp.asarray, (windows, targets, random.random((8, 5)) < 0.8, windows > 0.1)))
    step = Step.whole(jax.random.key(1), 8).replace(weight=jnp.arange(8.0).clip(max=1)[::-1])
    variables = jax.jit(model.initialise, static_argnums=1)(jax.random.key(0), 5)

    @functools.partial(jax.jit, static_argnames="devices")
    def evaluate(batch, devices=1):
        def loss(params):
            if devices == 1:
                return model.loss(variables | {"params": params}, batch, step)

            def on_device(batch, weight, position):
                return model.loss(variables | {"params": params}, batch, Step(step.key, weight, position, "device"))

            shares = jax.tree.map(
                lambda part: part.reshape(devices, -1, *part.shape[1:]), (batch, step.weight, step.position)
            )
            return jax.tree.map(lambda part: part[0], jax.vmap(on_device, axis_name="device")(*shares))

        return jax.value_and_grad(loss, has_aux=True)(variables["params"])

    return evaluate, batch


def test_padding_and_unobserved_targets_change_nothing(setup):
    evaluate, batch = setup
    targets = jnp.where(batch.observed, batch.targets, 9).at[-1].set(9)
    assert_close(evaluate(batch.replace(windows=batch.windows.at[-1].set(9), targets=targets)), evaluate(batch), 1e-6)


def test_a_batch_split_over_an_axis_gives_the_same_loss_statistics_and_gradients(setup):
    evaluate, batch = setup
    assert_close(evaluate(batch, devices=4), evaluate(batch), 1e-5)
