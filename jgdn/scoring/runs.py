"""Runs of flagged rows, on the host."""

import numpy as np
from jaxtyping import Bool, Int


def run_edges(flags: Bool[np.ndarray, " time"]) -> Int[np.ndarray, "run 2"]:
    """The first row of each run, and the row after its last.

    >>> run_edges(np.array([True, False, True, True])).tolist()
    [[0, 1], [2, 4]]
    """
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def spells(flags: Bool[np.ndarray, " time"], gap: int) -> list[Int[np.ndarray, " row"]]:
    """The flagged rows, in groups that more than `gap` other rows keep apart.

    >>> [spell.tolist() for spell in spells(np.array([1, 0, 1, 0, 0, 1], bool), gap=1)]
    [[0, 2], [5]]
    """
    rows = np.flatnonzero(flags)
    return np.split(rows, np.flatnonzero(np.diff(rows) > gap + 1) + 1) if len(rows) else []
