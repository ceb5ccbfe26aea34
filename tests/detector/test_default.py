"""The default preset, on a simulated plant that also has a pump that never runs and a sensor with a narrow range."""

import dataclasses

import jax
import numpy as np
import pytest

import jgdn
from jgdn.data import FAULT_KINDS, simulate
from jgdn.runs import runs_of
from tests.support import assert_close, assert_same

pytestmark = pytest.mark.usefixtures("optimised")

SENSORS = 16
SECOND_FAULT = slice(4500, 4560)


def run(rows, seed, faults=()):
    frame = simulate(rows, SENSORS, faults, seed).to_frame().drop(columns="label")
    return frame.astype(dict.fromkeys(frame.columns[1:], float)).assign(SPARE=0.0, NARROW=3 + frame.T1_SPEED / 1e5)


TRAIN, CALM = run(20_000, 0), run(5000, 3)


@pytest.fixture(scope="module")
def detector():
    return jgdn.fit(TRAIN, epochs=3)


def changed(sensor, change, rows=slice(1000, None), frame=CALM):
    frame = frame.copy()
    frame.loc[rows, sensor] = change(frame.loc[rows, sensor].to_numpy())
    return frame


def suspect_at(result, rows):
    overlapping = [found for found in result.incidents if found.start_row <= rows.stop and found.end_row >= rows.start]
    return max(overlapping, key=lambda incident: incident.peak_score).suspects[0]


def test_the_score_is_the_sum_of_the_sensors_shares(detector):
    result = detector.score(changed("T1_SPEED", lambda x: x * np.nan, slice(100, 200), run(600, 1, ["offset"])))
    assert np.nanmin(result.sensor_scores) >= 0
    assert_close(np.nansum(result.sensor_scores[8:], axis=1), result.score[8:])


def test_finds_each_kind_of_fault_and_its_cause(detector):
    result = detector.score(run(3000, 1, FAULT_KINDS))
    for fault in simulate(3000, SENSORS, FAULT_KINDS, 1).faults:
        assert result.alarm[fault.rows].mean() > 0.5
        assert suspect_at(result, fault.rows).sensor == fault.sensor


def test_expected_does_not_follow_a_lasting_fault(detector):
    result = detector.score(changed("T1_OUTFLOW", lambda x: x + 8))
    column = result.sensors.index("T1_OUTFLOW")
    assert np.abs(result.expected[8:1800, column] - CALM.T1_OUTFLOW[8:1800]).max() < 2


def test_fresh_normal_data_alarms_within_twice_the_rate_asked_for(detector, caplog):
    fresh = run(40_000, 2)
    for share in 0.04, 0.02:
        assert share / 2 < detector.with_alarms(false_alarm_share=share).score(fresh).alarm.mean() < share * 2
    for per_day in 20, 5:
        alarm = detector.with_alarms(false_alarms_per_day=per_day).score(fresh).alarm
        assert per_day / 2 < len(runs_of(alarm)) / (len(fresh) / 8640) < per_day * 2
    assert not caplog.text
    detector.with_alarms(false_alarm_share=0.005)
    assert "too rare to measure" in caplog.text


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x + 2 * x.std(),
        lambda x: x * 1000,
        lambda x: x + np.arange(len(x)),
        lambda x: np.full(len(x), x[0]),
        lambda x: x + np.random.default_rng(0).normal(0, 3 * x.std(), len(x)),
    ],
    ids=["step", "thousandfold", "ramp", "stuck", "noisy"],
)
def test_a_lasting_change_alarms_then_becomes_the_new_normal_and_hides_no_other_fault(detector, change):
    frame = changed("T2_PRESSURE", lambda x: x + 1, SECOND_FAULT, changed("T1_OUTFLOW", change))
    result = detector.score(frame)
    assert result.alarm[1020:1600].mean() > 0.95
    assert result.alarm[2400 : SECOND_FAULT.start].mean() < 0.03
    longest = max(result.new_normals, key=lambda found: found.end_row - found.start_row)
    assert (longest.sensor, 1600 < longest.start_row < 2400, longest.end_row > 4900) == ("T1_OUTFLOW", True, True)
    assert result.alarm[SECOND_FAULT].mean() > 0.9
    assert suspect_at(result, SECOND_FAULT).sensor == "T2_PRESSURE"
    statuses = {incident.suspects[0].sensor: incident.status for incident in result.incidents if incident.rows > 50}
    assert (statuses["T1_OUTFLOW"], statuses["T2_PRESSURE"]) == ("accepted", "over")


