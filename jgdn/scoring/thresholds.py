"""From the scores of normal rows to the threshold that gives the false alarms asked for."""

import logging
import math

import numpy as np
from jaxtyping import Float, Int

from jgdn.scoring.alarms import AlarmRule, AlarmState, follow_alarms
from jgdn.scoring.config import AlarmConfig

_log = logging.getLogger(__name__)

Normal = Float[np.ndarray, " time"]

# A level that fewer alarms than this cross says more about those few than about the plant.
_LEAST_ALARMS = 4
_LEVELS = 96
_TAIL_QUANTILE = 0.9


def fit_alarm_rule(scores: Normal, config: AlarmConfig, rows_per_day: float | None) -> AlarmRule:
    """The lowest threshold that keeps within every rate asked for, or else a quantile: by default the largest score.

    Rates are counted by running the alarm over `scores`, so they include hysteresis and the shortest alarm.
    """
    usual = float(np.median(scores))

    def rule_at(level: float, shortest: int = config.shortest_alarm) -> AlarmRule:
        release = level - config.hysteresis * max(level - usual, 0)
        return AlarmRule(np.float32(level), np.float32(release), np.int32(shortest))

    if not (config.false_alarm_share or config.false_alarms_per_day):
        return rule_at(float(np.quantile(scores, config.threshold_quantile or 1)))
    config.require_dates(rows_per_day is not None)
    days = len(scores) / rows_per_day if rows_per_day else math.inf
    most_alarms = (config.false_alarms_per_day or math.inf) * days
    most_rows = (config.false_alarm_share or math.inf) * len(scores)

    ranks = np.geomspace(1, max(len(scores) // 2, 1), _LEVELS).astype(int).clip(max=len(scores) - 1)
    kept = None
    for level in np.unique(np.sort(scores)[::-1][ranks])[::-1].tolist():
        lengths, _ = _alarms(scores, rule_at(level))
        excess = max(len(lengths) / most_alarms, lengths.sum() / most_rows)
        if len(lengths) >= _LEAST_ALARMS:
            if excess > 1:
                break
            kept = level
    if kept is not None:
        return rule_at(kept)

    # Beyond the highest level that the data supports, the rate is taken to fall as the peaks do: exponentially.
    base = float(np.quantile(scores, _TAIL_QUANTILE))
    _, peaks = _alarms(scores, rule_at(base, shortest=1))
    decay = float(np.median(peaks - base)) / math.log(2) if len(peaks) else 0
    if len(lengths) < _LEAST_ALARMS:
        level, excess = float(scores.max()), 1
    _note_short_data(len(scores), days, excess)
    return rule_at(level + decay * math.log(excess))


def _alarms(scores: Normal, rule: AlarmRule) -> tuple[Int[np.ndarray, " alarm"], Float[np.ndarray, " alarm"]]:
    """The length and the peak of each."""
    on = np.asarray(follow_alarms(rule, AlarmState(), scores).on)
    starts, ends = np.flatnonzero(np.diff(on, prepend=False, append=False)).reshape(-1, 2).T
    return ends - starts, np.maximum.reduceat(np.where(on, scores, -np.inf), starts)


def _note_short_data(rows: int, days: float, excess: float) -> None:
    span = f"{rows:,} rows" + (f" ({days:.2g} days)" if math.isfinite(days) else "")
    remedy = f" About {excess:,.1f} times as much would support it." if excess > 1 else ""
    _log.warning(f"{span} are too few to measure the false alarm rate asked for, so it is estimated.{remedy}")
