"""The parts of the evidence rule, each against a plain loop."""

import functools

import jax
import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from jgdn import ops
from jgdn.scoring import Prepared, ScoringConfig, evidence, group_sensors
from jgdn.scoring.evidence.averages import averages
from jgdn.scoring.evidence.drift import SAMPLES, follow_drift, start_drift
from jgdn.scoring.evidence.instruments import start_instruments, watch_instruments
from tests.support import assert_close

SEEDS = st.integers(0, 1000)
mean_of_16 = jax.jit(lambda values, age: averages(values, age, 16)[16])
drift = jax.jit(functools.partial(follow_drift, every=3))
watch = jax.jit(watch_instruments)


@given(seed=SEEDS, start=st.integers(0, 40))
def test_a_long_average_is_a_rolling_mean_held_to_the_short_one(seed, start):
    values = np.random.default_rng(seed).normal(0.5, 1, (55, 2)).astype(np.float32)
    segment = np.arange(55) >= start
    age = np.arange(55) - start * segment
    long, short = (
        pd.DataFrame(values).groupby(segment).rolling(rows, min_periods=1).sum().to_numpy()[15:] / rows
        for rows in (16, 4)
    )
    assert_close(mean_of_16(values, age[15:]), long.clip(np.minimum(short, 0), np.maximum(short, 0)))


@given(seed=SEEDS, counts=st.lists(st.integers(0, 8), min_size=20, max_size=20))
def test_the_new_normal_is_the_median_of_earlier_samples(seed, counts):
    chance, memory = np.random.default_rng(seed), np.array([[SAMPLES, 3, 0]])
    values, known = chance.normal(2, 2, (168, 3)).astype(np.float32), chance.random((168, 3)) < 0.7
    samples = np.concatenate([np.zeros((SAMPLES, 3)), pd.DataFrame(values).where(known).ffill().fillna(0)[2::3]])
    state, first = start_drift(1, 3), 0
    for count in counts:
        state, normals, place = drift(state, [values[first : first + 8]], known[first : first + 8], count, memory)
        found = np.array(normals)[:, np.asarray(place), 0]
        for row, (sensor, used) in ((row, pair) for row in range(count) for pair in enumerate(memory[0])):
            end = SAMPLES + (first + row) // 3
            recent, expected = samples[end - used : end, sensor], (0, 1)
            if 2 * (abs(recent) > 1).sum() > used:
                expected = np.median(recent), max(2.5 * np.median(abs(recent - np.median(recent))), 1)
            np.testing.assert_allclose(found[:, row, sensor], expected, atol=1e-5)
        first += count


def test_standing_and_rounding_are_told_apart_across_chunks():
    steps = [[0, 0, 0], [0.01, 0.25, 0], [0, 0, 0], [0, 0, 1], [0, 0.5, 0], [0.5, 0, 0]]
    state, found = start_instruments(3), []
    for values, age in zip(np.float32(steps).cumsum(0).reshape(3, 2, 3), np.arange(6).reshape(3, 2), strict=True):
        rows = Prepared(*map(jax.numpy.asarray, (values, values >= 0, age, 2)))
        state, *outputs = watch(state, rows, np.float32([0.1, 0.1, np.inf]))
        found.append(outputs)
    standing, rounding = (np.concatenate(part).T.tolist() for part in zip(*found, strict=True))
    assert standing == [[0, 0, 1, 2, 3, 0], [0] * 6, [0, 1, 2, 0, 1, 2]]
    assert rounding == [[0] * 6, [0] + [0.25] * 5, [0] * 6]


def test_in_a_large_plant_related_sensors_share_a_group_and_predict_each_other():
    chance = np.random.default_rng(0)
    unit = chance.permutation(258) % 3
    readings = (chance.normal(size=(600, 3))[:, unit] + 0.1 * chance.normal(size=(600, 258))).astype(np.float32)
    groups = group_sensors(readings)
    assert sorted(groups[groups < 258]) == list(range(258))
    assert [len(set(unit[group[group < 258]])) for group in groups] == [1, 1, 1]

    blank, inputs = evidence.blank_evidence(np.ones(258, bool)), np.concatenate([readings, 0 * readings], axis=1)
    fitted = evidence.fit_relations(blank, inputs, np.arange(600) // 120, groups, ScoringConfig())
    assert jax.tree.map(np.shape, fitted) == jax.tree.map(np.shape, blank)
    for relations, rows in (fitted.peers, readings), (fitted.forecasts, inputs):
        _, residuals = jax.jit(ops.complete)(relations, rows, np.zeros(rows.shape, bool))
        assert_close(np.std(residuals, axis=0)[:258], np.full(258, 0.1), 0.03)


@given(sensors=st.integers(120, 420), seed=SEEDS)
def test_every_sensor_is_in_one_group(sensors, seed):
    groups = group_sensors(np.random.default_rng(seed).normal(size=(12, sensors)))
    assert sorted(groups[groups < sensors]) == list(range(sensors))


def test_a_plant_whose_levels_moved_accepts_a_change_sooner_but_never_within_ten_minutes():
    steady, fold = np.random.default_rng(0).normal(size=(1000, 2)), np.arange(1000) // 200
    restless = steady + np.outer(fold, [0, 3])
    assert evidence.acceptance_rows(steady, fold, None) > 1000
    assert evidence.acceptance_rows(restless, fold, 60.0) == 200
    assert evidence.acceptance_rows(restless, fold, 0.1) == 6000
