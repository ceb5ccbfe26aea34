import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jgdn import ops
from tests.support import assert_close

COLUMNS = 7
complete = jax.jit(ops.complete)


def gaussian(seed, groups):
    """Relations, and the mean and covariance that they stand for."""
    chance, groups = np.random.default_rng(seed), np.array(groups)
    mixing, mean = chance.normal(size=(COLUMNS + 1, COLUMNS + 1)), chance.normal(size=COLUMNS + 1)
    together = (groups[:, :, None] == np.arange(COLUMNS + 1)).any(1)
    together[:, COLUMNS] = False
    covariance = mixing @ mixing.T * (together.T @ together) + 0.3 * np.eye(COLUMNS + 1)
    precision = np.linalg.inv(covariance[groups[:, :, None], groups[:, None]])
    scale = np.sqrt(np.diagonal(precision, axis1=1, axis2=2))
    parts = mean[groups], scale, precision / scale[:, :, None] / scale[:, None]
    return ops.Relations(groups, *(part.astype(np.float32) for part in parts)), mean, covariance


def conditional_mean(mean, covariance, row, target, known):
    return mean[target] + covariance[target, known] @ np.linalg.solve(
        covariance[np.ix_(known, known)], row[known] - mean[known]
    )


@pytest.mark.parametrize("groups", [[range(COLUMNS)], [[5, 0, 3, 2], [1, 6, 4, COLUMNS]]], ids=["one", "padded"])
@given(seed=st.integers(0, 1000), share=st.sampled_from([0, 0.2, 0.6, 1]))
def test_matches_the_textbook_conditional_mean(groups, seed, share):
    relations, mean, covariance = gaussian(seed, groups)
    chance = np.random.default_rng(seed)
    rows, lost = 3 * chance.standard_normal((4, COLUMNS), np.float32), chance.random((4, COLUMNS)) < share
    filled, residuals = map(np.asarray, complete(relations, rows, lost))
    for row, gone, values, residual in zip(rows, lost, filled, residuals, strict=True):
        known = np.flatnonzero(~gone)
        assert_close(values, np.array([conditional_mean(mean, covariance, row, i, known) for i in range(COLUMNS)]), 0.1)
        assert np.array_equal(values[known], row[known])
        others = [np.delete(np.arange(COLUMNS), i) for i in range(COLUMNS)]
        implied = [conditional_mean(mean, covariance, values, i, rest) for i, rest in enumerate(others)]
        assert_close(residual, values - implied, 1e-3)