def test_a_long_series_is_calibrated_on_a_portion_but_its_rests_count_everywhere(detector, monkeypatch):
    resting = CALM.assign(T1_INFLOW=CALM.T1_INFLOW.mask((CALM.index > 4900) & (CALM.index <= 4920)).ffill())
    whole = detector.recalibrated(resting, accept_after=detector.scorer.config.accept_after)
    monkeypatch.setattr("jgdn.detector.calibrating._SAMPLE_CELLS", 1)
    monkeypatch.setattr("jgdn.detector.calibrating._LEAST_STRETCHES", 12)
    part = detector.recalibrated(resting, accept_after=detector.scorer.config.accept_after)
    ours, theirs = part.scorer.calibration.spread, whole.scorer.calibration.spread
    assert ours[-1, 1] == theirs[-1, 1] == 22
    assert len(part.normal_scores) == len(whole.normal_scores)
    assert 0 < np.median(np.abs(ours[:-1] / theirs[:-1] - 1)) < 0.1


def test_calm_data_has_no_new_normal_and_a_repair_raises_no_alarm(detector):
    assert detector.score(CALM).new_normals == []
    assert not detector.score(changed("T1_OUTFLOW", lambda x: x + 10, slice(1000, 3000))).alarm[2900:3100].any()


@pytest.mark.parametrize("sensors", [["T1_OUTFLOW"], ["T2_LEVEL"], list(CALM.columns[1:9])], ids=len)
def test_neither_a_long_hole_nor_its_end_raises_an_alarm(detector, sensors):
    result, calm = detector.score(changed(sensors, lambda x: x * np.nan, slice(1000, 1337))), detector.score(CALM)
    assert not (result.alarm & ~calm.alarm)[1000:1400].any()


def test_a_pump_that_never_ran_alarms_when_it_starts(detector):
    result = detector.score(changed("SPARE", lambda x: x + 1, slice(300, 330)))
    assert result.alarm[302:330].all()
    suspect = suspect_at(result, slice(300, 330))
    assert (suspect.sensor, suspect.observed, round(suspect.expected, 3)) == ("SPARE", 1, 0)


def test_an_export_that_rounds_away_a_narrow_range_raises_no_alarm(detector):
    rounded = changed("NARROW", lambda x: (x * 200).round() / 200, slice(0, None))
    assert detector.score(rounded).alarm[200:].mean() < 0.02
    unaware = detector.scorer.calibration._replace(coarse=np.full(SENSORS + 2, np.inf, np.float32))
    unaware = dataclasses.replace(detector, scorer=detector.scorer.replace(calibration=unaware))
    assert unaware.score(rounded).alarm[200:].mean() > 0.1


def test_recalibrating_on_the_training_data_changes_nothing(detector):
    assert_same(jax.tree.leaves(detector.recalibrated(TRAIN).scorer), jax.tree.leaves(detector.scorer))


def test_a_glitch_in_the_training_data_does_not_blind_its_sensor(detector, caplog):
    recalibrated = detector.recalibrated(changed("T1_OUTFLOW", lambda x: x * 0 - 9999, slice(700, 702), TRAIN))
    assert "3 in T1_OUTFLOW (such as -9999)" in caplog.text
    assert recalibrated.score(changed("T1_OUTFLOW", lambda x: x + 4)[:1100]).alarm[1005:].all()


def test_newer_data_becomes_normal_and_the_model_is_saved_whole(detector, tmp_path):
    def refitted(frame):
        return frame.assign(T1_OUTFLOW=frame.T1_OUTFLOW + 8)

    newer, later = refitted(run(20_000, 4)), refitted(CALM[:600])
    assert detector.score(later).alarm.mean() > 0.9
    recalibrated, further = detector.recalibrated(newer), detector.trained_further(newer, epochs=1)
    assert_same(recalibrated.variables, detector.variables)
    assert further.history[0].train_loss < detector.history[0].train_loss
    further.save(tmp_path / "m.jgdn")
    for updated in recalibrated, jgdn.load(tmp_path / "m.jgdn"):
        assert updated.score(later).alarm.mean() < 0.05
        assert updated.with_alarms(false_alarm_share=0.05).threshold < updated.threshold


@pytest.mark.parametrize(
    ("setting", "message"),
    [("smoothing", "newer normal data"), ("epochs", "further training"), ("window", "a new model"), ("epoch", "mean")],
)
def test_a_setting_that_takes_more_than_was_given_is_refused(detector, setting, message):
    with pytest.raises(jgdn.InputError, match=message):
        detector.with_alarms(**{setting: 3})
