"""Fitting `ops.Relations` to normal rows, on the host."""

import numpy as np
from jaxtyping import Float, Int

from jgdn.ops import Relations

_LARGEST_GROUP, _MEAN_GROUP = 128, 100
# In squared training ranges: no relation between sensors is trusted to more than 1% of a range.
_RIDGE = 1e-4


def unrelated(sensors: int, columns_each: int = 1) -> Relations:
    """Of the right shape, but it moves no value."""
    groups, members = _group_shape(sensors)
    ones = np.ones((groups, members * columns_each), np.float32)
    return Relations(0 * ones.astype(np.int32), 0 * ones, ones, np.zeros((*ones.shape, ones.shape[1]), np.float32))


def relate(
    rows: Float[np.ndarray, "row column"],
    members: Int[np.ndarray, "group member"],
    distrust: Float[np.ndarray, " column"],
) -> Relations:
    """`distrust` is a variance for each column, of noise that tells nothing of the others."""
    mean, covariances = rows.mean(0, np.float64), []
    for group in members:
        columns = group.clip(max=len(mean) - 1)
        centred = (rows[:, columns] - mean[columns]) * (group < len(mean))
        covariances.append(centred.T @ centred / len(centred) + np.diag(_RIDGE + distrust[columns]))
    precision = np.linalg.inv(np.array(covariances))
    scale = np.sqrt(np.diagonal(precision, axis1=1, axis2=2))
    parts = mean.take(members, mode="clip"), scale, precision / scale[:, :, None] / scale[:, None]
    return Relations(members.astype(np.int32), *(part.astype(np.float32) for part in parts))


def group_sensors(values: Float[np.ndarray, "row sensor"]) -> Int[np.ndarray, "group member"]:
    """Groups in which correlated sensors stay together, padded with the number of sensors."""
    sensors = values.shape[1]
    groups, members = _group_shape(sensors)
    if groups == 1:
        return np.arange(sensors)[None]
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    centred = values - values.mean(0)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
    tree = hierarchy.linkage(squareform((1 - np.abs(unit.T @ unit)).clip(0), checks=False), "average")
    order = hierarchy.leaves_list(tree)
    # How far the sensors up to each place in that order are from those after it. The end is the best place to part.
    apart = np.append(squareform(hierarchy.cophenet(tree))[order[:-1], order[1:]], np.inf)

    table, first = np.full((groups, members), sensors), 0
    for group in range(groups):
        least = max(sensors - first - (groups - group - 1) * members, members // 2)
        choices = apart[min(first + least, sensors) - 1 : first + members]
        end = min(first + least, sensors) + int(choices.argmax())
        table[group, : end - first], first = order[first:end], end
    return table


def _group_shape(sensors: int) -> tuple[int, int]:
    """Several groups have room to spare, so that they can part where the plant does."""
    return (1, sensors) if sensors <= _LARGEST_GROUP else (-(-sensors // _MEAN_GROUP), _LARGEST_GROUP)
