import numpy as np

from jgdn.scoring import Incident, Suspect, find_incidents


def test_close_alarms_merge_and_the_cause_may_come_just_before():
    sensor_scores = np.zeros((12, 3))
    sensor_scores[1, 1], sensor_scores[3, 0], sensor_scores[10, 0], sensor_scores[:, 2] = 9, 2, 7, np.nan
    observed, score = np.arange(36.0).reshape(12, 3), np.arange(12.0)
    first, second = find_incidents(np.isin(score, [2, 4, 10]), score, sensor_scores, observed, -observed, "abc", lead=1)
    assert first == Incident(2, 4, 4.0, [Suspect("b", 9.0, 4.0, -4.0), Suspect("a", 2.0, 9.0, -9.0)])
    assert (second.start_row, second.end_row, second.suspects[0].sensor) == (10, 10, "a")
