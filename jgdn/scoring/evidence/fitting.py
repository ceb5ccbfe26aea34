"""Measuring normal operation for the evidence rule, on the host. `fold` numbers each row's period of the data."""

import math

import numpy as np
from jaxtyping import Bool, Float, Int

from jgdn.scoring.config import ScoringConfig
from jgdn.scoring.evidence.calibration import CHANNELS, Evidence
from jgdn.scoring.evidence.drift import SAMPLES
from jgdn.scoring.relating import relate

Fold = Int[np.ndarray, " row"]

_DISTRUST_OF_WANDER = 10
_LONGEST_ACCEPTANCE, _SHORTEST_ACCEPTANCE, _LEAST_ACCEPTANCE_SECONDS = 1200, 200, 600
_TRIMMED = 0.99


def acceptance_rows(values: Float[np.ndarray, "row sensor"], fold: Fold, row_seconds: float | None) -> int:
    """How long a change lasts before it is the new normal: less in a plant whose levels moved even in normal data.

    It is rounded to one of a few lengths, as each needs its own compiled code.
    """
    rows = max(_LONGEST_ACCEPTANCE * (1 - _wander(values, fold, 1e-5).max()) ** 2, _SHORTEST_ACCEPTANCE)
    rows = _SHORTEST_ACCEPTANCE * 1.5 ** round(math.log(rows / _SHORTEST_ACCEPTANCE, 1.5))
    return math.ceil(max(rows, _LEAST_ACCEPTANCE_SECONDS / row_seconds if row_seconds else 0))


def fit_relations(
    evidence: Evidence,
    inputs: Float[np.ndarray, "row input"],
    fold: Fold,
    groups: Int[np.ndarray, "group member"],
    config: ScoringConfig,
) -> Evidence:
    """From readings, then forecasts. A sensor that wanders is relied on less, as its relations may be chance."""
    sensors = inputs.shape[1] // 2
    readings = np.where(groups < sensors, groups, 2 * sensors)
    members = np.concatenate([readings, readings + sensors], axis=1)
    wander = _wander(inputs, fold, 1e-9) * ("wander" not in config.without)
    distrust = _DISTRUST_OF_WANDER * wander**2 * inputs.var(0)
    peers, forecasts = relate(inputs[:, :sensors], groups, distrust[:sensors]), relate(inputs, members, distrust)
    return evidence._replace(
        peers=peers, forecasts=forecasts, level=inputs[:, :sensors].mean(0, np.float64).astype(np.float32)
    )


def with_instruments(
    evidence: Evidence,
    values: Float[np.ndarray, "row sensor"],
    low: Float[np.ndarray, " sensor"],
    high: Float[np.ndarray, " sensor"],
    config: ScoringConfig,
) -> Evidence:
    """Where readings have run away: a whole range past `low` or `high`. And which steps would be coarse."""
    margin = np.maximum(high - low, 1)
    gaps = np.diff(np.sort(values, axis=0), axis=0)
    finest = gaps.min(0, where=gaps > 0, initial=np.inf)
    # A sensor that often rests, such as a pump or a set point, takes large steps without being rounded.
    usual_step = np.median(np.abs(np.diff(values, axis=0)), axis=0)
    lively = (usual_step > 0) & ("rounding" not in config.without)
    coarse = np.where(lively, np.maximum(2 * finest, usual_step / 5).clip(config.noise_floor), np.inf)
    return evidence._replace(
        low=(low - margin).astype(np.float32), high=(high + margin).astype(np.float32), coarse=coarse.astype(np.float32)
    )


def fit_channels(
    evidence: Evidence,
    channels: Float[np.ndarray, "row channel sensor"],
    fold: Fold,
    config: ScoringConfig,
) -> Evidence:
    """Each channel's usual size, and its weight. What wandered counts less and adapts sooner."""
    seen: Bool[np.ndarray, " sensor"] = ~np.isnan(channels[:, 0]).all(0)
    spread, wander = np.zeros((2, *channels.shape[1:]))
    for index in range(len(CHANNELS) - 1):
        values = np.where(seen, channels[:, index], 0)
        squares = np.square(values.T, order="C")
        trimmed = np.minimum(squares, np.nanquantile(squares, _TRIMMED, axis=1, keepdims=True))
        wander[index] = _wander(values, fold, config.noise_floor**2) * ("wander" not in config.without)
        spread[index] = np.sqrt(np.nanmean(trimmed, axis=1) + config.noise_floor**2)
    spread[-1] = np.inf

    weights = [
        weight * (view not in config.without and (length == 1 or "averages" not in config.without))
        for view, length, weight in CHANNELS
    ]
    steadiness, scored = (1 - wander) ** 2, np.asarray(evidence.scored) & seen
    memory = (2 * np.round(SAMPLES // 2 * steadiness).clip(1) + 1) * ("drift" not in config.without)
    return evidence._replace(
        scored=scored,
        spread=spread.astype(np.float32),
        weight=(np.array(weights)[:, None] * steadiness * scored).astype(np.float32),
        memory=memory.astype(np.int32),
    )


def with_rests(evidence: Evidence, longest: Float[np.ndarray, " sensor"], rows: int) -> Evidence:
    """Evidence of a frozen sensor begins at twice its `longest` rest in `rows` normal rows, so none of those has any.

    One that rests for long tells nothing by it.
    """
    rests = np.where(20 * longest < rows, longest + 2, np.inf)
    return evidence._replace(spread=np.vstack([np.asarray(evidence.spread)[:-1], rests]).astype(np.float32))


def _wander(values: Float[np.ndarray, "row column"], fold: Fold, floor: float) -> Float[np.ndarray, " column"]:
    """The share of each column's variance that lies between the periods. NaN is a hole."""
    known = ~np.isnan(values)
    period = (fold == np.unique(fold)[:, None]).astype(values.dtype)
    counts = period @ known
    total = np.maximum(counts.sum(0), 1)
    centred = np.where(known, values - np.nansum(values, axis=0) / total, 0)
    between = ((period @ centred) ** 2 / np.maximum(counts, 1)).sum(0) / total
    return (between / ((centred**2).sum(0) / total + floor)).clip(max=1)
