import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, precision_score, recall_score

from jgdn import InputError
from jgdn.data.datasets import Event
from jgdn.evaluation import (
    average_precision,
    best_threshold,
    count_causes,
    gdn_best_threshold,
    gdn_test_scores,
    measure,
    point_adjusted,
    volume_under_surface,
)
from tests.support import assert_close, reference

labelled_scores = (
    st.lists(st.tuples(st.booleans(), st.integers(0, 5)), min_size=2, max_size=30)
    .filter(lambda rows: len({label for label, _ in rows}) == 2)
    .map(lambda rows: (np.array(rows)[:, 0].astype(bool), np.array(rows, float)[:, 1]))
)


def reference_cases():
    vectors = reference("metrics")
    cases = [key.removesuffix("labels") for key in vectors if key.endswith("_labels")]
    assert cases
    return [{key.removeprefix(case): vectors[key] for key in vectors if key.startswith(case)} for case in cases]


def events_of(labels):
    groups = itertools.groupby(range(len(labels)), labels.__getitem__)
    return [list(rows) for anomalous, rows in groups if anomalous]


@pytest.mark.reference
def test_figures_match_the_reference():
    for case in reference_cases():
        figures = measure(case["labels"], case["scores"], case["scores"] > case["threshold"])
        assert figures.average_precision == pytest.approx(case["average_precision"])
        assert figures.f1 == pytest.approx(case["pointwise_f1"], abs=1e-4)


@pytest.mark.reference
def test_volumes_match_the_reference():
    for case in reference_cases():
        volume = volume_under_surface(case["labels"], case["scores"], int(case["window"]))
        names = "pr_area_by_buffer", "roc_area_by_buffer", "vus_pr", "vus_roc"
        assert_close([*volume, volume.pr, volume.roc], [case[name] for name in names], 1e-10)


@pytest.mark.reference
def test_point_adjustment_matches_the_reference_but_for_its_first_row():
    for case in reference_cases():
        labels, alarm = case["labels"], case["scores"] > case["threshold"]
        usual = case["adjusted_predictions"].astype(bool)
        # The source never adjusts row 0.
        usual[0] |= bool(labels[0] and labels[1] and usual[1])
        np.testing.assert_array_equal(point_adjusted(labels, alarm), usual)
        same = np.array_equal(usual, case["adjusted_predictions"])
        expected = case["point_adjusted_f1"] if same else f1_score(labels, usual)
        assert measure(labels, case["scores"], alarm).point_adjusted_f1 == pytest.approx(expected, abs=1e-4)


@pytest.mark.reference
def test_gdns_test_statistics_match_its_code():
    vectors = reference("gdn_official_scoring")
    score = gdn_test_scores(vectors["test_forecast"].astype(float) - vectors["test_observed"])
    assert_close(score, vectors["test_system_score"], 1e-10)
    assert gdn_best_threshold(vectors["test_labels"].astype(bool), score).f1 == pytest.approx(vectors["best_f1"])


def test_one_alarm_finds_an_event_but_earns_one_row():
    labels = np.array([1, 1, 1, 0, 0, 0, 0, 0, 0, 1])
    alarm = np.array([0, 0, 1, 1, 0, 1, 1, 0, 0, 0])
    figures = measure(labels, alarm.astype(float), alarm)
    expected = (
        {"average_precision": 0.25 * 0.25 + 0.75 * 0.4, "precision": 0.25, "recall": 0.25, "f1": 0.25}
        | {"events": 2, "events_found": 1, "false_alarms": 1, "normal_rows_flagged": 0.5, "delay": 2}
        | {"composite_f1": 1 / 3, "point_adjusted_f1": 0.6, "batadal_score": (1 - (2 / 3 + 1) / 2) / 2 + 0.75 / 4}
    )
    assert {name: getattr(figures, name) for name in expected} == pytest.approx(expected)


