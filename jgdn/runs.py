"""Runs of flagged rows, on the host."""

import numpy as np
from jaxtyping import Bool, Int


def runs_of(flags: Bool[np.ndarray, " time"], gap: int = 0) -> Int[np.ndarray, "run 2"]:
    """The first and last row of each group of flagged rows that more than `gap` other rows keep apart.

    >>> runs_of(np.array([1, 0, 1, 0, 0, 1], bool), gap=1).tolist()
    [[0, 2], [5, 5]]
    """
    rows = np.flatnonzero(flags)
    apart = np.diff(rows, prepend=-gap - 2, append=len(flags) + gap + 1) > gap + 1
    return np.stack([rows[apart[:-1]], rows[apart[1:]]], axis=1)
