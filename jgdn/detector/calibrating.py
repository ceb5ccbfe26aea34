"""Measuring normal rows through the very function that scores, and setting the threshold by them."""

import dataclasses
import functools
import itertools
import logging
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from jgdn import scoring
from jgdn.data import Schema, Series, folds
from jgdn.detector.chunks import Feed, score_series
from jgdn.detector.presets import Recipe
from jgdn.detector.training_data import TrainingData
from jgdn.errors import InputError, listing
from jgdn.scoring import Scorer, evidence
from jgdn.training import ParallelConfig

_log = logging.getLogger(__name__)

NormalScores = Float[np.ndarray, " scored"]

_FOLDS = 5
# Means and covariances need no more than a sample, and it keeps memory flat.
_SAMPLE_CELLS, _LEAST_SAMPLE = 2**21, 2048
_LEAST_STRETCHES = 512
_LEAST_SCORES = 8
_DAY = 86_400


class Calibrated(NamedTuple):
    scorer: Scorer
    normal_scores: NormalScores
    usual_silence: Int[np.ndarray, " sensor"]


def calibrate(scorer: Scorer, normal: TrainingData, recipe: Recipe) -> Calibrated:
    """From an uncalibrated scorer."""
    if recipe.scoring.rule == "evidence":
        scorer, scores = _calibrate_evidence(scorer, normal, recipe.training)
    else:
        scorer, scores = _calibrate_deviations(scorer, normal, recipe.training)
    scores = scores[~np.isnan(scores)]
    _require_rows(len(scores), scorer)
    if unjudged := list(itertools.compress(normal.schema.sensors, normal.series.scored != scorer.calibration.scored)):
        _log.warning(f"Never scored, as the rows that calibrate have no reading of them: {listing(unjudged)}.")
    scorer = with_threshold(scorer, scores, normal.schema, recipe.alarms)
    return Calibrated(scorer, scores, scoring.usual_silence(normal.series.observed))


def with_threshold(scorer: Scorer, scores: NormalScores, schema: Schema, config: scoring.AlarmConfig) -> Scorer:
    rows_per_day = _DAY / schema.row_seconds if schema.row_seconds else None
    return scorer.replace(alarm=scoring.fit_alarm_rule(scores, config, rows_per_day))


def _calibrate_deviations(scorer: Scorer, normal: TrainingData, devices: ParallelConfig) -> tuple[Scorer, np.ndarray]:
    """On the held-out rows, and the warm-up before them."""
    so_far = np.cumsum(normal.held_out)
    ahead = so_far[np.minimum(np.arange(len(so_far)) + scorer.warm_up, len(so_far) - 1)]
    needed = normal.held_out | (ahead > so_far)
    series, judged = normal.series.rows(needed), normal.held_out[needed]
    readings = _scaled(normal.series.rows(_sample(normal.series, cells=0)), scorer.scaling)
    readings = np.where(np.isnan(readings), scorer.scaling.typical, readings)
    peers = scoring.relate(readings, scoring.group_sensors(readings), np.zeros(readings.shape[1]))
    scorer = scorer.replace(calibration=scorer.calibration._replace(peers=peers))
    if scorer.config.normalise:
        residuals = score_series(scorer, series, ["residual"], devices)["residual"][judged]
        errors = scoring.calibrate_errors(residuals, series.scored, scorer.config)
        scorer = scorer.replace(calibration=errors._replace(peers=peers))
    return scorer, score_series(scorer, series, ["score"], devices)["score"][judged]


