import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

from jgdn import ops

KEYS = jax.random.split(jax.random.key(0), 4000)


def test_samples_and_divergence_fit_the_stated_gaussian():
    mean, log_variance = jnp.full((4000, 1), 2.0), jnp.full((4000, 1), np.log(9.0))
    assert stats.kstest(np.ravel(ops.sample_gaussian(KEYS, mean, log_variance)), stats.norm(2, 3).cdf).pvalue > 0.01
    integral = stats.norm(2, 3).expect(lambda x: stats.norm.logpdf(x, 2, 3) - stats.norm.logpdf(x))
    assert ops.gaussian_kl(mean, log_variance)[0] == pytest.approx(integral, rel=1e-5)


def test_windows_move_by_the_sign_step_plus_noise():
    inputs = jnp.tile(jnp.array([1.0, -1.0]), (4000, 1))
    moved = ops.perturb(lambda x: (x**2).sum(), inputs, KEYS, epsilon=0.5, noise=0.1)
    assert np.allclose(moved.mean(0), [1.5, -1.5], atol=0.01)
    assert np.allclose(moved.std(0), 0.1, atol=0.01)


@pytest.mark.parametrize("probability", [0.01, 0.2, 0.37, 1.0])
def test_every_position_is_chosen_as_often_and_no_batch_gets_many(probability):
    chosen = jax.vmap(lambda key: ops.choose_windows(key, jnp.arange(64, 128), probability))(KEYS)
    assert np.allclose(chosen.mean(0), probability, atol=0.03)
    assert chosen.sum(1).max() <= 64 * probability + 1


def test_gradients_treat_the_move_as_a_constant():
    def loss(x):
        return (x**3).sum()

    gradient = jax.grad(lambda x: loss(ops.perturb(loss, x, KEYS[:2], 0.5, 0.0)))(jnp.array([1.0, 2.0]))
    assert np.allclose(gradient, [3 * 1.5**2, 3 * 2.5**2])
