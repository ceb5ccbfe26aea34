"""Pure functions of arrays. They work under the caller's own jit, grad, vmap and pmap."""

from jgdn.ops.adjacency import Neighbours, candidate_edges, top_k_neighbours
from jgdn.ops.dropout import dropout
from jgdn.ops.gat import Implementation, attention_weights, choose_implementation, graph_attention
from jgdn.ops.windows import gather_windows

__all__ = [
    "Implementation",
    "Neighbours",
    "attention_weights",
    "candidate_edges",
    "choose_implementation",
    "dropout",
    "gather_windows",
    "graph_attention",
    "top_k_neighbours",
]