def _calibrate_evidence(scorer: Scorer, normal: TrainingData, devices: ParallelConfig) -> tuple[Scorer, np.ndarray]:
    """Each period is judged by relations that were fitted to the others, as new rows will be.

    Relations and sizes come from a sample, and the threshold and the longest rests from all rows.
    """
    portion, every_fold = _portion(normal.series, scorer.warm_up), folds(normal.series, _FOLDS)
    series, blank = normal.series.rows(portion), scorer.calibration
    assert isinstance(blank, evidence.Evidence)
    fold, sampled = every_fold[portion], _sample(series)
    low, span = (np.asarray(part) for part in scorer.scaling[:2])
    if not scorer.config.accept_after:
        readings = _scaled(series.rows(sampled), scorer.scaling)[:, series.scored]
        after = evidence.acceptance_rows(readings, fold[sampled], normal.schema.row_seconds)
        scorer = scorer.replace(config=dataclasses.replace(scorer.config, accept_after=after))
    config = scorer.config
    measure = functools.partial(_by_period, scorer, series, fold, devices)

    parts = [[part[sampled[rows]] for part in found] for rows, found in measure([blank] * _FOLDS, ["inputs", "score"])]
    inputs, scores = map(np.concatenate, zip(*parts, strict=True))
    warm = ~np.isnan(scores)
    _require_rows(int(warm.sum()), scorer)
    inputs, periods = inputs[warm], fold[sampled][warm]
    readings = inputs[:, : len(low)]
    lowest, highest = (np.where(normal.series.seen, (end - low) / span, 0.5) for end in normal.series.extent)
    blank = evidence.with_instruments(blank, readings, lowest, highest, config)
    groups = scoring.group_sensors(readings)
    kept = [others if others.any() else ~others for others in periods != np.arange(_FOLDS)[:, None]]
    by_fold = [evidence.fit_relations(blank, inputs[rows], periods[rows], groups, config) for rows in kept]
    whole = evidence.fit_relations(blank, inputs, periods, groups, config)

    channels = [
        np.stack([np.where(np.isnan(judged), np.nan, part)[sampled[rows]] for part in found], axis=1)
        for rows, (judged, *found) in measure(by_fold, ["sensor_scores", *(it.name for it in evidence.CHANNELS)])
    ]
    whole = evidence.fit_channels(whole, np.concatenate(channels), fold[sampled], config)
    by_fold = [whole._replace(peers=own.peers, forecasts=own.forecasts, level=own.level) for own in by_fold]

    every_score, longest, outputs = [], np.zeros(len(low), np.float32), ["score", evidence.CHANNELS[-1].name]
    for _, (score, standing) in _by_period(scorer, normal.series, every_fold, devices, by_fold, outputs):
        every_score.append(score)
        longest = np.maximum(longest, standing.max(0))
    whole = evidence.with_rests(whole, longest, len(normal.series) // config.block_rows)
    return scorer.replace(calibration=whole), np.concatenate(every_score)


def _by_period(
    scorer: Scorer,
    series: Series,
    fold: Int[np.ndarray, " time"],
    devices: ParallelConfig,
    by_fold: Sequence[evidence.Evidence],
    names: Sequence[str],
) -> Iterator[tuple[slice, list[np.ndarray]]]:
    """One pass over the series, in which the calibration changes with the period."""
    feed = Feed(scorer, devices)
    for first, end in itertools.pairwise(np.flatnonzero(np.diff(fold, prepend=-1, append=-1)).tolist()):
        feed.use(scorer.replace(calibration=by_fold[fold[first]]))
        for rows, outputs in feed.score(series, names, first, end):
            yield rows, list(outputs.values())


def _scaled(series: Series, scaling: scoring.Scaling) -> Float[np.ndarray, "time sensor"]:
    return np.where(series.observed, scaling.apply(series.values), np.nan)


def _sample(series: Series, cells: int = _SAMPLE_CELLS) -> Bool[np.ndarray, " time"]:
    rows, sensors = series.values.shape
    return np.random.default_rng(0).permutation(rows) < max(cells // sensors, _LEAST_SAMPLE)


def _portion(series: Series, warm_up: int) -> Bool[np.ndarray, " time"]:
    """Random stretches, each much longer than the warm-up, that hold enough rows to sample from."""
    rows, sensors = series.values.shape
    length = 32 * max(warm_up, 8)
    wanted = max(4 * _SAMPLE_CELLS // sensors, _LEAST_STRETCHES * length)
    chosen = np.random.default_rng(0).permutation(-(-rows // length)) * length < wanted
    return np.repeat(chosen, length)[:rows]


def _require_rows(scored: int, scorer: Scorer) -> None:
    if scored < _LEAST_SCORES:
        raise InputError(
            f"Too few rows: {scored} get a score to calibrate on, and {_LEAST_SCORES} must. The first "
            f"{scorer.warm_up:,} of a run, or after a gap, get none. Give more data."
        )
