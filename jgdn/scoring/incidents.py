"""Runs of alarms, each with the sensors that deviated most."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float, Int

from jgdn.scoring.runs import spells

MOST_SUSPECTS = 3


@dataclasses.dataclass(frozen=True)
class Suspect:
    """A sensor at its strangest row of an incident. The readings are in the user's units."""

    sensor: str
    score: float
    observed: float
    expected: float


@dataclasses.dataclass(frozen=True)
class Incident:
    """`end_row` is included. Suspects come strangest first."""

    start_row: int
    end_row: int
    peak_score: float
    suspects: list[Suspect]


def rank_sensors(sensor_scores: Float[np.ndarray, "row sensor"]) -> Int[np.ndarray, " sensor"]:
    """Strangest first, by the sum of their positive scores. Sensors with no score in any row come last.

    >>> rank_sensors(np.array([[np.nan, -9, 2, 3], [np.nan, -1, 2, -5]])).tolist()
    [2, 3, 1, 0]
    """
    evidence = np.where(np.isnan(sensor_scores).all(0), -1, np.nansum(sensor_scores.clip(0), axis=0))
    return np.argsort(-evidence, kind="stable")


def find_incidents(
    alarm: Bool[np.ndarray, " time"],
    score: Float[np.ndarray, " time"],
    sensor_scores: Float[np.ndarray, "time sensor"],
    observed: Float[np.ndarray, "time sensor"],
    expected: Float[np.ndarray, "time sensor"],
    sensors: Sequence[str],
    lead: int,
) -> list[Incident]:
    """Smoothing delays an alarm by up to `lead` rows, so its cause is sought that far back too.

    Alarms with no more than `lead` quiet rows between them are one incident.
    """
    incidents = []
    for run in spells(alarm, lead):
        start, end = int(run[0]), int(run[-1])
        first = max(start - lead, 0)
        evidence = np.nan_to_num(sensor_scores[first : end + 1], nan=-np.inf)
        ranked = rank_sensors(sensor_scores[first : end + 1])
        suspects = []
        for sensor in ranked[np.isfinite(evidence.max(0)[ranked])][:MOST_SUSPECTS]:
            at = first + evidence[:, sensor].argmax(), sensor
            suspects.append(
                Suspect(sensors[sensor], *(float(part[at]) for part in (sensor_scores, observed, expected)))
            )
        incidents.append(Incident(start, end, float(score[run].max()), suspects))
    return incidents
