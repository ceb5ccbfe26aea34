"""The noise model of Li et al. (2023), for experiments."""

import numpy as np
from jaxtyping import Float


def add_noise(
    values: Float[np.ndarray, "time sensor"], snr_db: float, seed: int = 0
) -> Float[np.ndarray, "time sensor"]:
    """Add Gaussian noise to each column, of power mean(column^2) / 10^(snr_db / 10). Holes stay holes.

    >>> round(float(add_noise(np.full((100_000, 1), 5.0), snr_db=20).std()), 2)
    0.5
    """
    power = np.ma.masked_invalid(np.square(values, dtype=np.float64)).mean(0).filled(0)
    return values + np.random.default_rng(seed).standard_normal(values.shape) * np.sqrt(power / 10 ** (snr_db / 10))
