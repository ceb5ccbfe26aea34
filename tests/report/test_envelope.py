import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from jgdn.report.envelope import Envelope
from tests.support import assert_same, random_stretch, split


@given(rows=st.integers(1, 400), cuts=st.lists(st.integers(0, 400), max_size=9), most=st.integers(1, 40))
def test_each_bin_has_the_extremes_of_its_rows_however_they_arrive(rows, cuts, most):
    whole, envelope = random_stretch(rows, seed=most), Envelope(["score", "observed"], most)
    for stretch in split(whole, cuts):
        envelope.add(stretch)
    firsts = range(0, rows, envelope.width)
    assert min(rows, most / 2) <= len(firsts) <= most
    assert envelope.moments == [whole.moment(first) for first in firsts]
    for name in ("score", "observed"):
        bins = [np.ma.masked_invalid(getattr(whole, name)[first : first + envelope.width]) for first in firsts]
        assert_same(envelope.high[name], np.array([np.ma.filled(part.max(0), np.nan) for part in bins]))
        assert_same(envelope.low[name], np.array([np.ma.filled(part.min(0), np.nan) for part in bins]))
