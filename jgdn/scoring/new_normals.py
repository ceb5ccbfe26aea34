"""The lasting changes that the detector stopped alarming at."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float

from jgdn.scoring.runs import spells

_BRIEF = 8


@dataclasses.dataclass(frozen=True)
class NewNormal:
    """From `start_row` to `end_row`, included, a sensor was judged by its recent past. `reading` is its median then."""

    sensor: str
    start_row: int
    end_row: int
    reading: float


def find_new_normals(
    accepted: Bool[np.ndarray, "time sensor"],
    observed: Float[np.ndarray, "time sensor"],
    sensors: Sequence[str],
    gap: int,
) -> list[NewNormal]:
    """In order of their start. A sensor's spells with no more than `gap` rows between them are one.

    A brief spell is chance, not a lasting change, and is left out unless the data ends in it.
    """
    found = []
    for column in np.flatnonzero(accepted.any(0)).tolist():
        for run in spells(accepted[:, column] & ~np.isnan(observed[:, column]), gap):
            if len(run) > gap // _BRIEF or run[-1] == len(accepted) - 1:
                found.append(
                    NewNormal(sensors[column], int(run[0]), int(run[-1]), float(np.median(observed[run, column])))
                )
    return sorted(found, key=lambda change: change.start_row)
