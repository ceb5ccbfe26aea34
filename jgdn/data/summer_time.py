"""The hour that local times repeat when summer time ends."""

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float

HOUR = 3600


def clocks_went_back(before: Float[np.ndarray, " row"], after: Float[np.ndarray, " row"]) -> Bool[np.ndarray, " row"]:
    """Where local times, in seconds since 1970, go back by half an hour or more within an hour that comes twice.

    That is on the last Sunday of October in Europe, and the first of November in North America or of April in
    Australia and New Zealand.
    """
    went_back = (before - after >= HOUR / 2) & (before // HOUR == after // HOUR)
    if went_back.any():
        time = pd.DatetimeIndex(after[went_back].astype("M8[s]"))
        in_week = np.where(time.month == 10, time.day > 24, time.month.isin([4, 11]) & (time.day < 8))
        went_back[went_back] = in_week & (time.day_of_week == 6) & time.hour.isin([1, 2, 3])
    return went_back