@given(labelled_scores)
def test_counts_agree_with_scikit_learn_and_with_plain_loops(case):
    labels, score = case
    alarm = score > 2
    figures = measure(labels, score, alarm)
    expected = [figure(labels, alarm, zero_division=0) for figure in (precision_score, recall_score, f1_score)]
    assert [figures.precision, figures.recall, figures.f1] == pytest.approx(expected)
    delays = [list(alarm[rows]).index(True) for rows in events_of(labels) if alarm[rows].any()]
    assert (figures.events_found, figures.delay_rows) == (len(delays), sum(delays))
    assert figures.false_alarms == sum(not labels[rows].any() for rows in events_of(alarm))


@given(labelled_scores)
def test_the_best_threshold_is_the_best_of_all(case):
    labels, score = case
    tried = [measure(labels, score, score >= threshold) for threshold in set(score)]
    assert best_threshold(labels, score).f1 == pytest.approx(max(figures.f1 for figures in tried))
    adjusted = best_threshold(labels, point_adjusted(labels, score))
    assert adjusted.f1 == pytest.approx(max(figures.point_adjusted_f1 for figures in tried))


@given(labelled_scores, st.integers(0, 12))
def test_the_volume_follows_its_definition_where_events_crowd(case, length):
    labels, score = case
    row, reach, soft, zones = np.arange(len(labels)), length // 2, labels.astype(float), []
    for rows in events_of(labels):
        for distance in range(1, reach + 1):
            soft += np.isin(row, [rows[0] - distance, rows[-1] + distance]) * np.sqrt(1 - distance / length)
        zone = set(range(rows[0] - reach, rows[-1] + reach + 1))
        zones.append(zone | zones.pop() if zones and zones[-1] & zone else zone)
    area = before = 0
    for threshold in sorted(set(score), reverse=True):
        flagged = score >= threshold
        true, credit = soft.clip(max=1)[flagged].sum(), soft.clip(max=1)[flagged & ~labels].sum()
        found = np.mean([not zone.isdisjoint(row[flagged]) for zone in zones])
        recall = min(true / (labels.sum() + credit / 2), 1) * found
        area, before = area + (recall - before) * true / flagged.sum(), recall
    assert volume_under_surface(labels, score, length).pr_areas[-1] == pytest.approx(area)


def test_the_top_three_come_from_alarming_rows_and_hit_rates_from_all():
    scores = np.zeros((6, 6))
    scores[0], scores[1], scores[3], scores[:, 5] = [90, 0, 0, 0, 80, 0], [0, 3, 2, 1, 0, 0], [1, 9, 8, 7, 0, 0], np.nan
    alarm = np.array([0, 1, 0, 0, 0, 1], bool)

    def counts(*events):
        return count_causes(events, alarm, scores, "abcdef")

    assert counts(Event(0, 1, ("a",))) == (1, 1, 0, 1, 1)
    assert counts(Event(0, 1, ("d",))) == (1, 1, 1, 0, 0)
    assert counts(Event(3, 3, ("b", "d")), Event(5, 5)) == (1, 0, 0, 0.5, 1)
    assert counts(Event(5, 5, tuple("abcdef"))).hit_rates_150 == 5 / 6


def test_rows_without_a_score_rank_last():
    assert average_precision(np.array([0, 1, 0]), np.array([np.nan, -1e30, np.nan])) == 1
    assert average_precision(np.array([1, 0]), np.array([np.nan, np.inf])) == 0.5
    assert average_precision(np.array([1, 0, 0, 0]), np.full(4, np.nan)) == 0.25


def test_a_run_without_anomalies_has_only_false_alarms():
    figures = measure(np.zeros(3), np.arange(3.0), np.array([0, 0, 1]))
    assert np.isnan([figures.average_precision, figures.recall]).all()
    assert np.isnan(
        [volume_under_surface(np.zeros(3), np.arange(3.0)).pr, *best_threshold(np.zeros(3), np.ones(3))]
    ).all()
    assert (figures.events, figures.false_alarms) == (0, 1)


@pytest.mark.parametrize("labels", [[0, 1], [1, -1, 1]])
def test_labels_that_do_not_fit_are_refused(labels):
    with pytest.raises(InputError, match="one 0 or 1 for each of the 3 scores"):
        measure(np.array(labels), np.zeros(3), np.zeros(3, bool))
