"""The simple baselines' rules: each learns from scaled normal rows, and then says how strange a row is."""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from sklearn.covariance import empirical_covariance
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from jgdn.data import Series
from jgdn.scoring import ScoringConfig, calibrate_errors

_VARIANCE_KEPT = 0.95
# In squared training ranges. With less, a sensor that is merely rounded differently holds the alarm.
_RIDGE = 1e-3
_NEIGHBOURS = 5


class Strangeness(NamedTuple):
    """`shares` say which sensors make a row strange, and `errors` how far each is from what was expected."""

    score: Float[np.ndarray, " time"]
    shares: Float[np.ndarray, "time sensor"] | None = None
    errors: Float[np.ndarray, "time sensor"] | None = None


# A rule is given rows whose holes are filled, and looks at no row after the one that it judges.
Rule = Callable[[Series], Strangeness]


def random(train: Series, seed: int) -> Rule:
    # With the seed alone, all series of one length would be lucky or unlucky together.
    generator = np.random.default_rng([seed, zlib.crc32(train.values.tobytes())])
    return lambda rows: Strangeness(generator.random(len(rows)), generator.random(rows.values.shape, np.float32))


def constant(train: Series, seed: int) -> Rule:
    return lambda rows: Strangeness(np.ones(len(rows)))


def last_value(train: Series, seed: int) -> Rule:
    """GDN's scoring, with the row before in place of its network."""

    def changes(rows: Series) -> Float[np.ndarray, "time sensor"]:
        known = rows.observed & ~rows.starts[:, None]
        return np.where(known, np.diff(rows.values, axis=0, prepend=np.nan), np.nan)

    usual = calibrate_errors(changes(train), train.scored, ScoringConfig())

    def rule(rows: Series) -> Strangeness:
        errors = changes(rows)
        deviations = (np.abs(errors) - usual.median) / usual.spread
        return Strangeness(np.fmax.reduce(deviations, axis=1), deviations, errors)

    return rule


def pca(train: Series, seed: int) -> Rule:
    """The squared distance from the leading components. At least one direction is always left out of them."""
    centre, axes = train.values.mean(0), np.empty((0, train.values.shape[1]))
    if np.ptp(train.values, axis=0).any():
        axes = PCA(_VARIANCE_KEPT, svd_solver="full").fit(train.values).components_[: len(centre) - 1]

    def rule(rows: Series) -> Strangeness:
        errors = rows.values - centre
        errors -= errors @ axes.T @ axes
        return Strangeness(np.square(errors).sum(1), np.square(errors), errors)

    return rule


def mahalanobis(train: Series, seed: int) -> Rule:
    """The distance from the mean, in units of the covariance."""
    centre = train.values.mean(0)
    precision = np.linalg.inv(empirical_covariance(train.values) + _RIDGE * np.eye(len(centre)))

    def rule(rows: Series) -> Strangeness:
        offsets = rows.values - centre
        shares = offsets * (offsets @ precision)
        return Strangeness(np.sqrt(shares.sum(1).clip(0)), shares)

    return rule


def nearest_neighbour(train: Series, seed: int) -> Rule:
    """The mean distance to the nearest training rows."""
    index = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(train))).fit(train.values)

    def rule(rows: Series) -> Strangeness:
        distances, nearest = index.kneighbors(rows.values)
        errors = rows.values - train.values[nearest[:, 0]]
        return Strangeness(distances.mean(1), np.square(errors), errors)

    return rule
