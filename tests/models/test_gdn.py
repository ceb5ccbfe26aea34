import jax
import numpy as np
import pytest

from jgdn import InputError
from jgdn.models import GDN, GDNConfig
from tests.support import assert_close

WINDOWS = np.random.default_rng(0).normal(size=(3, 5, 6)).astype(np.float32)


def build(**settings):
    model = GDN(GDNConfig(**{"embed_dim": 4, "top_k": 2, "hidden_dim": 7} | settings), tuple("abcdef"))
    random = np.random.default_rng(1)
    shapes = jax.eval_shape(lambda: model.initialise(jax.random.key(0), 6))
    return model, jax.tree.map(lambda leaf: random.normal(size=leaf.shape).astype(np.float32), shapes)


def as_in_the_paper(config, params, window):
    """One window, one edge at a time."""
    v, h = params["embedding"].astype(np.float64), window.T @ params["projection"]
    unit = v / np.linalg.norm(v, axis=1, keepdims=True)
    g = np.hstack([v * config.embedding_in_attention, h])
    a = np.vstack([params["embedding_attention"], params["feature_attention"]]).T.ravel()
    z = []
    for i in range(len(v)):
        sources = np.argsort(-unit @ unit[i])[: None if config.complete_graph else config.top_k + 1]
        logits = np.array([a @ np.hstack([g[i], g[j]]) for j in sources])
        alpha = np.ones(len(sources)) if config.uniform_attention else np.exp(np.maximum(logits, 0.2 * logits))
        z.append(np.maximum(alpha / alpha.sum() @ h[sources], 0))
    features = (v * z).reshape(1 if config.head == "joined" else len(v), -1)
    hidden = np.maximum(features @ params["hidden1"]["kernel"] + params["hidden1"]["bias"], 0)
    return (hidden @ params["output"]["kernel"] + params["output"]["bias"]).ravel()


@pytest.mark.parametrize(
    "settings",
    [{}, {"head": "shared"}, {"complete_graph": True}, {"embedding_in_attention": False}, {"uniform_attention": True}],
    ids=str,
)
def test_forecast_follows_the_paper(settings):
    model, variables = build(**settings)
    expected = np.array([as_in_the_paper(model.config, variables["params"], window) for window in WINDOWS])
    assert_close(jax.jit(model.forecast)(variables, WINDOWS), expected)


def test_allowed_and_banned_edges_shape_the_graph():
    model, variables = build(top_k=5, allowed_edges="c->a, D->a", banned_edges=[("a", "b")])
    graph = jax.jit(model.freeze)(variables)["graph"]
    sources = [set(row.tolist()) for row in graph["sources"]]
    assert sources[:3] == [{0, 2, 3}, {1, 2, 3, 4, 5}, set(range(6))]


def test_an_edge_to_no_sensor_is_refused():
    with pytest.raises(InputError, match="'cc', which is no sensor of this model. Did you mean 'c'"):
        build(banned_edges="cc->a")


def test_evaluation_uses_the_stored_neighbours():
    model, variables = build()
    frozen = jax.jit(model.freeze)(variables)
    alone = {"graph": {"sources": np.arange(6).repeat(3).reshape(6, 3), "valid": np.ones((6, 3), bool)}}
    self_only, _ = build(top_k=0)
    assert_close(jax.jit(model.forecast)(frozen | alone, WINDOWS), jax.jit(self_only.forecast)(variables, WINDOWS))
