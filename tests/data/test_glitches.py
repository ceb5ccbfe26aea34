import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from jgdn.data import Series, without_glitches


def holes(values):
    series = Series.of(values, np.arange(len(values)) == 0)
    return np.argwhere(~without_glitches(series, "ab").observed).tolist()


@given(
    rows=st.sampled_from([600, 25_000]),
    wild=st.dictionaries(st.integers(0, 599), st.sampled_from([-9999.0, 32767.0, 1e30, np.nan]), max_size=5),
)
def test_wild_readings_become_holes_and_no_others(rows, wild):
    values = np.random.default_rng(0).normal(50, 10, (rows, 2))
    values[list(wild), 1] = list(wild.values())
    assert holes(values) == [[row, 1] for row in sorted(wild)]


def test_a_rare_state_and_a_heavy_tail_are_no_glitches():
    values = np.stack([1000.0 * (np.arange(5000) == 7), np.random.default_rng(0).lognormal(0, 2, 5000)], axis=1)
    assert holes(values) == []


def test_a_long_outage_is_a_glitch_but_a_long_excursion_is_not():
    values = np.random.default_rng(0).normal(size=(5000, 2))
    values[100:130] = np.stack([np.full(30, -9999), np.linspace(900, 1000, 30)], axis=1)
    assert holes(values) == [[row, 0] for row in range(100, 130)]
