"""Figures that a plant would get: row by row, at the detector's own threshold, and with no point adjustment."""

import dataclasses

import numpy as np
from jaxtyping import Bool, Float, Int, Shaped
from sklearn.metrics import average_precision_score

from jgdn.errors import InputError
from jgdn.runs import runs_of


@dataclasses.dataclass(frozen=True)
class Counts:
    """What the alarms did. The counts of several runs add up.

    An event is a run of anomalous rows, and is found if any of them alarms. A false alarm is a run of alarms that
    touches no event. A share with nothing to count is NaN, but precision is 0 where nothing alarms.
    """

    anomalous_rows: int
    normal_rows: int
    true_positives: int
    false_positives: int
    events: int
    events_found: int
    rows_of_events_found: int
    false_alarms: int
    delay_rows: int
    # The sum over events of delay / length, in which a miss counts as 1.
    delay_shares: float

    @property
    def precision(self) -> float:
        return self.true_positives / max(self.true_positives + self.false_positives, 1)

    @property
    def recall(self) -> float:
        return share(self.true_positives, self.anomalous_rows)

    @property
    def f1(self) -> float:
        return self._f1(self.true_positives)

    @property
    def point_adjusted_f1(self) -> float:
        """As if every row of a found event had alarmed. That takes the labels, so no plant gets this figure."""
        return self._f1(self.rows_of_events_found)

    @property
    def composite_f1(self) -> float:
        """Of precision over rows and recall over events (Garg et al., 2021)."""
        found = share(self.events_found, self.events)
        return 2 * self.precision * found / ((self.precision + found) or 1)

    @property
    def delay(self) -> float:
        """The mean number of rows from the start of a found event to its first alarm."""
        return share(self.delay_rows, self.events_found)

    @property
    def normal_rows_flagged(self) -> float:
        return share(self.false_positives, self.normal_rows)

    @property
    def batadal_score(self) -> float:
        """S = (1 - mean(delay / length)) / 2 + (TPR + TNR) / 4 (Taormina et al., 2018)."""
        return (1 - share(self.delay_shares, self.events)) / 2 + (self.recall + 1 - self.normal_rows_flagged) / 4

    def _f1(self, hits: int) -> float:
        return share(2 * hits, hits + self.false_positives + self.anomalous_rows)


@dataclasses.dataclass(frozen=True)
class Figures(Counts):
    average_precision: float


def measure(
    labels: Shaped[np.ndarray, " time"], score: Float[np.ndarray, " time"], alarm: Shaped[np.ndarray, " time"]
) -> Figures:
    """The figures of one run. A row with no score counts as one that does not alarm.

    >>> figures = measure(np.array([0, 1, 1, 0, 0]), np.array([0.0, 3, 1, 0, 2]), np.array([0, 1, 0, 0, 1]))
    >>> figures.f1, figures.events_found, figures.false_alarms
    (0.5, 1, 1)
    """
    labels, alarm = as_flags(labels, score), as_flags(alarm, score, "alarms")
    starts, ends = runs_of(labels).T
    delays, lengths = _rows_until(alarm, starts), ends - starts + 1
    found = delays < lengths
    first_alarms, last_alarms = runs_of(alarm).T
    return Figures(
        anomalous_rows=int(labels.sum()),
        normal_rows=int((~labels).sum()),
        true_positives=int((alarm & labels).sum()),
        false_positives=int((alarm & ~labels).sum()),
        events=len(starts),
        events_found=int(found.sum()),
        rows_of_events_found=int(lengths[found].sum()),
        false_alarms=int((_rows_until(labels, first_alarms) > last_alarms - first_alarms).sum()),
        delay_rows=int(delays[found].sum()),
        delay_shares=float(np.minimum(delays / lengths, 1).sum()),
        average_precision=average_precision(labels, score),
    )


def average_precision(labels: Shaped[np.ndarray, " time"], score: Float[np.ndarray, " time"]) -> float:
    """Rows with no score rank last. NaN where no row is anomalous."""
    labels = as_flags(labels, score)
    return float(average_precision_score(labels, ranks(score))) if labels.any() else np.nan


def ranks(score: Float[np.ndarray, " time"]) -> Int[np.ndarray, " time"]:
    """The order of the scores, with ties kept and NaN lowest. Unlike scores, ranks are always finite."""
    return np.unique(np.where(np.isnan(score), -np.inf, score), return_inverse=True)[1]


def share(part: float, whole: float) -> float:
    return part / whole if whole else np.nan


def as_flags(
    given: Shaped[np.ndarray, " time"], score: Float[np.ndarray, " time"], kind: str = "labels"
) -> Bool[np.ndarray, " time"]:
    if np.shape(given) != np.shape(score) or not np.isin(given, (0, 1)).all():
        raise InputError(f"The {kind} must be one 0 or 1 for each of the {len(score):,} scores.")
    return np.asarray(given, bool)


def _rows_until(flags: Bool[np.ndarray, " time"], starts: Int[np.ndarray, " start"]) -> Int[np.ndarray, " start"]:
    """From each start to the next true value, or past the end."""
    marked = np.append(np.flatnonzero(flags), len(flags))
    return marked[np.searchsorted(marked, starts)] - starts
