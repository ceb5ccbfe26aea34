"""Telling a sensor that is wrong from those that are only mispredicted because of it, on the host.

A wrong reading puts its neighbours at odds with the rest too. Leaving it out of the relations between sensors sets
them right, while leaving out one of them does not.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from jgdn.ops import Relations

# In standard deviations of what the other sensors imply.
_WRONG, _OFF = 4, 2
_MOST_WRONG = 3
# The relations cannot tell twins apart, so within this the suspects' own order decides.
_TIE = 0.9


class Blame(NamedTuple):
    """Sensors by number: the wrong ones, worst first, and for each misled suspect the one that misled it."""

    wrong: list[int]
    misled_by: dict[int, int]


class _Fit(NamedTuple):
    """The relations of one group of sensors and its rows' residuals, in standard units."""

    coupling: Float[np.ndarray, "member member"]
    residual: Float[np.ndarray, "row member"]

    def without(self, member: int) -> "_Fit":
        """With this one no longer known: a step of Gaussian elimination."""
        share = self.coupling[member] / self.coupling[member, member]
        return _Fit(*(part - np.outer(part[:, member], share) for part in self))

    @property
    def error(self) -> Float[np.ndarray, "row member"]:
        """Each reading less what the known ones imply."""
        return self.residual / self._precision

    def size(self, errors: Float[np.ndarray, "row member"]) -> Float[np.ndarray, " member"]:
        return np.sqrt((errors**2).mean(0) * self._precision)

    @property
    def _precision(self) -> Float[np.ndarray, " member"]:
        return np.diagonal(self.coupling).clip(1e-9)


def blame(
    peers: Relations,
    observed: Float[np.ndarray, "row sensor"],
    expected: Float[np.ndarray, "row sensor"],
    trusted: Bool[np.ndarray, " sensor"],
    suspects: Sequence[int],
) -> Blame:
    """Judge a few scaled rows. Only `trusted` sensors are evidence, and they have no holes there."""
    found = Blame([], {})
    for group in dict.fromkeys(int(np.argwhere(np.asarray(peers.members) == sensor)[0, 0]) for sensor in suspects):
        members, mean, scale, coupling = (np.asarray(part)[group] for part in peers)
        known = np.append(trusted, False)[members]
        sensors, mean, scale = members[known].tolist(), mean[known], scale[known]
        coupling = coupling.astype(np.float64)
        lost = coupling[np.ix_(~known, known)]
        coupling = coupling[np.ix_(known, known)] - lost.T @ np.linalg.solve(coupling[np.ix_(~known, ~known)], lost)
        fit = _Fit(coupling, (observed[:, sensors] - mean) * scale @ coupling)
        missed = (observed - expected)[:, sensors] * scale
        wrong, misled_by = _blame_group(fit, missed, [sensors.index(it) for it in suspects if it in sensors])
        found.wrong.extend(sensors[member] for member in wrong)
        found.misled_by.update({sensors[member]: sensors[cause] for member, cause in misled_by.items()})
    return found


def _blame_group(fit: _Fit, missed: Float[np.ndarray, "row member"], suspects: list[int]) -> Blame:
    wrong: list[int] = []
    errors = [fit.error]
    while suspects and len(wrong) < _MOST_WRONG:
        sizes = fit.size(errors[-1])
        sizes[wrong] = 0
        if sizes.max() < _WRONG:
            break
        wrong.append(next((it for it in suspects if sizes[it] >= _TIE * sizes.max()), int(sizes.argmax())))
        fit = fit.without(wrong[-1])
        errors.append(fit.error)
    if not wrong:
        return Blame([], {})
    # A misled sensor reads what the sound ones imply. What is off is the model's or the relations' expectation.
    own = fit.size(errors[-1])
    off = np.fmax(fit.size(missed - errors[-1]), fit.size(errors[0] - errors[-1]))
    misled = (own < _WRONG) & (off > np.maximum(_OFF, own))
    causes = (np.diff(errors, axis=0) ** 2).sum(1).argmax(0)
    return Blame(wrong, {it: wrong[causes[it]] for it in suspects if misled[it] and it not in wrong})
