"""Whether the sensors that a detector suspects are an event's true causes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from jgdn.data.datasets import Event
from jgdn.scoring import rank_sensors

_TOP = 3


class CauseCounts(NamedTuple):
    """Over the events whose causes are labelled. The hit rates are sums, so the counts of several runs add up."""

    explained_events: int = 0
    explained_events_found: int = 0
    top_3_hits: int = 0
    hit_rates_100: float = 0
    hit_rates_150: float = 0


def count_causes(
    events: Sequence[Event],
    alarm: Bool[np.ndarray, " time"],
    sensor_scores: Float[np.ndarray, "time sensor"],
    sensors: Sequence[str],
) -> CauseCounts:
    """The top 3 come from an event's rows that alarm, as an operator would see them.

    HitRate at P% (Su et al., 2019) ranks by all of an event's rows, found or not. It is the share of the n causes
    that are among the first n * P / 100 sensors, rounded down.
    """

    def suspects(scores: Float[np.ndarray, "row sensor"]) -> list[str]:
        unscored = np.isnan(scores).all(0)
        return [sensors[index] for index in rank_sensors(scores) if not unscored[index]]

    counts = [CauseCounts()]
    for start, end, causes in events:
        if true := set(causes):
            scores, alarms = sensor_scores[start : end + 1], alarm[start : end + 1]
            ranked, hit = suspects(scores), not true.isdisjoint(suspects(scores[alarms])[:_TOP])
            rates = (len(true.intersection(ranked[: len(true) * cut // 100])) / len(true) for cut in (100, 150))
            counts.append(CauseCounts(1, int(alarms.any()), int(hit), *rates))
    return CauseCounts(*map(sum, zip(*counts, strict=True)))
