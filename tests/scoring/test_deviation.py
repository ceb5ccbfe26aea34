import jax.numpy as jnp
import numpy as np
import pytest

from jgdn import scoring
from jgdn.detector import Recipe
from tests.support import assert_close, reference


@pytest.mark.reference
def test_matches_the_official_scoring():
    recorded, config = reference("gdn_official_scoring"), Recipe.from_preset("gdn-official", {}).scoring
    scores = {}
    for part in ("val", "test"):
        residuals = (recorded[f"{part}_observed"] - recorded[f"{part}_forecast"]).astype(np.float32)
        calibration = scoring.calibrate_errors(residuals, np.ones(residuals.shape[1], bool), config)
        assert_close(calibration.median, recorded[f"{part}_error_median"])
        assert_close(calibration.spread - 0.01, recorded[f"{part}_error_iqr"])
        sensor_scores, scores[part] = scoring.combine(scoring.deviations(jnp.asarray(residuals), calibration), config)
        # The official code writes zeros for the first three rows, where we give no score.
        assert_close(sensor_scores, recorded[f"{part}_sensor_scores"][3:])
    assert_close(scores["test"], recorded["test_system_score"][3:])
    threshold = scoring.fit_alarm_rule(np.asarray(scores["val"]), scoring.AlarmConfig(), None).threshold
    assert_close(threshold, recorded["val_threshold"])


@pytest.mark.parametrize(("smooth", "expected"), [("score", [3, 5, np.nan, 1]), ("sensors", [2, 4, np.nan, 1])])
def test_smoothing_and_holes(smooth, expected):
    deviations = jnp.array([[2, 0], [2, 4], [6, np.nan], [np.nan, np.nan], [2, 0]])
    _, score = scoring.combine(deviations, scoring.ScoringConfig(smoothing=2, smooth=smooth))
    assert_close(score, np.array(expected))


def test_the_pgat_score_is_the_sum_of_absolute_errors_with_a_percentile_threshold():
    recipe = Recipe.from_preset("pgat-bigru-nra", {})
    config = recipe.scoring
    plain = scoring.uncalibrated(np.ones(2, bool))
    _, score = scoring.combine(scoring.deviations(jnp.array([[1, -2], [np.nan, 4], [np.nan] * 2]), plain), config)
    assert_close(score, np.array([3, 4, np.nan]))
    assert scoring.fit_alarm_rule(np.arange(1001.0), recipe.alarms, None).threshold == 990


def test_calibration_skips_holes_and_never_judges_a_sensor_it_has_not_seen():
    residuals = np.array([[-1, np.nan], [np.nan, np.nan], [2, np.nan], [3, np.nan]], np.float32)
    calibration = scoring.calibrate_errors(residuals, np.ones(2, bool), scoring.ScoringConfig(noise_floor=1.0))
    assert_close(scoring.deviations(jnp.array([[-8.0, 5.0]]), calibration), np.array([[3, np.nan]]))
