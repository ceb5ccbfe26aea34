"""Rows prepared for a baseline as for a preset, but on the host.

`jgdn.scoring` does the same in float32, and compiles for each shape. Tests hold the two together.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from jaxtyping import Bool, Int

from jgdn.data import MiningConfig, Series, SplitConfig, hold_out, reasons_to_drop
from jgdn.evaluation.problem import Problem
from jgdn.scoring import Scaling

# In training ranges. A wild reading must not overflow a square.
_FARTHEST = 1e6


def mine(problem: Problem, settings: Mapping[str, Any]) -> tuple[Series, Bool[np.ndarray, " time"], dict[int, str]]:
    """The normal runs joined, the rows held out, and the columns that feature mining drops."""
    normal = Series.join(problem.normal)
    held_out = hold_out(normal, [len(run) for run in problem.normal], SplitConfig().val_fraction)
    return normal, held_out, reasons_to_drop(normal, held_out, problem.reference(settings), MiningConfig.pick(settings))


def block_medians(series: Series, size: int) -> tuple[Series, Int[np.ndarray, " time"]]:
    """The blocks, and each row's latest whole block, or -1 where its segment has none."""
    if size == 1:
        return series, np.arange(len(series))
    age = ages(series)
    complete = age % size == size - 1
    members = (np.flatnonzero(complete)[:, None] - np.arange(size)).ravel()
    readings = pd.DataFrame(np.where(series.observed, series.values, np.nan)[members])
    medians = readings.groupby(np.arange(len(members)) // size).median().to_numpy()
    return Series.of(medians, age[complete] == size - 1), np.where(age >= size - 1, complete.cumsum() - 1, -1)


def ages(series: Series) -> Int[np.ndarray, " time"]:
    """The number of rows before each one in its segment."""
    row = np.arange(len(series))
    return row - np.maximum.accumulate(np.where(series.starts, row, 0))


def filled_and_scaled(series: Series, scaling: Scaling) -> Series:
    """A hole takes the latest reading of its segment, or the typical value before the first."""
    scaled = ((series.values - scaling.low) / scaling.span).clip(-_FARTHEST, _FARTHEST)
    known = np.where(series.observed, scaled, np.where(series.starts[:, None], scaling.typical, np.nan))
    return dataclasses.replace(series, values=np.array(pd.DataFrame(known).ffill()))
