"""The one protocol under which every baseline's rule is fitted, smoothed and given its threshold."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float, Int

from jgdn.data import MiningConfig, Series, SplitConfig, hold_out, reasons_to_drop
from jgdn.errors import InputError
from jgdn.evaluation import rules
from jgdn.evaluation.problem import Problem
from jgdn.evaluation.rivals import RIVALS
from jgdn.evaluation.verdict import Verdict
from jgdn.scoring import ScoringConfig

_LEAST_ROWS = 8
# In training ranges. A wild reading must not overflow a square.
_FARTHEST = 1e6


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
    (low, high), mean = train.extent, train.mean
    span = np.where(high > low, high - low, 1)

    def prepare(series: Series) -> tuple[Series, Int[np.ndarray, " time"]]:
        blocks, latest = block_medians(series, block_rows)
        scaled = ((_filled(blocks, mean) - low) / span).clip(-_FARTHEST, _FARTHEST)
        return dataclasses.replace(blocks, values=scaled), latest

    fitted_on = prepare(train)[0]
    too_few = InputError(f"Too few rows: {len(normal):,} leave too little to fit on and to validate. Give more data.")
    if len(fitted_on) < _LEAST_ROWS:
        raise too_few
    rule = baseline.learn(fitted_on, seed)

    def judge(series: Series, threshold: float) -> Verdict:
        rows, latest = prepare(series.columns(used))
        strange = rule(rows) if len(rows) else rules.Strangeness(np.empty(0))
        score = np.where(rows.observed.any(1), strange.score, np.nan)
        score = np.append(_trailing_mean(score, _ages(rows), baseline.smoothing), np.nan)[latest]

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


def mine(problem: Problem, settings: Mapping[str, Any]) -> tuple[Series, Bool[np.ndarray, " time"], dict[int, str]]:
    """The normal runs joined, the rows held out, and the columns that feature mining drops."""
    normal = Series.join(problem.normal)
    held_out = hold_out(normal, [len(run) for run in problem.normal], SplitConfig().val_fraction)
    return normal, held_out, reasons_to_drop(normal, held_out, problem.reference(settings), MiningConfig.pick(settings))


def block_medians(series: Series, size: int) -> tuple[Series, Int[np.ndarray, " time"]]:
    """As presets take them, but on the host. Also each row's latest whole block, or -1 where its segment has none."""
    if size == 1:
        return series, np.arange(len(series))
    age = _ages(series)
    complete = age % size == size - 1
    members = (np.flatnonzero(complete)[:, None] - np.arange(size)).ravel()
    readings = pd.DataFrame(np.where(series.observed, series.values, np.nan)[members])
    medians = readings.groupby(np.arange(len(members)) // size).median().to_numpy()
    return Series.of(medians, age[complete] == size - 1), np.where(age >= size - 1, complete.cumsum() - 1, -1)


def _ages(series: Series) -> Int[np.ndarray, " time"]:
    """The number of rows before each one in its segment."""
    row = np.arange(len(series))
    return row - np.maximum.accumulate(np.where(series.starts, row, 0))


def _filled(series: Series, typical: Float[np.ndarray, " sensor"]) -> Float[np.ndarray, "time sensor"]:
    """A hole takes the latest reading of its segment, or the typical value before the first."""
    values = np.where(series.observed, series.values, np.where(series.starts[:, None], typical, np.nan))
    return pd.DataFrame(values, dtype=float).ffill().to_numpy()


def _trailing_mean(
    score: Float[np.ndarray, " time"], age: Int[np.ndarray, " time"], length: int
) -> Float[np.ndarray, " time"]:
    """Over the rows that have a score. NaN during a segment's warm-up, and where the row itself has none."""
    recent = np.array([np.roll(score, shift) for shift in range(length)])
    mean = np.nansum(recent, axis=0) / np.maximum((~np.isnan(recent)).sum(0), 1)
    return np.where((age >= length - 1) & ~np.isnan(score), mean, np.nan)
