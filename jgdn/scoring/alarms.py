"""Scores to alarms, with hysteresis and a shortest alarm."""

from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int


class AlarmRule(NamedTuple):
    """An alarm begins once `shortest` scores in a row are above `threshold`, and ends at or below `release`."""

    threshold: Float[ArrayLike, ""] = np.float32(np.inf)
    release: Float[ArrayLike, ""] = np.float32(np.inf)
    shortest: Int[ArrayLike, ""] = np.int32(1)


class AlarmState(NamedTuple):
    """Whether the alarm is on, and how many scores in a row were above the threshold, up to `shortest`."""

    on: Bool[ArrayLike, "..."] = np.False_
    above: Int[ArrayLike, "..."] = np.int32(0)


def follow_alarms(rule: AlarmRule, state: AlarmState, score: Float[Array | np.ndarray, " row"]) -> AlarmState:
    """The state after each row. A row with no score neither begins nor ends an alarm.

    It takes NumPy arrays too, so that the search for a threshold needs no compiling.

    >>> rule = AlarmRule(np.float32(4), np.float32(1), np.int32(2))
    >>> follow_alarms(rule, AlarmState(), np.array([5.0, 0, 5, 5, 2, 1, 2])).on.astype(int).tolist()
    [0, 0, 0, 1, 1, 0, 0]
    """
    xp = score.__array_namespace__()
    running_max = np.maximum.accumulate if xp is np else jax.lax.cummax
    row = xp.arange(1, len(score) + 1, dtype=xp.int32)
    above = row - running_max(xp.where(score > rule.threshold, -xp.asarray(state.above), row))
    # The latest row that began or ended an alarm decides. Its lowest bit says which it did.
    before = xp.asarray(state.on, dtype=xp.int32)
    turns = xp.where(above >= rule.shortest, 2 * row + 1, xp.where(score <= rule.release, 2 * row, before))
    return AlarmState(running_max(turns) % 2 == 1, xp.minimum(above, rule.shortest))
