"""VUS-PR and VUS-ROC (Paparrizos et al., 2022), as TSB-AD computes them."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int, Shaped

from jgdn.errors import InputError
from jgdn.evaluation.metrics import as_flags, ranks
from jgdn.runs import runs_of

_THRESHOLDS = 250


class Volume(NamedTuple):
    """The areas under both curves, for each buffer length from 0."""

    pr_areas: Float[np.ndarray, " buffer"]
    roc_areas: Float[np.ndarray, " buffer"]

    @property
    def pr(self) -> float:
        return float(self.pr_areas.mean())

    @property
    def roc(self) -> float:
        return float(self.roc_areas.mean())


def volume_under_surface(
    labels: Shaped[np.ndarray, " time"], score: Float[np.ndarray, " time"], window: int = 100
) -> Volume:
    """Rows just outside an event earn part of a hit, over buffers of up to `window` rows.

    Rows with no score rank last. NaN unless there are both normal and anomalous rows.
    """
    labels = as_flags(labels, score)
    if window < 0:
        raise InputError(f"window must be at least 0, not {window}.")
    if labels.all() or not labels.any():
        return Volume(*np.full((2, window + 1), np.nan))
    # Each row is known by the first threshold that flags it, so one histogram gives a sum for every threshold.
    level = _levels(ranks(score))
    flagged, hits = _up_to(level), _up_to(level[labels])
    starts, ends = runs_of(labels).T
    near, nearest, second = _distances(labels, starts, ends, window // 2)

    areas = np.empty((2, window + 1))
    for length in range(window + 1):
        reach = length // 2
        within = np.searchsorted(nearest, reach, "right")
        # One event gives at least sqrt(1/2), so two always reach the cap of 1.
        soft = np.where(second[:within] <= reach, 1, np.sqrt(1 - nearest[:within] / max(length, 1)))
        credit = _up_to(level[near[:within]], soft)
        true, positives = hits + credit, hits[-1] + credit / 2
        zones = _up_to(_zone_levels(level, starts - reach, ends + reach))
        recall = np.concatenate([[0], np.minimum(true / positives, 1) * zones / zones[-1], [1]])
        fall_out = np.concatenate([[0], (flagged - true) / (len(labels) - positives), [1]])
        areas[:, length] = np.diff(recall)[:-1] @ (true / flagged), np.trapezoid(recall, fall_out)
    return Volume(*areas)


def _levels(rank: Int[np.ndarray, " time"]) -> Int[np.ndarray, " time"]:
    thresholds = np.sort(-rank)[np.linspace(0, len(rank) - 1, _THRESHOLDS).astype(int)]
    return np.searchsorted(thresholds, -rank)


def _up_to(level: Int[np.ndarray, " row"], weights: Float[np.ndarray, " row"] | None = None) -> np.ndarray:
    return np.bincount(level, weights, _THRESHOLDS).cumsum()


def _distances(
    labels: Bool[np.ndarray, " time"], starts: Int[np.ndarray, " event"], ends: Int[np.ndarray, " event"], reach: int
) -> tuple[Int[np.ndarray, " near"], Float[np.ndarray, " near"], Float[np.ndarray, " near"]]:
    """The normal rows within reach of an event, nearest first, and how far their two nearest events are."""
    rows = np.flatnonzero(~labels)
    earlier = np.searchsorted(ends, rows)
    behind, ahead = np.append([-np.inf] * 2, ends), np.append(starts, [np.inf] * 2)
    distances = [rows - behind[earlier + step] for step in (0, 1)] + [ahead[earlier + step] - rows for step in (0, 1)]
    nearest, second, *_ = np.sort(distances, axis=0)
    order = np.argsort(nearest)[: (nearest <= reach).sum()]
    return rows[order], nearest[order], second[order]


def _zone_levels(
    level: Int[np.ndarray, " time"], starts: Int[np.ndarray, " event"], ends: Int[np.ndarray, " event"]
) -> Int[np.ndarray, " zone"]:
    """The first threshold that flags a row of each zone. Widened events that share a row are one zone."""
    apart = starts[1:] > ends[:-1]
    edges = np.column_stack([starts[np.append(True, apart)], ends[np.append(apart, True)] + 1]).clip(0, len(level))
    return np.minimum.reduceat(np.append(level, _THRESHOLDS), edges.ravel())[::2]
