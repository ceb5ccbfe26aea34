import numpy as np
import pandas as pd
import pytest

import jgdn
from jgdn.data import Series, add_noise, hold_out
from tests.support import assert_close, assert_same, plant, small_settings

MINING = {"drop_constant": True, "max_median_shift": 0.2}


def fit(data, **settings):
    return jgdn.fit(data, "gdn", **small_settings() | settings)


def test_constant_and_shifting_sensors_are_dropped_reported_and_stored(caplog, tmp_path):
    frame = plant(3000).assign(idle=4.0, creeping=np.arange(3000.0))
    fit(frame, **MINING).save(tmp_path / "m.jgdn")
    detector = jgdn.load(tmp_path / "m.jgdn")
    assert detector.dropped == {"idle": "constant", "creeping": "median shifts by 0.50 of its range"}
    assert "idle (constant), creeping (median shifts" in caplog.text

    result = detector.score(frame)
    assert np.isnan(result.sensor_scores[8:]).all(0).tolist() == [False] * 6 + [True] * 2
    assert_same(detector.score(frame.drop(columns=["idle", "creeping"])).score, result.score)
    assert_same(detector.score(frame.drop(columns=["time", "label"]).to_numpy()).score, result.score)


def test_a_reference_file_takes_the_place_of_the_validation_rows(tmp_path):
    later = plant(3000, seed=1).assign(extra=np.arange(3000.0) % 100 + 30)
    later.to_csv(tmp_path / "later.csv", index=False)
    detector = fit(plant(3000).assign(extra=np.arange(3000.0) % 100), shift_reference=tmp_path / "later.csv", **MINING)
    assert detector.dropped == {"extra": "median shifts by 0.30 of its range"}


def test_dropping_every_sensor_is_refused():
    with pytest.raises(jgdn.InputError, match="No numeric column is left"):
        fit(np.ones((100, 2)), **MINING)


def test_a_block_scores_as_its_median_would_from_its_last_row_until_the_next():
    detector, frame = fit(plant(3000), block_rows=10), plant(407, seed=1).iloc[:, 1:-1]
    medians = frame[:400].groupby(np.arange(400) // 10).median()
    result = detector.score(frame)
    assert_close(result.observed[9::10], medians.to_numpy())
    assert_same(
        result.score,
        np.concatenate([[np.nan] * 9, detector.score(medians.to_numpy().repeat(10, 0)).score[9::10].repeat(10)])[:407],
    )
    assert np.isnan(result.score).sum() == 89


def test_no_copy_of_a_validation_row_is_trained_on():
    rows = plant(500).iloc[:, 1:-1].to_numpy()
    for values, expected in (
        (np.tile(rows, (5, 1)), np.tile(np.arange(500) >= 400, 5)),
        (np.random.default_rng(0).integers(0, 2, (2500, 8)).astype(float), np.arange(2500) >= 2000),
    ):
        assert np.array_equal(hold_out(Series.of(values, np.arange(2500) == 0), [2500], 0.2), expected)


def test_noise_has_the_power_asked_for_in_each_column():
    values = pd.DataFrame({"wave": np.sin(np.arange(40_000)), "high": 100.0, "zero": 0.0}).to_numpy().copy()
    values[5, 0] = np.nan
    noise = add_noise(values, snr_db=10) - values
    assert np.allclose(np.nanmean(noise**2, 0), [0.05, 1000, 0], rtol=0.03)
    assert np.isnan(noise).sum() == 1
