"""Attention over any list of edges, by segment sums. The layers take a `jraph.GraphsTuple`, padded or batched.

Every node attends to itself exactly once, whatever loops the graph lists, so a node without edges is no special case.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from jgdn.ops.adjacency import Neighbours

# A jraph.GraphsTuple. Only `to_graph` imports jraph, so everything else runs where it is missing.
Graph = Any


class SparseGATv2Weights(NamedTuple):
    target: Float[Array, "feature head channel"]
    target_bias: Float[Array, "head channel"]
    source: Float[Array, "feature head channel"]
    source_bias: Float[Array, "head channel"]
    vector: Float[Array, "head channel"]
    bias: Float[Array, "head channel"]


def to_graph(neighbours: Neighbours, nodes: Float[Array, "sensor ..."]) -> Graph:
    """A learned graph as a `jraph.GraphsTuple` with these node features, under jit too.

    It has one edge for each slot, and `edges` says which are real: an unused slot is one more loop.

    >>> graph = to_graph(Neighbours(jnp.array([[0, 1], [1, 0]]), jnp.ones((2, 2), bool)), jnp.zeros((2, 3)))
    >>> graph.senders.tolist(), graph.receivers.tolist()
    ([0, 1, 1, 0], [0, 0, 1, 1])
    """
    import jraph

    senders, receivers = neighbours.to_edges()
    sizes = jnp.array([len(nodes)]), jnp.array([len(senders)])
    return jraph.GraphsTuple(nodes, neighbours.valid.ravel(), receivers, senders, None, *sizes)


def sparse_gat(graph: Graph, target: Float[Array, " node"], source: Float[Array, " node"], slope: float = 0.2) -> Graph:
    """GDN's attention on any graph. Replaces the nodes, [node, feature], by their averages.

        out_i = sum_j softmax_j(leaky_relu(target_i + source_j)) nodes_j

    >>> graph = to_graph(Neighbours(jnp.array([[0, 1], [1, 1]]), jnp.ones((2, 2), bool)), jnp.array([[1.0], [3.0]]))
    >>> sparse_gat(graph, jnp.zeros(2), jnp.zeros(2)).nodes.ravel().tolist()
    [2.0, 3.0]
    """
    senders, receivers, counted = _with_self_loops(graph)
    logits = jnp.where(counted, jax.nn.leaky_relu(target[receivers] + source[senders], slope), -jnp.inf)
    nodes, _ = attend_over_edges(logits[:, None], jnp.asarray(graph.nodes)[senders], receivers, len(target))
    return graph._replace(nodes=nodes)


def sparse_gatv2(weights: SparseGATv2Weights, graph: Graph, slope: float = 0.2) -> tuple[Graph, Float[Array, "_ head"]]:
    """GATv2 with several heads, joined end to end (Brody, Alon and Yahav, 2022). For each head,

        t_i = x_i @ target + target_bias,    s_j = x_j @ source + source_bias
        out_i = bias + sum_j softmax_j(vector . leaky_relu(t_i + s_j)) s_j

    Returns the graph with nodes [node, head * channel], and alpha for each edge and then for each node's own loop.

    >>> graph = to_graph(Neighbours(jnp.array([[0, 1], [1, 0]]), jnp.ones((2, 2), bool)), jnp.ones((2, 5)))
    >>> wide, narrow = jnp.ones((5, 2, 3)), jnp.ones((2, 3))
    >>> sparse_gatv2(SparseGATv2Weights(wide, narrow, wide, narrow, narrow, narrow), graph)[0].nodes.shape
    (2, 6)
    """
    senders, receivers, counted = _with_self_loops(graph)
    target = jnp.einsum("nf,fhc->nhc", graph.nodes, weights.target) + weights.target_bias[None]
    source = (jnp.einsum("nf,fhc->nhc", graph.nodes, weights.source) + weights.source_bias[None])[senders]
    logits = (jax.nn.leaky_relu(target[receivers] + source, slope) * weights.vector[None]).sum(2, keepdims=True)
    nodes, alpha = attend_over_edges(
        jnp.where(counted[:, None, None], logits, -jnp.inf), source, receivers, len(target)
    )
    return graph._replace(nodes=(nodes + weights.bias[None]).reshape(len(target), -1)), alpha[..., 0]


def attend_over_edges(
    logits: Float[Array, "edge ..."], messages: Float[Array, "edge ..."], receivers: Int[Array, " edge"], nodes: int
) -> tuple[Float[Array, "node ..."], Float[Array, "edge ..."]]:
    """Each node's messages averaged by the softmax of their logits, and that softmax. Each needs a finite logit."""
    weights = jnp.exp(logits - jax.ops.segment_max(jax.lax.stop_gradient(logits), receivers, nodes)[receivers])
    total = jax.ops.segment_sum(weights, receivers, nodes)
    return jax.ops.segment_sum(weights * messages, receivers, nodes) / total, weights / total[receivers]


def _with_self_loops(graph: Graph) -> tuple[Int[Array, " edge"], Int[Array, " edge"], Bool[Array, " edge"]]:
    """Senders, receivers and which edges count: a loop for each node is appended, and listed ones are masked."""
    own = jnp.arange(len(graph.nodes))
    counted = jnp.concatenate([graph.senders != graph.receivers, jnp.ones(len(own), bool)])
    return jnp.concatenate([graph.senders, own]), jnp.concatenate([graph.receivers, own]), counted
