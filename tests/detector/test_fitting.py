import jax
import numpy as np
import pandas as pd
import pytest

import jgdn
from tests.support import assert_close, assert_same, plant, small_detector, small_settings

SENSORS = list(plant(10).columns[1:-1])


def fit(data, **settings):
    return jgdn.fit(data, "gdn", **small_settings() | settings)


def test_calibration_comes_from_the_last_fifth_of_the_rows():
    detector = small_detector()
    result = detector.score(plant())
    errors = np.abs(result.observed - result.expected)[800:] / np.ptp(result.observed, axis=0)
    low, median, high = np.percentile(errors, [25, 50, 75], axis=0)
    assert_close(result.sensor_scores[800:], (errors - median) / (high - low + 0.01), 1e-3)
    assert_close(result.score[803:], pd.Series(result.sensor_scores[800:].max(1)).rolling(4).mean().to_numpy()[3:])
    assert detector.threshold == pytest.approx(result.score[800:].max())


def test_the_module_and_variables_give_the_expected_values():
    detector, values = small_detector(), plant()[SENSORS].to_numpy()
    scaled = (values - values.min(0)) / np.ptp(values, axis=0)
    forecast = np.asarray(detector.module.apply(detector.variables, scaled[None, 15:20]))[0]
    assert_close(detector.score(values).expected[20], forecast * np.ptp(values, axis=0) + values.min(0))


def test_paths_frames_and_arrays_give_the_same_scores(tmp_path):
    frame = plant()
    frame.to_parquet(tmp_path / "plant.parquet")
    expected = small_detector().score(frame).score
    for data in (tmp_path / "plant.parquet", frame.set_index("time"), frame[SENSORS].to_numpy()):
        assert_same(fit(data).score(frame).score, expected)
        assert_same(small_detector().score(data).score, expected)


def test_no_window_spans_two_runs_and_stride_thins_them():
    runs = [plant(500), plant(500, seed=1)]
    for stride, windows in (1, 2 * (400 - 5)), (10, 79):
        epoch = fit(runs, stride=stride, epochs=1).history[0]
        assert epoch.seconds * epoch.windows_per_second == pytest.approx(windows)


def test_a_level_that_dwarfs_the_range_loses_no_precision():
    frame = plant().astype({"T1_LEVEL": float})
    result, plain = fit(high := frame.assign(T1_LEVEL=frame.T1_LEVEL + 1e10)).score(high), small_detector().score(frame)
    assert_close(result.score, plain.score, 1e-2)
    assert_close(result.expected[:, 0] - 1e10, plain.expected[:, 0], 1e-3)


def test_holes_and_an_empty_column_give_a_sound_model_whose_columns_stay_in_place(caplog):
    values = plant()[SENSORS].to_numpy().copy()
    values[np.random.default_rng(0).random(values.shape) < 0.05] = np.nan
    values = np.insert(values, 2, np.nan, axis=1)
    result = fit(values).score(values)
    assert "never watched: 2 (no readings)" in caplog.text
    assert np.isfinite(result.score[8:]).all()
    assert np.array_equal(np.isnan(result.sensor_scores[8:]), np.isnan(values[8:]))


def test_late_rows_get_no_score_and_newest_first_is_read_in_time_order():
    frame = plant(100, seed=1)
    expected = small_detector().score(frame).score
    assert_same(small_detector().score(frame[::-1]).score, expected[::-1])
    repeated = pd.concat([frame[:50], frame[20:22], frame[50:]])
    assert_same(small_detector().score(repeated).score, np.insert(expected, 50, [np.nan] * 2))


@pytest.mark.parametrize("sensors", [1, 3])
def test_top_k_larger_than_the_plant_uses_every_other_sensor(sensors, caplog):
    detector = fit(plant()[SENSORS[:sensors]], top_k=15, epochs=1)
    assert "each uses every other sensor" in caplog.text
    assert [sorted(row) for row in detector.variables["graph"]["sources"].tolist()] == [list(range(sensors))] * sensors


def test_too_few_rows_are_refused_with_a_number_that_is_enough():
    with pytest.raises(jgdn.InputError, match="Too few rows: 30 .* at least 41 rows"):
        fit(plant(30))
    assert np.isfinite(fit(plant(41), epochs=1).threshold)


def test_labelled_rows_reach_neither_the_weights_nor_the_calibration():
    def fitted(reading):
        frame = plant()
        frame.loc[[*range(300, 320), *range(900, 920)], ["T1_LEVEL", "label"]] = reading, 1
        return jgdn.fit(frame, "gdn", **small_settings())

    assert_same(*(jax.tree.leaves(fitted(reading).scorer) for reading in (1e4, -5.0)))


def test_an_unscored_sensor_informs_the_forecast_and_is_never_judged():
    detector = jgdn.fit(plant(), "gdn", **small_settings(), unscored="T1_VALVE")
    calm, moved = plant(200, seed=1), plant(200, seed=1)
    moved.loc[199, "T1_VALVE"] += 1e3
    assert_same(detector.score(moved).score, detector.score(calm).score)
    moved.loc[198, "T1_VALVE"] += 1e3
    result = detector.score(moved)
    assert np.isnan(result.sensor_scores[:, detector.sensors.index("T1_VALVE")]).all()
    assert result.score[199] != detector.score(calm).score[199]
    with pytest.raises(jgdn.InputError, match="Every sensor that has readings is unscored"):
        jgdn.fit(plant(), unscored=detector.sensors)


def test_every_kind_of_file_gives_the_scores_of_the_clean_one(tmp_path):
    detector = small_detector()
    clean = plant(120, seed=1, faults=["offset"]).drop(columns="label").astype(dict.fromkeys(detector.sensors, float))
    clean.to_excel(tmp_path / "a.xlsx", startrow=2, engine="xlsxwriter")
    clean.iloc[:, ::-1].to_csv(tmp_path / "b.tsv.gz", sep="\t", decimal=",", encoding="utf-16")
    clean.melt("time").to_parquet(tmp_path / "c.parquet")
    np.save(tmp_path / "d.npy", clean.iloc[:, 1:].to_numpy())
    for name in "a.xlsx", "b.tsv.gz", "c.parquet", "d.npy":
        assert_same(detector.score(tmp_path / name).score, detector.score(clean).score)
