import importlib.util

import jax
import numpy as np
import pandas as pd
import pytest
from scipy.spatial import distance

from jgdn import InputError, scoring
from jgdn.data import Series
from jgdn.evaluation.baselines import BASELINES, fit_baseline
from jgdn.evaluation.methods import Method
from jgdn.evaluation.preparing import block_medians, filled_and_scaled
from jgdn.evaluation.problem import Problem
from jgdn.evaluation.rivals import RIVALS


def rows(count, seed):
    """Five sensors that follow two hidden ones, each on its own scale."""
    generator = np.random.default_rng(seed)
    mixed = generator.normal(size=(count, 2)) @ [[1, 1, 0, 1, -1], [0, 1, 1, -1, -2]]
    return (mixed + generator.normal(0, 0.05, (count, 5))) * [1, 10, 100, 0.1, 1]


def series(values):
    return Series.of(values, np.arange(len(values)) == 0)


def fit(name, train, settings=None, **reading):
    return fit_baseline(name, Problem.of_files("test", [train], [], reading), 0, settings)


@pytest.mark.parametrize("name", [name for name in BASELINES if name != "random"])
def test_a_baseline_copes_with_holes_and_never_uses_later_rows(name):
    for package in ("pyod", *RIVALS[name].needs) if name in RIVALS else ():
        pytest.importorskip(package)
    train, test = rows(100, 0), rows(60, 1)
    train[::7, 1], train[:, 4], test[:3, 0], test[20], test[25:28, 2] = np.nan, 3, np.nan, np.nan, np.inf
    judge, changed = fit(name, train), test.copy()
    changed[30:] = 1e300
    verdict, other = judge(series(test)), judge(series(changed[:45]))
    np.testing.assert_allclose(verdict.score[:30], other.score[:30], rtol=1e-5)
    assert np.flatnonzero(~np.isfinite(verdict.score[3:])).tolist() == [20 - 3]
    assert np.isfinite(other.score[30:]).all()


def by_pca(train, test):
    _, spreads, axes = np.linalg.svd(train - train.mean(0))
    kept = np.searchsorted(np.cumsum(spreads**2) / np.sum(spreads**2), 0.95) + 1
    return (((test - train.mean(0)) @ axes[kept:].T) ** 2).sum(1)


def by_mahalanobis(train, test):
    precision = np.linalg.inv(np.cov(train.T, bias=True) + 1e-3 * np.eye(5))
    return distance.cdist(test, train.mean(0, keepdims=True), "mahalanobis", VI=precision)[:, 0]


def by_neighbours(train, test):
    return np.sort(distance.cdist(test, train))[:, :5].mean(1)


def by_last_value(train, test):
    low, median, high = np.percentile(np.abs(np.diff(train, axis=0)), [25, 50, 75], axis=0)
    return np.append(np.nan, ((np.abs(np.diff(test, axis=0)) - median) / (high - low + 0.01)).max(1))


@pytest.mark.parametrize(
    ("name", "formula"),
    {
        "pca": by_pca,
        "mahalanobis": by_mahalanobis,
        "nearest-neighbour": by_neighbours,
        "last-value": by_last_value,
    }.items(),
)
def test_scores_and_threshold_follow_the_protocol(name, formula):
    normal, test = rows(200, 0), rows(50, 1)
    test[30:, 3] += 5
    low, span = normal[:160].min(0), np.ptp(normal[:160], axis=0)

    def smoothed(values):
        return pd.Series(formula((normal[:160] - low) / span, (values - low) / span)).rolling(4, 3).mean()[3:]

    verdict = fit(name, normal)(series(test))
    np.testing.assert_allclose(verdict.score[3:], smoothed(test), rtol=1e-4, atol=1e-6)
    assert verdict.threshold == pytest.approx(smoothed(normal[160:]).max(), rel=1e-4)
    assert (verdict.alarm[30], verdict.sensor_scores[30].argmax()) == (True, 3)


def test_random_scores_repeat_for_one_series_and_differ_between_series():
    first, again, other = (fit("random", rows(50, seed))(series(rows(9, 2))).score for seed in (0, 0, 1))
    assert (first == again).all()
    assert (first != other).all()


def test_nothing_is_carried_over_a_gap():
    test = rows(40, 1)
    test[20:23, 0] = np.nan
    judge = fit("last-value", rows(100, 0))
    whole = judge(Series.of(test, np.isin(np.arange(40), [0, 20])))
    np.testing.assert_array_equal(whole.score[20:], judge(series(test[20:])).score)


def test_unscored_and_mined_sensors_raise_no_alarm():
    train, test = rows(200, 0), rows(40, 1)
    train[:, 4] = test[:, 4] = 0
    moved = test + np.array([0, 0, 0, 0, 9])
    assert fit("mahalanobis", train)(series(moved)).alarm[3:].all()
    for judge in fit("mahalanobis", train, unscored="4"), fit("mahalanobis", train, {"drop_constant": True}):
        np.testing.assert_array_equal(judge(series(moved)).score, judge(series(test)).score)


def test_block_medians_are_those_that_presets_take():
    values = rows(30, 0).astype(np.float32)
    values[::3, 0], values[4:8, 1] = np.nan, np.nan
    given = Series.of(values, np.isin(np.arange(30), [0, 10, 12]))
    chunk = scoring.Chunk(given.values, given.observed, given.starts, np.int32(30))
    _, expected = jax.jit(scoring.block_medians)(scoring.start_blocks(4, 5), chunk)
    blocks, latest = block_medians(given, 4)
    np.testing.assert_allclose(blocks.values, expected.chunk.values[: int(expected.chunk.count)], rtol=1e-5)
    np.testing.assert_array_equal(latest, np.maximum(np.asarray(expected.latest) - 1, -1))


def test_holes_are_filled_and_rows_scaled_as_for_presets():
    values = rows(30, 0).astype(np.float32)
    values[::3, 0], values[9:14, 1], values[20, 2] = np.nan, np.nan, 1e30
    given = Series.of(values, np.isin(np.arange(30), [0, 10, 12]))
    scaling = scoring.Scaling(*np.random.default_rng(0).uniform(1, 2, (3, 5)).astype(np.float32))
    chunk = scoring.Chunk(given.values, given.observed, given.starts, np.int32(30))
    _, expected = jax.jit(scoring.prepare)(scaling, scoring.start_preprocessing(scaling), chunk)
    np.testing.assert_allclose(filled_and_scaled(given, scaling).values, expected.values, rtol=1e-5)


def test_too_few_rows_are_refused():
    with pytest.raises(InputError, match="Too few rows: 12"):
        fit("pca", rows(12, 0))


def test_a_missing_package_is_named_with_the_remedy(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: name != "torch")
    Method("hbos", "hbos").check()
    with pytest.raises(InputError, match="autoencoder needs torch. Run pip install torch, or add --skip autoencoder"):
        Method("autoencoder", "autoencoder").check()
