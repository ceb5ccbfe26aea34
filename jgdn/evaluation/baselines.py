"""The one protocol under which every baseline's rule is fitted, smoothed and given its threshold."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from jgdn.data import Series
from jgdn.errors import InputError
from jgdn.evaluation import rules
from jgdn.evaluation.preparing import ages, block_medians, filled_and_scaled, mine
from jgdn.evaluation.problem import Problem
from jgdn.evaluation.rivals import RIVALS
from jgdn.evaluation.verdict import Verdict
from jgdn.scoring import Scaling, ScoringConfig

_LEAST_ROWS = 8


class Baseline(NamedTuple):
    """One that is not `seeded` gives the same result for every seed."""

    learn: Callable[[Series, int], rules.Rule]
    seeded: bool = False
    smoothing: int = 4
    always_alarms: bool = False


SIMPLE = {
    "random": Baseline(rules.random, seeded=True, smoothing=1),
    "flag-all": Baseline(rules.constant, smoothing=1, always_alarms=True),
    "last-value": Baseline(rules.last_value),
    "pca": Baseline(rules.pca),
    "mahalanobis": Baseline(rules.mahalanobis),
    "nearest-neighbour": Baseline(rules.nearest_neighbour),
}
BASELINES = SIMPLE | {name: Baseline(rival, rival.seeded) for name, rival in RIVALS.items()}


def fit_baseline(
    name: str, problem: Problem, seed: int = 0, settings: Mapping[str, Any] | None = None
) -> Callable[[Series], Verdict]:
    """Scale and fit on the first 80% of each run, and alarm above the largest smoothed score of the rest.

    `settings` may switch on feature mining and block medians. Unscored sensors are left out.
    """
    baseline, settings = BASELINES[name], settings or {}
    block_rows = ScoringConfig.pick(settings).block_rows
    normal, held_out, dropped = mine(problem, settings)
    train = normal.rows(~held_out)
    used = normal.scored & train.seen
    used[list(dropped)] = False
    if not used.any():
        raise InputError("No sensor is left to judge. Check the data, and the settings of feature mining.")
    train = train.columns(used)
    low, high = train.extent
    span = np.where(high > low, high - low, 1)
    scaling = Scaling(low, span, (train.mean - low) / span)

    def prepare(series: Series) -> tuple[Series, Int[np.ndarray, " time"]]:
        blocks, latest = block_medians(series, block_rows)
        return filled_and_scaled(blocks, scaling), latest

    fitted_on = prepare(train)[0]
    too_few = InputError(f"Too few rows: {len(normal):,} leave too little to fit on and to validate. Give more data.")
    if len(fitted_on) < _LEAST_ROWS:
        raise too_few
    rule = baseline.learn(fitted_on, seed)

    def judge(series: Series, threshold: float) -> Verdict:
        rows, latest = prepare(series.columns(used))
        strange = rule(rows) if len(rows) else rules.Strangeness(np.empty(0))
        score = np.where(rows.observed.any(1), strange.score, np.nan)
        score = np.append(_trailing_mean(score, ages(rows), baseline.smoothing), np.nan)[latest]

        def by_row(part: Float[np.ndarray, "block used"]) -> Float[np.ndarray, "time sensor"]:
            whole = np.full((len(rows) + 1, len(used)), np.nan)
            whole[:-1, used] = np.where(rows.observed, part, np.nan)
            return whole[latest]

        shares = None if strange.shares is None else by_row(strange.shares)
        errors = None if strange.errors is None else by_row(strange.errors * span)
        return Verdict(score, (score > threshold) | baseline.always_alarms, threshold, shares, errors)

    validation = judge(normal.rows(held_out), np.inf).score if held_out.any() else np.empty(0)
    if np.isnan(validation).all():
        raise too_few
    threshold = 0.0 if baseline.always_alarms else float(np.nanmax(validation))
    return lambda series: judge(series, threshold)


def _trailing_mean(
    score: Float[np.ndarray, " time"], age: Int[np.ndarray, " time"], length: int
) -> Float[np.ndarray, " time"]:
    """Over the rows that have a score. NaN during a segment's warm-up, and where the row itself has none."""
    recent = np.array([np.roll(score, shift) for shift in range(length)])
    mean = np.nansum(recent, axis=0) / np.maximum((~np.isnan(recent)).sum(0), 1)
    return np.where((age >= length - 1) & ~np.isnan(score), mean, np.nan)
