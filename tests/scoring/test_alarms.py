import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

import jgdn
from jgdn.detector import Recipe
from jgdn.runs import runs_of
from jgdn.scoring import AlarmConfig, AlarmRule, AlarmState, fit_alarm_rule, follow_alarms

ROWS_PER_DAY = 1440


def scores(rows, seed):
    """Skewed, and correlated in time, as real scores are."""
    return (lfilter([0.6], [1, -0.8], np.random.default_rng(seed).standard_normal((4, rows))) ** 2).sum(0)


def alarms(rule, score):
    return follow_alarms(rule, AlarmState(), score).on


@pytest.mark.parametrize("follow", [follow_alarms, jax.jit(follow_alarms)], ids=["numpy", "jax"])
@given(score=st.lists(st.sampled_from([0, 2, 5, 5, np.nan]), min_size=24, max_size=24), shortest=st.integers(1, 4))
def test_alarms_follow_a_plain_loop_across_chunks(follow, score, shortest):
    on, above, expected = False, 0, []
    for value in score:
        above = above + 1 if value > 4 else 0
        on = above >= shortest or (on and not value <= 1)
        expected.append(on)
    rule, state, found = AlarmRule(np.float32(4), np.float32(1), np.int32(shortest)), AlarmState(), []
    for chunk in np.float32(score).reshape(-1, 3):
        states = follow(rule, state, chunk)
        state = AlarmState(*(np.asarray(part)[-1] for part in states))
        found += states.on.tolist()
    assert found == expected


@pytest.mark.parametrize("manner", [{}, {"hysteresis": 0.7}, {"hysteresis": 0.5, "shortest_alarm": 3}], ids=str)
def test_fresh_scores_alarm_at_the_rate_asked_for(manner):
    normal, fresh = scores(40_000, 0), scores(600_000, 1)
    for share in 0.02, 0.002:
        rule = fit_alarm_rule(normal, AlarmConfig(false_alarm_share=share, **manner), None)
        assert share / 2 < alarms(rule, fresh).mean() < share * 2
    for per_day in 5, 0.5, 0.1:
        rule = fit_alarm_rule(normal, AlarmConfig(false_alarms_per_day=per_day, **manner), ROWS_PER_DAY)
        assert per_day / 2 < len(runs_of(alarms(rule, fresh))) / len(fresh) * ROWS_PER_DAY < per_day * 2


@given(seed=st.integers(0, 100), length=st.sampled_from([1, 10, 60]), share=st.sampled_from([1e-4, 1e-3, 1e-2]))
def test_one_outlier_does_not_decide_the_threshold(seed, length, share):
    config, normal = AlarmConfig(false_alarm_share=share, hysteresis=0.5), scores(5000, seed)
    spoilt = np.concatenate([normal[:100], np.full(length, 1e9), normal[100:]])
    clean, changed = (fit_alarm_rule(part, config, None).threshold for part in (normal, spoilt))
    assert changed == pytest.approx(clean, rel=0.5)


def test_says_when_the_data_is_too_short_for_the_rate(caplog):
    config = AlarmConfig(false_alarms_per_day=1)
    fit_alarm_rule(scores(20 * ROWS_PER_DAY, 0), config, ROWS_PER_DAY)
    assert not caplog.text
    fit_alarm_rule(scores(ROWS_PER_DAY, 0), config, ROWS_PER_DAY)
    assert "too rare to measure in 1,440 rows (1 days)" in caplog.text


@pytest.mark.parametrize("normal", [np.zeros(50), np.arange(50.0), np.eye(50)[7]], ids=["flat", "ramp", "blip"])
def test_odd_scores_give_a_threshold_that_keeps_the_rate(normal):
    rule = fit_alarm_rule(normal, AlarmConfig(false_alarm_share=0.01, hysteresis=0.7), None)
    assert np.isfinite(rule.threshold)
    assert alarms(rule, normal).sum() <= 1


def test_a_rate_that_is_asked_for_replaces_all_of_the_presets():
    assert Recipe.from_preset("default", {}).alarms.rates(dated=True) == (0.01, 1)
    assert Recipe.from_preset("default", {}).alarms.rates(dated=False) == (0.0025, None)
    for preset in "default", "pgat-bigru-nra":
        asked = Recipe.from_preset(preset, {"false_alarms_per_day": 5}).alarms
        assert (asked.rates(dated=True), asked.threshold_quantile) == ((None, 5), None)
        with pytest.raises(jgdn.InputError, match="needs dates"):
            asked.rates(dated=False)
    with pytest.raises(jgdn.InputError, match="Give one of them"):
        Recipe.from_preset("gdn", {"false_alarm_share": 0.1, "threshold_quantile": 0.9})
