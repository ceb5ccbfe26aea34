"""The papers' protocols. Each uses the test labels or later test rows, so no plant gets these figures."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float, Shaped
from sklearn.metrics import precision_recall_curve

from jgdn.evaluation.metrics import as_flags, ranks
from jgdn.runs import runs_of

# As in the code that GDN's authors released.
_GDN_FLOOR, _GDN_SMOOTHING, _GDN_THRESHOLDS = 0.01, 4, 400


class Best(NamedTuple):
    """The figures at the threshold with the highest F1. NaN where no row is anomalous."""

    precision: float = np.nan
    recall: float = np.nan
    f1: float = np.nan


def point_adjusted(labels: Shaped[np.ndarray, " time"], values: Shaped[np.ndarray, " time"]) -> np.ndarray:
    """Every row of an event takes the event's largest score, or its alarm if it has any.

    >>> point_adjusted(np.array([1, 1, 0, 1]), np.array([0, 1, 1, 0])).tolist()
    [1, 1, 1, 0]
    """
    labels, adjusted = as_flags(labels, values), np.array(values)
    starts, ends = runs_of(labels).T
    lengths = ends - starts + 1
    adjusted[labels] = np.fmax.reduceat(adjusted[labels], lengths.cumsum() - lengths).repeat(lengths)
    return adjusted


def best_threshold(labels: Shaped[np.ndarray, " time"], score: Float[np.ndarray, " time"]) -> Best:
    """Over every threshold. Rows with no score rank last."""
    labels = as_flags(labels, score)
    return _best(*precision_recall_curve(labels, ranks(score))[:2]) if labels.any() else Best()


def gdn_test_scores(errors: Float[np.ndarray, "time sensor"]) -> Float[np.ndarray, " time"]:
    """Scores from scaled forecast errors as GDN's code has them: by the median and range of the test file itself."""
    frame = pd.DataFrame(np.abs(errors), dtype=float)
    low, median, high = frame.quantile([0.25, 0.5, 0.75]).to_numpy()
    deviations = ((frame - median) / (high - low + _GDN_FLOOR)).fillna(0).loc[:, frame.notna().any()]
    return deviations.rolling(_GDN_SMOOTHING).mean().max(axis=1).fillna(0).to_numpy()


def gdn_best_threshold(labels: Bool[np.ndarray, " time"], score: Float[np.ndarray, " time"]) -> Best:
    """Over the 400 evenly spaced ranks that GDN's code tries."""
    if not labels.any():
        return Best()
    passed_over = (np.arange(_GDN_THRESHOLDS) / _GDN_THRESHOLDS * len(score)).astype(int)
    hits = labels[np.argsort(score, kind="stable")][::-1].cumsum()[::-1][passed_over]
    return _best(hits / (len(score) - passed_over), hits / labels.sum())


def _best(precision: Float[np.ndarray, " threshold"], recall: Float[np.ndarray, " threshold"]) -> Best:
    f1 = 2 * precision * recall / np.maximum(precision + recall, np.finfo(float).tiny)
    return Best(*(float(figure[f1.argmax()]) for figure in (precision, recall, f1)))
