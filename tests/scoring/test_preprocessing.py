import jax
import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from jgdn import scoring
from jgdn.data import Series
from jgdn.detector.chunks import as_chunk
from tests.support import assert_close

prepare = jax.jit(scoring.prepare)


@given(seed=st.integers(0, 1000), holes=st.sampled_from([0, 0.4]))
def test_scales_and_fills_from_the_past_of_the_same_segment(seed, holes):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(5, 3, (40, 3))).mask(random.random((40, 3)) < holes)
    series = Series.of(frame.to_numpy(), (random.random(40) < 0.1) | (np.arange(40) == 0))
    _, scaling = scoring.fit_scaling(*series.extent, series.mean)
    _, prepared = prepare(scaling, scoring.start_preprocessing(scaling), as_chunk(series, 0, 40))

    scaled = (frame - frame.min()) / (frame.max() - frame.min())
    segments = scaled.groupby(series.starts.cumsum())
    assert_close(prepared.values, segments.ffill().fillna(scaled.mean()).to_numpy(), 1e-5)
    assert np.array_equal(prepared.age, segments.cumcount())


def test_rounding_dust_is_not_blown_up_to_a_range():
    series = Series.of(np.array([[0.3], [0.1 + 0.2]]), np.array([True, False]))
    origin, scaling = scoring.fit_scaling(*series.extent, series.mean)
    assert (origin.item(), scaling.span.item()) == (0, 1)
