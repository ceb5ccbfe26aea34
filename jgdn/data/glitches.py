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
# In a sensor that spikes anyway, a larger spike is its nature, and leaving it out brings false alarms.
_FAR_FOR_SPIKES = 1000
_FEW = 5
# With fewer different values a sensor is discrete, and a rare state is no glitch.
_CONTINUOUS = 10
_SAMPLE = 10_000


def without_glitches(series: Series, sensors: Sequence[str]) -> Series:
    """The glitches become holes."""
    observed, found, (low, high) = series.observed, [], series.extent
    sample = np.ma.masked_invalid(series.values[:: len(series) // _SAMPLE + 1])
    # Sorting every column would cost more than the rest of reading, so most are cleared by their spread.
    spread = abs(sample - np.ma.median(sample, 0)).mean(0).filled(0)
    for column in np.flatnonzero(high > low + _FAR * spread).tolist():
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
    reach = top[:-1] - ordered[rare]
    spiky = reach > 2 * reach[0]
    gaps = np.flatnonzero(np.diff(top) > np.where(spiky, _FAR_FOR_SPIKES, _FAR) * reach)
    if not len(gaps):
        return np.inf
    wild = top[gaps[0] + 1 :]
    # A longer excursion with changing values is the process, and no code for a failed reading.
    return top[gaps[0]] if len(wild) <= max(rare // 10, _FEW) or wild[0] == wild[-1] else np.inf
