import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import cosine_similarity

from jgdn import ops

choose = jax.jit(ops.top_k_neighbours, static_argnums=1)


def listed(neighbours):
    return [list(row[valid]) for row, valid in zip(*map(np.asarray, neighbours), strict=True)]


def by_sorting(embeddings, k, allowed):
    order = np.argsort(-cosine_similarity(embeddings.astype(np.float64)), axis=1)
    return [[i, *[j for j in row if j != i and allowed[i, j]][:k]] for i, row in enumerate(order)]


@given(seed=st.integers(0, 1000), k=st.sampled_from([0, 3, 20]), share=st.floats(0, 1))
def test_picks_the_most_similar_allowed_others(seed, k, share):
    random = np.random.default_rng(seed)
    embeddings, allowed = random.normal(size=(9, 4)).astype(np.float32), random.random((9, 9)) < share
    assert listed(choose(embeddings, k, allowed)) == by_sorting(embeddings, k, allowed)


def test_a_plant_larger_than_one_block():
    embeddings = np.random.default_rng(0).normal(size=(600, 16)).astype(np.float32)
    assert listed(choose(embeddings, 2)) == by_sorting(embeddings, 2, np.ones((600, 600), bool))


@pytest.mark.parametrize("fill", [0.0, 1.0])
def test_a_sensor_is_its_own_first_neighbour_even_in_a_tie(fill):
    for sensor, row in enumerate(listed(choose(jnp.full((4, 3), fill), 2))):
        assert row[0] == sensor
        assert len(set(row)) == 3


def test_similarity_is_full_precision():
    with jax.default_matmul_precision("bfloat16"):
        assert "precision = [HIGHEST, HIGHEST]" in choose.lower(jnp.ones((4, 3)), 2).as_text()
