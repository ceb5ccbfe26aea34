"""Pure functions of arrays. They work under the caller's own jit, grad, vmap and pmap."""

from jgdn.ops.adjacency import Neighbours, candidate_edges, top_k_neighbours
from jgdn.ops.convolution import temporal_convolution
from jgdn.ops.dropout import dropout
from jgdn.ops.gat import Implementation, attention_weights, choose_implementation, graph_attention
from jgdn.ops.gatv2 import DenseGATv2Weights, dense_gatv2, gatv2_logits
from jgdn.ops.gru import GRUWeights, bigru, gru, gru_decode
from jgdn.ops.median import median
from jgdn.ops.perturbation import choose_windows, perturb
from jgdn.ops.relations import Relations, complete
from jgdn.ops.shares import own_share
from jgdn.ops.sparse import SparseGATv2Weights, sparse_gat, sparse_gatv2, to_graph
from jgdn.ops.variational import gaussian_kl, sample_gaussian
from jgdn.ops.windows import gather_windows, sliding_windows

__all__ = [
    "DenseGATv2Weights",
    "GRUWeights",
    "Implementation",
    "Neighbours",
    "Relations",
    "SparseGATv2Weights",
    "attention_weights",
    "bigru",
    "candidate_edges",
    "choose_implementation",
    "choose_windows",
    "complete",
    "dense_gatv2",
    "dropout",
    "gather_windows",
    "gatv2_logits",
    "gaussian_kl",
    "graph_attention",
    "gru",
    "gru_decode",
    "median",
    "own_share",
    "perturb",
    "sample_gaussian",
    "sliding_windows",
    "sparse_gat",
    "sparse_gatv2",
    "temporal_convolution",
    "to_graph",
    "top_k_neighbours",
]
