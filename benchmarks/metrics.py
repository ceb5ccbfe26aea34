"""The measure that the accuracy benchmarks share."""

import numpy as np
from jaxtyping import Float, Shaped
from sklearn.metrics import average_precision_score


def average_precision(labels: Shaped[np.ndarray, " time"], score: Float[np.ndarray, " time"]) -> float:
    """Row by row, with no point adjustment. Rows with no score rank last."""
    return float(average_precision_score(labels, np.nan_to_num(score, nan=np.nanmin(score) - 1)))
