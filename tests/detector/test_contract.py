"""What every preset must do."""

from pathlib import Path

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jgdn
from jgdn import scoring
from jgdn.data import Series
from jgdn.detector import PRESETS
from jgdn.detector.chunks import as_chunk, score_series
from tests.support import assert_close, assert_same, compilations, plant, small_settings

TRAIN = plant(3000)
OUTPUTS = ("score", "alarm", "sensor_scores", "observed", "expected")
score_chunk = jax.jit(scoring.score_chunk)


def rough_test_data():
    """A fault, holes and a gap in time, over more than one chunk."""
    frame = plant(2400, seed=1, faults=["offset"]).drop(range(300, 330)).reset_index(drop=True)
    sensors = frame.columns[1:-1]
    frame[sensors] = frame[sensors].mask(np.random.default_rng(0).random((len(frame), 6)) < 0.03)
    return frame


TEST = rough_test_data()


def outputs(result, rows=slice(None)):
    return [getattr(result, name)[rows] for name in OUTPUTS]


@pytest.fixture(scope="module", params=list(PRESETS))
def fit(request):
    def fit(data=TRAIN, **changes):
        return jgdn.fit(data, request.param, **small_settings(request.param) | changes)

    return fit


@pytest.fixture(scope="module")
def detector(fit):
    return fit()


@pytest.fixture(scope="module")
def whole(detector):
    return detector.score(TEST)


def test_the_loss_falls(detector):
    first, best = detector.history[0], detector.history[detector.best_epoch - 1]
    assert best.train_loss < first.train_loss
    assert best.validation_loss < first.validation_loss


def test_finds_a_large_fault_and_names_its_sensor(detector):
    frame = plant(600, seed=2)
    frame.loc[400:449, "T1_SPEED"] += 30_000
    result = detector.score(frame)
    assert result.alarm[400:450].mean() > 0.5
    assert np.median(result.score[400:450]) > np.nanmax(result.score[:400])
    assert result.sensors[np.nanargmax(result.sensor_scores[409:419].mean(0))] == "T1_SPEED"


def test_tells_the_wrong_sensor_from_those_that_it_misleads(detector):
    frame = plant(600, seed=2)
    frame.loc[520:, "T1_SPEED"] += 6000
    incident = detector.score(frame).incidents[-1]
    first, *others = incident.suspects
    assert (incident.status, incident.end_time) == ("ongoing", frame.time.iloc[-1])
    assert (first.sensor, first.verdict, first.observed > 6000) == ("T1_SPEED", "wrong", True)
    assert {(it.verdict, it.misled_by) for it in others} <= {("misled", "T1_SPEED"), ("unusual", None)}
    weights = [it.weight for it in first.neighbours if it.link == "attention"]
    assert weights == sorted(weights, reverse=True)
    assert all(0 < sum(it.weight for it in other.neighbours if it.link == "attention") < 1.001 for other in others)


def test_the_seed_decides_the_model(fit, detector):
    assert_same(jax.tree.leaves(fit().scorer), jax.tree.leaves(detector.scorer))
    assert fit(seed=1).threshold != detector.threshold


def test_save_and_load_keep_everything(detector, tmp_path):
    detector.save(tmp_path / "m.jgdn")
    loaded = jgdn.load(tmp_path / "m.jgdn")
    assert_same(outputs(loaded.score(TEST)), outputs(detector.score(TEST)))
    for name in ("recipe", "schema", "history", "best_epoch", "trained_on"):
        assert getattr(loaded, name) == getattr(detector, name)


def test_a_model_and_a_stream_state_of_format_1_go_on_as_they_were_saved(detector):
    folder, rows = Path(__file__).parents[1] / "fixtures/format-1", plant(300, 7, ["offset"])
    stored = jgdn.load(folder / f"{detector.recipe.preset}.jgdn")
    stream = stored.stream(folder / f"{detector.recipe.preset}.state")
    scores = [stream.update(row).score for row in rows[140:].to_dict("records")]
    assert_close(np.array(scores), np.load(folder / "later-scores.npz")[detector.recipe.preset], 2e-3)


@given(rows=st.integers(1, len(TEST)) | st.integers(1, 20))
def test_the_first_rows_score_as_in_the_whole_file(detector, whole, rows):
    assert_same(outputs(detector.score(TEST[:rows])), outputs(whole, slice(rows)))


@given(row=st.integers(1, len(TEST) - 1), value=st.sampled_from([np.nan, 0.0, 1e30]))
def test_no_later_row_or_label_changes_a_score(detector, whole, row, value):
    changed = TEST.assign(label=1)
    changed.iloc[row:, 1:-1] = np.float32(value)
    assert_same(outputs(detector.score(changed), slice(row)), outputs(whole, slice(row)))


