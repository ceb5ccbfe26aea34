"""What pandas does for one column, done across its pieces. No result depends on where the cuts are."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd
from jaxtyping import Float

from jgdn.data.pieces import Pieces

Column = Pieces[pd.Series]

_MARKS_IN_A_PIECE = 16


def head(column: Iterable[pd.Series], count: int) -> pd.Series:
    """The first cells that are not empty."""
    found: list[pd.Series] = []
    for piece in column:
        found = [part for part in found if len(part)] + [piece.dropna().iloc[: count - sum(map(len, found))]]
        if sum(map(len, found)) == count:
            break
    return found[0] if len(found) == 1 else pd.concat([part for part in found if len(part)])


def extent(column: Iterable[pd.Series]) -> tuple[float, float]:
    """The lowest and the highest number, or NaN where there is none."""
    ends = np.array([(piece.min(), piece.max()) for piece in column], float)
    return float(np.fmin.reduce(ends[:, 0])), float(np.fmax.reduce(ends[:, 1]))


def steps(column: Iterable[pd.Series]) -> Column:
    """Each number less the last one before it, passing over NaN."""
    differences, last = Column(), np.full(1, np.nan)
    for piece in column:
        values = piece.to_numpy(np.float64, copy=True)
        known = ~np.isnan(values)
        numbers = np.concatenate([last, values[known]])
        values[known], last = np.diff(numbers), numbers[-1:]
        differences.append(pd.Series(values, piece.index, copy=False))
    return differences


def rises_and_falls(differences: Iterable[pd.Series]) -> tuple[int, int]:
    rises, falls = np.sum([((part > 0).sum(), (part < 0).sum()) for part in map(np.asarray, differences)], axis=0)
    return int(rises), int(falls)


def running_sum(column: Iterable[pd.Series]) -> Column:
    sums, before = Column(), 0
    for piece in column:
        sums.append(piece.cumsum() + before)
        before += piece.sum()
    return sums


def median(column: Column | list[Float[np.ndarray, " number"]], upper: bool = False) -> float | None:
    """The lower of the two middle numbers, or the `upper`. They are finite. The pieces' medians narrow the search."""
    count = sum(map(len, column))
    rank, low, high = (count - (not upper)) // 2, -np.inf, np.inf
    while count:
        left = (part[(low < part) & (part < high)] for part in map(np.asarray, column))
        pivot = _middle(np.array([_middle(part) for part in left if len(part)]))
        below, up_to = np.sum([((part < pivot).sum(), (part <= pivot).sum()) for part in map(np.asarray, column)], 0)
        if below <= rank < up_to:
            return pivot
        low, high = (low, pivot) if rank < below else (pivot, high)
    return None


def _middle(numbers: Float[np.ndarray, " number"]) -> float:
    return float(np.quantile(numbers, 0.5, method="lower"))


def sort_by(table: Pieces[pd.DataFrame], key: str) -> Pieces[pd.DataFrame]:
    """A stable sort, in which rows with the same key end up in the same piece."""
    table = table.map(lambda piece: piece.sort_values(key, kind="stable"))
    if len(table) == 1:
        return table
    stride = max(map(len, table)) // _MARKS_IN_A_PIECE + 1
    marks = np.sort(np.concatenate([piece[key].to_numpy()[::stride].copy() for piece in table]))
    cuts = marks[_MARKS_IN_A_PIECE::_MARKS_IN_A_PIECE]
    parts, members = Pieces[pd.DataFrame](), defaultdict(list)
    for piece in table:
        for bucket, part in piece.groupby(np.searchsorted(cuts, piece[key])):
            members[bucket].append(len(parts))
            parts.append(part)
    buckets = (pd.concat([parts[number] for number in members[bucket]]) for bucket in sorted(members))
    return Pieces(bucket.sort_values(key, kind="stable") for bucket in buckets)


def distinct_rows(table: Iterable[pd.DataFrame]) -> int:
    keys = Pieces(pd.DataFrame({"key": pd.util.hash_pandas_object(piece, index=False).unique()}) for piece in table)
    return sum(piece["key"].nunique() for piece in sort_by(keys, "key"))
