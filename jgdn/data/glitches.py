"""Wild readings in normal data, such as a logger's -9999. One would stretch a sensor's range until no fault shows."""

import dataclasses
import logging
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from jgdn.data.series import Series
from jgdn.errors import listing

_log = logging.getLogger(__name__)

# Glitches are at most this share of the readings, and this many times the others' range away from all of them.
_RARE, _FAR = 0.01, 20
# With fewer different values a sensor is discrete, and a rare state is no glitch.
_CONTINUOUS = 10
_SAMPLE = 10_000


def without_glitches(series: Series, sensors: Sequence[str]) -> Series:
    """The glitches become holes."""
    observed, found, (low, high) = series.observed, [], series.extent
    sample = np.ma.masked_invalid(series.values[:: len(series) // _SAMPLE + 1])
    # Sorting every column would cost more than the rest of reading, so most are cleared by their spread.
    for column in np.flatnonzero(high - low > _FAR * abs(sample - np.ma.median(sample, 0)).mean(0).filled(0)):
        values = series.values[:, column]
        ordered = np.sort(values[observed[:, column]])
        wild = observed[:, column] & ((values > _highest_sound(ordered)) | (values < -_highest_sound(-ordered[::-1])))
        if wild.any():
            observed = observed.copy() if observed is series.observed else observed
            observed[wild, column] = False
            found.append(f"{wild.sum():,} in {sensors[column]} (such as {values[wild][0]:g})")
    if found:
        _log.warning(f"Readings far from all others count as missing, unless drop_glitches is off: {listing(found)}.")
    return dataclasses.replace(series, observed=observed)


def _highest_sound(ordered: Float[np.ndarray, " reading"]) -> float:
    rare = max(int(_RARE * len(ordered)), 1)
    if len(np.unique(ordered[rare:-rare])) <= _CONTINUOUS:
        return np.inf
    top = ordered[-rare - 1 :].astype(np.float64)
    gaps = np.flatnonzero(np.diff(top) > _FAR * (top[:-1] - ordered[rare]))
    return top[gaps[0]] if len(gaps) else np.inf
