import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jgdn import ops


def dropped(position, seed=0, rate=0.2):
    return np.asarray(ops.dropout(jax.random.key(seed), jnp.ones((50, len(position), 64)), rate, position))


@pytest.mark.parametrize("rate", [0.05, 0.2, 0.7])
def test_drops_the_share_asked_for_and_keeps_the_mean(rate):
    out = dropped(jnp.arange(128), rate=rate)
    assert np.abs((out == 0).mean((0, 1)) - rate).max() < 0.025
    assert out.mean() == pytest.approx(1, abs=0.01)


def test_channels_are_uncorrelated_and_the_count_kept_is_binomial():
    kept = dropped(jnp.arange(128)).reshape(-1, 64) > 0
    assert np.abs(np.corrcoef(kept.T) - np.eye(64)).max() < 0.06
    assert kept.sum(1).var() == pytest.approx(64 * 0.2 * 0.8, rel=0.1)


def test_a_draw_depends_on_key_and_position_only():
    whole = dropped(jnp.arange(8))
    assert np.array_equal(dropped(jnp.arange(4, 8)), whole[:, 4:])
    assert not np.array_equal(dropped(jnp.arange(8), seed=1), whole)
