"""From what the sensors did in an alarm to ranked suspects, each with a verdict."""

import numpy as np
from jaxtyping import Bool, Float

from jgdn.detector.model_file import ModelContents
from jgdn.scoring import Suspect, blame, rank_by_evidence

MOST_SUSPECTS = 3


def name_suspects(
    model: ModelContents,
    evidence: Float[np.ndarray, " sensor"],
    strangest: Float[np.ndarray, "3 sensor"],
    observed: Float[np.ndarray, "row sensor"],
    expected: Float[np.ndarray, "row sensor"],
    accepted: Bool[np.ndarray, " sensor"],
) -> list[Suspect]:
    """The sensors with the most `evidence`, each after the one that misled it, if any did.

    `strangest` has the score, reading and expected value to show for each. The rows are the last up to the peak.
    """
    sensors, judged = model.schema.sensors, np.isfinite(strangest[0])
    ranked = rank_by_evidence(evidence, judged)[: min(judged.sum(), MOST_SUSPECTS)].tolist()
    ranked = ranked[:1] + [sensor for sensor in ranked[1:] if evidence[sensor] > 0]

    # A sensor at a new normal is known to have left its relations, so that is no news.
    trusted = np.isfinite(strangest[0] + observed[-1]) & (~accepted | (np.arange(len(sensors)) == ranked[0]))
    whole = np.isfinite(observed[:, trusted]).all(1)
    observed, expected = model.scaled(observed[whole]), model.scaled(expected[whole])
    wrong, misled_by = blame(model.scorer.calibration.peers, observed, expected, trusted, ranked)

    def suspect(sensor: int) -> Suspect:
        score, reading, expectation = strangest[:, sensor].tolist()
        if sensor in misled_by:
            return Suspect(sensors[sensor], score, reading, expectation, "misled", sensors[misled_by[sensor]])
        return Suspect(sensors[sensor], score, reading, expectation, "wrong" if sensor in wrong else "unusual")

    places = dict.fromkeys([*(misled_by.get(sensor, sensor) for sensor in ranked), *ranked])
    return [suspect(sensor) for sensor in list(places)[:MOST_SUSPECTS]]
