import numpy as np
import pytest

from jgdn.scoring import blame, relate

# Sensors 0 to 3 follow one flow, 4 to 7 another, and 8 nothing.
CHANCE = np.random.default_rng(0)
NORMAL = np.repeat(CHANCE.random((2000, 3)), [4, 4, 1], axis=1) + CHANCE.normal(0, 0.005, (2000, 9))
GROUPS = {"one group": [range(9)], "padded groups": [[4, 5, 6, 7, 9], [8, 0, 1, 2, 3]]}


@pytest.fixture(params=GROUPS)
def judge(request):
    peers = relate(NORMAL, np.array(GROUPS[request.param]), np.zeros(9))

    def judge(offsets, suspects, untrusted=(), mispredicted=()):
        observed, expected = NORMAL[:4].copy(), NORMAL[:4].copy()
        observed[:, list(offsets)] += [list(offsets.values())]
        expected[:, list(mispredicted)] += 0.2
        return blame(peers, observed, expected, ~np.isin(range(9), untrusted), suspects)

    return judge


def test_the_wrong_sensor_is_found_wherever_it_ranks(judge):
    assert judge({2: 0.3}, [0, 2, 1]) == ([2], {0: 2, 1: 2})
    assert judge({2: 0.3}, [0, 1]) == ([2], {0: 2, 1: 2})


def test_two_wrong_sensors_each_get_their_own_victims(judge):
    wrong, misled_by = judge({1: 0.5, 6: -0.3}, [0, 7, 1, 6])
    assert (set(wrong), misled_by) == ({1, 6}, {0: 1, 7: 6})


def test_no_suspect_is_excused_without_a_sensor_that_misled_it(judge):
    assert judge({1: 0.3, 8: 0.1}, [1, 8]) == ([1], {})
    assert judge({}, [4], mispredicted=[4]) == ([], {})


def test_a_sensor_that_is_missing_or_known_to_be_off_is_no_evidence(judge):
    assert judge({3: np.nan, 2: 9}, [0, 1], untrusted=[2, 3]) == ([], {})
