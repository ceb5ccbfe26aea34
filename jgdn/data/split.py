"""Which training rows are held out for validation."""

import dataclasses
import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd
from jaxtyping import Bool

from jgdn.data.series import Series
from jgdn.settings import Settings, setting

_log = logging.getLogger(__name__)

# With fewer different rows than this, repeats are how the plant behaves, not how the file was put together.
_LEAST_ORIGINALS = 200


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
    # Equal rows share a number, and numbers rise in order of first appearance.
    original, distinct = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(series.values, copy=False), index=False))
    copied = np.isin(original, original[~held_out]) & (np.diff(original, prepend=-1) == 1)
    if len(distinct) < _LEAST_ORIGINALS or 2 * copied[held_out].sum() <= held_out.sum():
        return held_out
    _log.warning(f"The data repeats itself: {len(distinct):,} rows differ. No copy of a validation row is trained on.")
    return original >= len(distinct) * (1 - share)
