"""From the scores of normal rows to the threshold that gives the false alarms asked for."""

import logging
import math
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from jgdn.runs import runs_of
from jgdn.scoring.alarms import AlarmRule, AlarmState, follow_alarms
from jgdn.scoring.config import AlarmConfig

_log = logging.getLogger(__name__)

Normal = Float[np.ndarray, " time"]

# A level that fewer alarms than this cross says more about those few than about the plant.
_LEAST_ALARMS = 8
_TAIL_ALARMS = 24
_LEVELS = 96


class _Trial(NamedTuple):
    """The alarms at one level. `excess` is how many times the rate asked for they come to."""

    level: float
    peaks: Float[np.ndarray, " alarm"]
    excess: float


def fit_alarm_rule(scores: Normal, config: AlarmConfig, rows_per_day: float | None) -> AlarmRule:
    """The lowest threshold that keeps within every rate asked for, or else a quantile: by default the largest score.

    Rates are counted by running the alarm over `scores`, so they include hysteresis and the shortest alarm.
    """
    share, per_day = config.rates(dated=rows_per_day is not None)
    usual = float(np.median(scores))

    def rule_at(level: float) -> AlarmRule:
        release = level - config.hysteresis * max(level - usual, 0)
        return AlarmRule(np.float32(level), np.float32(release), np.int32(config.shortest_alarm))

    if not (share or per_day):
        return rule_at(float(np.quantile(scores, config.threshold_quantile or 1)))
    days = len(scores) / rows_per_day if rows_per_day else math.inf
    most_alarms = (per_day or math.inf) * days
    most_rows = (share or math.inf) * len(scores)

    from scipy.ndimage import minimum_filter1d

    sustained = minimum_filter1d(scores, config.shortest_alarm, origin=(config.shortest_alarm - 1) // 2, mode="nearest")
    trials: list[_Trial] = []
    ranks = np.geomspace(1, len(scores) / 2 + 1, _LEVELS).astype(int) - 1
    for level in np.unique(np.sort(scores)[::-1][ranks])[::-1].tolist():
        lengths, peaks = _alarms(scores, sustained, rule_at(level))
        trials.append(_Trial(level, peaks, max(len(peaks) / most_alarms, float(lengths.sum()) / most_rows)))
        if len(peaks) >= _TAIL_ALARMS and trials[-1].excess > 1:
            break
    level, reach = _threshold(trials)
    if reach > 1:
        span = f"{len(scores):,} rows" + (f" ({days:.2g} days)" if rows_per_day else "")
        _log.warning(
            f"The false alarm rate asked for is too rare to measure in {span}, so the threshold is an estimate. "
            f"About {math.ceil(reach):,} times as much normal data would support it."
        )
    return rule_at(level)


def _threshold(trials: list[_Trial]) -> tuple[float, float]:
    """From trials at falling levels. Also gives by what factor the rate lies beyond those that were measured."""
    most = max(len(trial.peaks) for trial in trials)
    measured = [trial for trial in trials if len(trial.peaks) >= min(_LEAST_ALARMS, most)]
    too_many = next((index for index, trial in enumerate(measured) if trial.excess > 1), len(measured))
    if too_many:
        return measured[too_many - 1].level, 1
    # Above the highest measured level, alarms are taken to thin out as their peaks do below it: exponentially.
    base = next(trial for trial in trials if len(trial.peaks) >= min(_TAIL_ALARMS, 0.8 * most))
    heights = np.sort(base.peaks - base.level)
    # The highest peak counts as the second highest, so one outlier does not decide.
    decay = (heights[:-1].sum() + heights[-2]) / (len(heights) - 1) if len(heights) > 1 else 0
    return float(measured[0].level + decay * math.log(measured[0].excess)), measured[0].excess


def _alarms(
    scores: Normal, sustained: Normal, rule: AlarmRule
) -> tuple[Int[np.ndarray, " alarm"], Float[np.ndarray, " alarm"]]:
    """The length of each, and its peak: the highest level that it `sustained` for the shortest alarm."""
    on = np.asarray(follow_alarms(rule, AlarmState(), scores).on)
    firsts, lasts = runs_of(on).T
    return lasts + 1 - firsts, np.maximum.reduceat(np.where(on, sustained, -np.inf), firsts)
