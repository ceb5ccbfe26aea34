"""The finders against plain loops over whole series, for any split into stretches."""

import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from jgdn.scoring import IncidentFinder, NewNormalFinder, SilenceFinder
from tests.support import random_stretch, split

ROWS = 120
SPLITS = st.lists(st.integers(0, ROWS), max_size=12)


def groups(flags, gap):
    found = []
    for row in np.flatnonzero(flags):
        if found and row - found[-1][-1] <= gap + 1:
            found[-1].append(row)
        else:
            found.append([row])
    return found


@given(seed=st.integers(0, 999), cuts=SPLITS, lag=st.integers(0, 4))
def test_close_alarms_merge_and_the_cause_may_come_just_before(seed, cuts, lag):
    whole, finder = random_stretch(ROWS, seed), IncidentFinder(lag, history=7)
    spells = [*itertools.chain(*map(finder.add, split(whole, cuts))), *finder.finish()]
    for spell, rows in zip(spells, groups(whole.alarm, lag), strict=True):
        dossier, peak, first = spell.notes, max(rows, key=whole.score.__getitem__), max(rows[0] - lag, 0)
        assert (spell.start, spell.end, dossier.peak) == tuple(map(whole.moment, (rows[0], rows[-1], peak)))
        assert dossier.up_to_peak.rows.tolist() == list(range(max(peak - 7, 0), peak + 1))
        assert dossier.afterwards.rows.tolist() == list(range(ROWS))[rows[-1] : rows[-1] + lag + 2]
        assert dossier.ongoing == (rows[-1] == ROWS - 1)
        for sensor, scores in enumerate(whole.sensor_scores[first : rows[-1] + 1].T):
            assert np.isclose(dossier.evidence[sensor], sum(score for score in scores if score > 0))
            if not np.isnan(scores).all():
                at = first + np.nanargmax(scores), sensor
                assert list(dossier.strangest[:, sensor]) == [
                    whole.sensor_scores[at],
                    whole.observed[at],
                    whole.expected[at],
                ]


@given(seed=st.integers(0, 999), cuts=SPLITS)
def test_holes_longer_than_usual_are_silences(seed, cuts):
    whole, limits = random_stretch(ROWS, seed), np.array([0, 2, 1])
    finder = SilenceFinder("abc", limits, np.array([True, True, False]))
    for stretch in split(whole, cuts):
        finder.add(stretch)
    holes = [(name, rows) for name, present in zip("ab", whole.present.T, strict=False) for rows in groups(~present, 0)]
    assert {(it.sensor, it.start_row, it.end_row) for it in finder.finish()} == {
        (name, rows[0], rows[-1]) for name, rows in holes if len(rows) > limits["ab".index(name)]
    }
    assert finder.missing.tolist() == [*(~whole.present[:, :2]).sum(0), 0]


@given(seed=st.integers(0, 999), cuts=SPLITS)
def test_lasting_spells_are_new_normals(seed, cuts):
    whole, finder = random_stretch(ROWS, seed), NewNormalFinder("abc", gap=8)
    for stretch in split(whole, cuts):
        finder.add(stretch)
    assert {(it.sensor, it.start_row, it.end_row, it.reading) for it in finder.finish()} == {
        (name, rows[0], rows[-1], np.median(whole.observed[rows, column]))
        for column, name in enumerate("abc")
        for rows in groups((whole.accepted & whole.present)[:, column], 8)
        if len(rows) > 1 or rows[-1] == ROWS - 1
    }
