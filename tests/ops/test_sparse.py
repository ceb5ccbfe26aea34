import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jgdn import ops
from tests.support import assert_close, reference, squares_and_gradients

jraph = pytest.importorskip("jraph")

RANDOM = np.random.default_rng(0)
WEIGHTS = ops.SparseGATv2Weights(
    *(jnp.asarray(RANDOM.normal(size=shape), jnp.float32) for shape in [(4, 2, 3), (2, 3)] * 2 + [(2, 3)] * 2)
)


def graph_of(nodes, senders, receivers):
    edges = jnp.asarray(receivers, jnp.int32), jnp.asarray(senders, jnp.int32)
    return jraph.GraphsTuple(jnp.asarray(nodes), None, *edges, None, np.array([len(nodes)]), np.array([len(senders)]))


@pytest.mark.reference
def test_matches_pytorch_geometric():
    recorded = reference("gatv2conv_sparse")
    senders, receivers, heads = recorded["edge_source"], recorded["edge_target"], int(recorded["heads"])

    def weights(kind):
        names = "target_weight", "target_bias", "source_weight", "source_bias", "att", "output_bias"
        parts = (recorded[f"{kind}_{name}"] for name in names)
        return ops.SparseGATv2Weights(
            *(
                part.T.reshape(part.shape[1], heads, -1) if "weight" in name else part.reshape(heads, -1)
                for name, part in zip(names, parts, strict=True)
            )
        )

    def block(weights, x):
        graph, alpha = ops.sparse_gatv2(weights, graph_of(x, senders, receivers), float(recorded["negative_slope"]))
        return graph.nodes, alpha

    (nodes, alpha), gradients = squares_and_gradients(block, weights("param"), recorded["x"])
    own, matrix = np.arange(len(nodes)), np.zeros(recorded["attention"].shape)
    np.add.at(matrix.T, (np.append(senders, own), np.append(receivers, own)), np.asarray(alpha))
    assert_close((nodes, matrix), (recorded["output"], recorded["attention"]))
    assert_close(gradients, (weights("grad"), recorded["grad_x"]))


@pytest.mark.parametrize(
    "layer",
    [lambda graph: ops.sparse_gatv2(WEIGHTS, graph)[0], lambda graph: ops.sparse_gat(graph, *graph.nodes.T[:2])],
    ids=["gatv2", "gat"],
)
def test_batching_and_padding_change_no_node_and_nodes_without_edges_give_no_nan(layer):
    features = np.random.default_rng(1).normal(size=(7, 4)).astype(np.float32)
    graphs = [graph_of(features[:4], [0, 1, 2, 2], [1, 2, 2, 1]), graph_of(features[4:], [], [])]
    padded = jraph.pad_with_graphs(jraph.batch(graphs), n_node=12, n_edge=9, n_graph=4)

    def run(graph):
        return squares_and_gradients(lambda nodes: (layer(graph._replace(nodes=nodes)).nodes,), graph.nodes)

    together, apart = run(padded), jax.tree.map(lambda *parts: np.concatenate(parts), *map(run, graphs))
    assert all(np.isfinite(part).all() for part in jax.tree.leaves(together))
    assert_close(jax.tree.map(lambda part: part[:7], together), apart)


def test_a_learned_graph_converts_under_jit_and_attends_as_gdn_does():
    random = np.random.default_rng(2)
    embeddings, nodes = (jnp.asarray(random.normal(size=(6, 4)), jnp.float32) for _ in range(2))
    neighbours = ops.top_k_neighbours(embeddings, 4, jnp.asarray(random.random((6, 6)) < 0.5))
    graph = jax.jit(ops.to_graph)(neighbours, nodes)
    assert isinstance(graph, jraph.GraphsTuple)
    assert not graph.edges.all()
    expected = ops.graph_attention(nodes[:, :1], nodes[:, 1:2], nodes[..., None], neighbours, "dense")
    assert_close(ops.sparse_gat(graph, nodes[:, 0], nodes[:, 1]).nodes, expected[..., 0])
