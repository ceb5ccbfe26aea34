"""Thinning a series of any length to a few hundred bins, in a way that hides no spike."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float, Int

from jgdn.scoring import Moment, Stretch


class Envelope:
    """The lowest and highest value in each bin of `width` rows, for some fields of a `Stretch`.

    The width doubles whenever there would be more than `most` bins. `moments` has each bin's first row, and
    `last` is the last of all.
    """

    def __init__(self, fields: Sequence[str], most: int) -> None:
        self._fields, self._most, self._columns = fields, most, slice(None)
        self.width, self.rows = 1, 0
        self.low: dict[str, Float[np.ndarray, "bin ..."]] = {}
        self.high: dict[str, Float[np.ndarray, "bin ..."]] = {}
        self.moments: list[Moment] = []

    def add(self, stretch: Stretch) -> "Envelope":
        if not len(stretch):
            return self
        # The first row of each bin so far, and then every new row.
        earlier, end = np.arange(0, self.rows, self.width), self.rows + len(stretch)
        while end > self._most * self.width:
            self.width *= 2
        cuts = np.union1d(0, np.arange(-self.rows % self.width, len(stretch), self.width))
        bins = np.concatenate([earlier, self.rows + cuts]) // self.width
        firsts = np.flatnonzero(np.diff(bins, prepend=-1))
        for name in self._fields:
            values = getattr(stretch, name)
            values = values[:, self._columns] if values.ndim == 2 else values
            for ends, pick in ((self.low, np.fmin), (self.high, np.fmax)):
                new = _reduce(pick, values, cuts)
                ends[name] = _reduce(pick, np.concatenate([ends.get(name, new[:0]), new]), firsts)
        moments = self.moments + [stretch.moment(cut) for cut in cuts.tolist()]
        self.moments, self.rows = [moments[first] for first in firsts.tolist()], end
        self.last = stretch.moment(-1)
        return self

    def narrow(self, columns: list[int]) -> "Envelope":
        """Keep these sensors alone."""
        self._columns = columns  # type: ignore[assignment]
        for ends in (self.low, self.high):
            ends.update({name: part[:, columns] for name, part in ends.items() if part.ndim == 2})
        return self


def _reduce(pick: np.ufunc, values: np.ndarray, firsts: Int[np.ndarray, " bin"]) -> np.ndarray:
    """As `reduceat`, which is many times slower down the rows of a wide array."""
    return np.array([pick.reduce(part) for part in np.split(values, firsts[1:])])
