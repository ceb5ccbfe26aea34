"""Runs of alarms, and what each sensor did in them."""

import dataclasses
from typing import Literal

import numpy as np
from jaxtyping import Bool, Float, Int

from jgdn.scoring.spells import Period, Spell, Spells
from jgdn.scoring.stretch import Moment, Recent, Stretch

Status = Literal["over", "ongoing", "accepted"]


@dataclasses.dataclass(frozen=True)
class Neighbour:
    """A sensor that the model relied on: by an attention weight, or by a relation's partial correlation."""

    sensor: str
    link: Literal["attention", "relation"]
    weight: float


@dataclasses.dataclass(frozen=True)
class Suspect:
    """A sensor at its strangest row of an incident. The readings are in the user's units.

    It is `wrong` if the other sensors contradict it, `misled` if it only seems so because the sensor `misled_by` is
    wrong, and otherwise `unusual`.
    """

    sensor: str
    score: float
    observed: float
    expected: float
    verdict: Literal["wrong", "misled", "unusual"]
    misled_by: str | None = None
    neighbours: tuple[Neighbour, ...] = ()

    @property
    def spelled(self) -> tuple[str, str]:
        """The reading and the expected value, with the digits that tell them apart.

        >>> Suspect("meter", 9.0, 10_000_000_012.5, 10_000_000_003.25, "wrong").spelled
        ('10000000012.5', '10000000003.25')
        """
        sameness = abs(self.observed) / (abs(self.observed - self.expected) or np.inf)
        digits = min(4 + int(np.log10(max(10, sameness))), 15)
        return f"{self.observed:.{digits}g}", f"{self.expected:.{digits}g}"


@dataclasses.dataclass(frozen=True, kw_only=True)
class Incident(Period):
    """It is `ongoing` if the data ends in it, and `accepted` if it ended by becoming the new normal."""

    peak_row: int
    peak_time: object
    peak_score: float
    status: Status
    suspects: list[Suspect]

    @property
    def state(self) -> str:
        """The status, in a reader's words."""
        return {"over": "over", "ongoing": "still going on", "accepted": "became the new normal"}[self.status]

    @property
    def urgency(self) -> tuple[bool, float]:
        """To sort by, where not all can be shown."""
        return self.status == "ongoing", self.peak_score


@dataclasses.dataclass(eq=False)
class Dossier:
    """What is known of one incident, in a size that does not grow with its length.

    `strangest` has each sensor's score, reading and expected value at its own strangest row. `accepted` marks the
    sensors that were at a new normal before it.
    """

    accepted: Bool[np.ndarray, " sensor"]
    evidence: Float[np.ndarray, " sensor"]
    strangest: Float[np.ndarray, "3 sensor"]
    read_to: int
    peak_score: float = -np.inf
    peak: Moment = dataclasses.field(init=False)
    up_to_peak: Stretch = dataclasses.field(init=False)
    afterwards: Stretch = dataclasses.field(init=False)
    ongoing: bool = False


class IncidentFinder:
    """Smoothing delays an alarm by up to `lag` rows, so its cause is sought that far back too.

    Alarms with no more than `lag` quiet rows between them are one incident. Each has a `Dossier` as its notes, with
    the `history` rows before its peak.
    """

    def __init__(self, lag: int, history: int) -> None:
        self._lag, self._history, self._last_scored = lag, history, -1
        self._recent, self._spells = Recent(), Spells(lag)

    @property
    def open(self) -> list[Spell]:
        """The incident that later rows may still add to, if there is one."""
        return list(self._spells)

    def add(self, stretch: Stretch) -> list[Spell]:
        """The incidents that are now complete."""
        self._recent.add(stretch, keep=max(self._history, self._lag + 1))
        first = self._recent.first
        self._last_scored = int(np.max(first + np.flatnonzero(~np.isnan(stretch.score)), initial=self._last_scored))
        for spell, rows in self._spells.follow(stretch, first, stretch.alarm):
            peak = np.where(stretch.alarm[rows], stretch.score[rows], -np.inf).argmax()
            self._gather(spell, first + rows.start + int(peak))
        return self._close(sum(spell.last + self._lag + 1 < self._recent.end for spell in self._spells))

    def finish(self) -> list[Spell]:
        for spell in self._spells:
            spell.notes.ongoing = spell.last == self._last_scored
        return self._close(len(self._spells))

    def _gather(self, spell: Spell, peak: int) -> None:
        if spell.notes is None:
            accepted = np.asarray(self._recent.between(spell.first - self._lag - 1, spell.first).accepted.any(0))
            nothing = np.zeros(len(accepted)), np.full((3, len(accepted)), -np.inf)
            spell.notes = Dossier(accepted, *nothing, read_to=spell.first - self._lag)
        dossier = spell.notes
        rows = self._recent.between(dossier.read_to, spell.last + 1)
        at = np.fmax(rows.sensor_scores, -np.inf).argmax(0), np.arange(len(dossier.evidence))
        strangest = np.array([rows.sensor_scores[at], rows.observed[at], rows.expected[at]])
        dossier.strangest = np.where(strangest[0] > dossier.strangest[0], strangest, dossier.strangest)
        dossier.evidence += _evidence(rows.sensor_scores)
        dossier.read_to = spell.last + 1

        up_to_peak = self._recent.between(peak - self._history, peak + 1)
        if up_to_peak.score[-1] > dossier.peak_score:
            dossier.peak_score, dossier.peak = float(up_to_peak.score[-1]), up_to_peak.moment(-1)
            dossier.up_to_peak = up_to_peak

    def _close(self, count: int) -> list[Spell]:
        closed, self._spells[:count] = self._spells[:count], []
        for spell in closed:
            spell.notes.afterwards = self._recent.between(spell.last, spell.last + self._lag + 2)
        return closed


def rank_sensors(sensor_scores: Float[np.ndarray, "row sensor"]) -> Int[np.ndarray, " sensor"]:
    """Strangest first, by the sum of their positive scores. Sensors with no score in any row come last.

    >>> rank_sensors(np.array([[np.nan, -9, 2, 3], [np.nan, -1, 2, -5]])).tolist()
    [2, 3, 1, 0]
    """
    return rank_by_evidence(_evidence(sensor_scores), ~np.isnan(sensor_scores).all(0))


def rank_by_evidence(
    evidence: Float[np.ndarray, " sensor"], judged: Bool[np.ndarray, " sensor"]
) -> Int[np.ndarray, " sensor"]:
    """The most first, and those not `judged` last."""
    return np.argsort(np.where(judged, -evidence, np.inf), kind="stable")


def _evidence(sensor_scores: Float[np.ndarray, "row sensor"]) -> Float[np.ndarray, " sensor"]:
    return np.fmax(sensor_scores, 0).sum(0, np.float64)
