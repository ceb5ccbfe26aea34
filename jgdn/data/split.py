"""Which training rows are held out for validation."""

import dataclasses
import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd
from jaxtyping import Bool, Int

from jgdn.data.series import Series
from jgdn.settings import Settings, setting

_log = logging.getLogger(__name__)

# With fewer different rows than this, repeats are how the plant behaves, not how the file was put together.
_LEAST_ORIGINALS = 200
_FEW_COLUMNS = 8


@dataclasses.dataclass(frozen=True, kw_only=True)
class SplitConfig(Settings):
    val_fraction: float = setting(0.2, above=0, below=1)
    stride: int = setting(1, at_least=1)


def hold_out(series: Series, run_lengths: Sequence[int], share: float) -> Bool[np.ndarray, " time"]:
    """The end of every run, so that calibration sees each of them.

    Where those rows mostly copy training rows, a model could recite them and the threshold would be far too low.
    Then the end of the original rows is held out, in every copy.
    """
    held_out = np.concatenate([np.arange(length) >= length * (1 - share) for length in run_lengths])
    original = _originals(series, held_out)
    if original is None:
        return held_out
    distinct = original.max() + 1
    _log.warning(f"The data repeats itself: {distinct:,} rows differ. No copy of a validation row is trained on.")
    return original >= distinct * (1 - share)


def folds(series: Series, count: int) -> Int[np.ndarray, " time"]:
    """Equal periods, numbered from 0. In data that repeats itself, a copy belongs to the period of its original."""
    row = np.arange(len(series))
    original = _originals(series, row * count >= len(series) * (count - 1))
    place = row if original is None else original
    return place * count // (place.max() + 1)


def _originals(series: Series, late: Bool[np.ndarray, " time"]) -> Int[np.ndarray, " time"] | None:
    """Numbers that equal rows share, in order of first appearance; None unless `late` rows mostly copy others."""
    # A copy repeats every column, so a few of them clear most data.
    for columns in series.values[:, :: series.values.shape[1] // _FEW_COLUMNS + 1], series.values:
        original, distinct = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(columns, copy=False), index=False))
        copied = np.isin(original, original[~late])
        if 2 * copied[late].sum() <= late.sum():
            return None
    copied &= np.diff(original, prepend=-1) == 1
    return None if len(distinct) < _LEAST_ORIGINALS or 2 * copied[late].sum() <= late.sum() else original