@given(counts=st.lists(st.integers(0, 32), min_size=8, max_size=20), start=st.integers(0, 300))
def test_any_split_into_chunks_gives_the_same_scores(detector, counts, start):
    series = Series.of(TEST[list(detector.sensors)].to_numpy()[:700], np.isin(np.arange(700), [0, start]))
    state, first, pieces = scoring.start_scoring(detector.scorer), 0, []
    for count in counts:
        # The rows past `count` are real later rows, which must be ignored.
        state, scores = score_chunk(detector.scorer, state, as_chunk(series, first, 32)._replace(count=np.int32(count)))
        pieces.append([np.asarray(getattr(scores, name))[:count] for name in OUTPUTS])
        first += count
    whole = score_series(detector.scorer, series, OUTPUTS)
    assert_close([*map(np.concatenate, zip(*pieces, strict=True))], [whole[name][:first] for name in OUTPUTS])


@settings(max_examples=8)
@given(seed=st.integers(0, 99), restarts=st.sets(st.integers(0, 199), max_size=3))
def test_a_stream_with_restarts_equals_the_batch(detector, tmp_path_factory, seed, restarts):
    chance, state = np.random.default_rng(seed), tmp_path_factory.mktemp("stream") / "state"
    frame = plant(230, seed, ["offset"]).drop(range(gap := chance.integers(100), gap + 30))
    frame.loc[(hole := chance.integers(200)) : hole + 25, "T1_SPEED"] = np.nan
    frame[list(detector.sensors)] = frame[list(detector.sensors)].mask(chance.random((200, 6)) < 0.03)
    rows, stream, ticks = frame.to_dict("records"), detector.stream(), []
    for number, row in enumerate(rows):
        if number in restarts:
            stream.save(state)
            stream = detector.stream(state)
            assert all(stream.update(again).late for again in rows[:number][-5:])
        ticks.append(stream.update(row))
    batch = detector.score(frame)
    assert_close([np.array([getattr(tick, name) for tick in ticks]) for name in OUTPUTS], outputs(batch), 2e-3)


@pytest.mark.parametrize("sensor", ["T1_SPEED", "T1_LEVEL"])
def test_a_shelved_sensor_is_mute_and_no_neighbour_alarms_in_its_place(detector, sensor):
    calm = plant(900, seed=2)
    broken = calm.assign(**{sensor: calm[sensor].where(calm.index < 200, 30_000)})
    shelved = detector.score(broken, shelved=[sensor.lower()])
    assert detector.score(broken).alarm[200:].mean() > 0.9
    assert shelved.alarm.mean() <= detector.score(calm).alarm.mean() + 0.01
    assert (shelved.silences, np.isnan(shelved.sensor_scores[:, detector.sensors.index(sensor)]).all()) == ([], True)


def test_a_silent_sensor_is_reported_and_its_return_raises_no_alarm(detector):
    calm = plant(900, seed=2)
    result = detector.score(calm.assign(T1_SPEED=calm.T1_SPEED.mask((calm.index >= 300) & (calm.index < 470))))
    assert [(it.sensor, it.start_row, it.end_row) for it in result.silences] == [("T1_SPEED", 300, 469)]
    assert not (result.alarm & ~detector.score(calm).alarm)[470:].any()


def test_other_epochs_seeds_and_file_lengths_compile_nothing(fit, detector):
    with compilations() as compiled:
        again = fit(epochs=2, seed=5, patience=1)
        for rows in (1, 77, len(TEST)):
            again.score(TEST[:rows])
    assert compiled == []
    with compilations() as compiled:
        jax.jit(lambda: 0)()
    assert compiled


def test_only_warm_up_goes_unscored_and_a_gap_restarts_it(detector):
    frame = plant(900, seed=3).drop(range(400, 450))
    warm_up = detector.scorer.warm_up
    score = detector.score(frame).score
    assert list(np.flatnonzero(np.isnan(score))) == [*range(warm_up), *range(400, 400 + warm_up)]
    # What became the new normal stays so across a gap, and nothing else does.
    if not detector.scorer.config.accept_after:
        assert_close(score[400:], detector.score(frame[400:]).score)
    assert_same(
        detector.score(frame.assign(T1_LEVEL=frame.T1_LEVEL + 50 * (frame.index == 399))).score[400:], score[400:]
    )


def test_an_absurd_reading_alarms_and_is_then_forgotten(detector):
    frame = plant(600, seed=4).astype({"T1_VALVE": float})
    clean = detector.score(frame)
    frame.loc[200:219, "T1_VALVE"] = 1e300
    result = detector.score(frame)
    assert result.alarm[200:220].any()
    assert np.isfinite(result.score[200:]).all()
    assert_same(result.score[400:], clean.score[400:])
