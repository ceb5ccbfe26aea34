import jax
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jgdn import scoring
from jgdn.data import Series
from jgdn.detector.chunks import as_chunk
from tests.support import assert_close

block_medians = jax.jit(scoring.block_medians)


@pytest.mark.parametrize("size", [2, 3, 10, 40])
@given(seed=st.integers(0, 1000), count=st.integers(1, 16))
def test_medians_of_whole_blocks_within_segments_in_any_chunks(size, seed, count):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.integers(0, 9, (130, 2))).mask(random.random((130, 2)) < 0.3)
    series = Series.of(frame.to_numpy(float), np.isin(np.arange(130), [0, *random.integers(0, 130, 2)]))
    state, medians, starts = scoring.start_blocks(size, 2), [], []
    for first in range(0, 130, count):
        state, blocks = block_medians(
            state, as_chunk(series, first, 16)._replace(count=np.int32(min(count, 130 - first)))
        )
        medians += list(np.asarray(blocks.chunk.values)[: blocks.chunk.count])
        starts += list(np.asarray(blocks.chunk.starts)[: blocks.chunk.count])

    segment = series.starts.cumsum()
    groups = frame.groupby([segment, frame.groupby(segment).cumcount() // size])
    expected = groups.median()[groups.size() == size]
    assert_close(np.array(medians), expected.to_numpy())
    assert starts == [block == 0 for _, block in expected.index]
