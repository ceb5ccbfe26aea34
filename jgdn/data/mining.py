"""Feature mining (Li et al., 2023): which sensors to leave out, and why."""

import dataclasses

import numpy as np
from jaxtyping import Bool, Float

from jgdn.data.series import Series
from jgdn.settings import Settings, setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class MiningConfig(Settings):
    drop_constant: bool = False
    drop_glitches: bool = False
    max_median_shift: float | None = setting(None, above=0)
    shift_reference: str | None = None


def reasons_to_drop(
    series: Series, held_out: Bool[np.ndarray, " time"], reference: Series | None, config: MiningConfig
) -> dict[int, str]:
    """By column."""
    reasons: dict[int, str] = {}
    if config.max_median_shift is not None:
        shift = median_shifts(series, held_out, reference)
        shifted = np.flatnonzero(shift > config.max_median_shift)
        reasons |= {int(column): f"median shifts by {shift[column]:.2f} of its range" for column in shifted}
    if config.drop_constant:
        reasons |= dict.fromkeys(np.flatnonzero(np.equal(*series.extent)).tolist(), "constant")
    reasons |= dict.fromkeys(np.flatnonzero(~series.seen).tolist(), "no readings")
    return dict(sorted(reasons.items()))


def median_shifts(
    series: Series, held_out: Bool[np.ndarray, " time"], reference: Series | None = None
) -> Float[np.ndarray, " sensor"]:
    """From the training part to `reference`, or else to the held-out part, as a share of each sensor's range."""
    low, high = series.extent
    moved = np.abs(_medians(series.rows(~held_out)) - _medians(reference or series.rows(held_out)))
    return moved / np.subtract(high, low, out=np.ones_like(low), where=high > low)


def _medians(series: Series) -> Float[np.ndarray, " sensor"]:
    columns = (values[observed] for values, observed in zip(series.values.T, series.observed.T, strict=True))
    return np.array([np.median(column) if len(column) else np.nan for column in columns])
