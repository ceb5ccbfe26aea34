"""GDN the way the published code computes it: PyTorch Geometric message passing over a batched edge list.

Every window gets its own copy of the graph, and every edge carries a projected message of the full width.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import softmax


class EdgeAttention(MessagePassing):
    def __init__(self, window: int, dim: int) -> None:
        super().__init__(aggr="add", node_dim=0)
        self.projection = nn.Linear(window, dim, bias=False)
        self.on_target = nn.Parameter(torch.randn(2 * dim) / dim**0.5)
        self.on_source = nn.Parameter(torch.randn(2 * dim) / dim**0.5)
        self.bias = nn.Parameter(torch.zeros(dim))

    def forward(self, nodes: Tensor, embedding: Tensor, edges: Tensor) -> Tensor:
        return self.propagate(edges, h=self.projection(nodes), v=embedding) + self.bias

    def message(self, h_i: Tensor, h_j: Tensor, v_i: Tensor, v_j: Tensor, index: Tensor, size_i: int) -> Tensor:
        logits = torch.cat([h_i, v_i], -1) @ self.on_target + torch.cat([h_j, v_j], -1) @ self.on_source
        return h_j * softmax(functional.leaky_relu(logits, 0.2), index, num_nodes=size_i)[:, None]


class EdgeListGDN(nn.Module):
    """Maps windows [batch, sensor, window] to the next row [batch, sensor]."""

    def __init__(self, sensors: int, window: int, embed_dim: int, top_k: int, dropout: float = 0.2) -> None:
        super().__init__()
        self.slots = min(top_k + 1, sensors)
        self.embedding = nn.Parameter(torch.empty(sensors, embed_dim).uniform_(-1, 1) / embed_dim**0.5)
        self.attention = EdgeAttention(window, embed_dim)
        self.bn1, self.bn2 = nn.BatchNorm1d(embed_dim), nn.BatchNorm1d(embed_dim)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(embed_dim, 1)

    def forward(self, windows: Tensor) -> Tensor:
        batch, sensors, _ = windows.shape
        unit = functional.normalize(self.embedding.detach())
        sources = (unit @ unit.T).topk(self.slots).indices
        targets = torch.arange(sensors, device=windows.device)[:, None].expand_as(sources)
        offsets = sensors * torch.arange(batch, device=windows.device)
        edges = (torch.stack([sources, targets]).reshape(2, 1, -1) + offsets[:, None]).reshape(2, -1)

        embedding = self.embedding.repeat(batch, 1)
        features = self.bn1(self.attention(windows.flatten(0, 1), embedding, edges)).relu()
        features = self.dropout(self.bn2(features * embedding).relu())
        return self.output(features).view(batch, sensors)


def state_from_jgdn(params: dict[str, Any], batch_stats: dict[str, Any]) -> dict[str, Tensor]:
    """The weights of a `jgdn.models.OfficialGDN` under this module's names."""
    attention = np.concatenate([params["feature_attention"], params["embedding_attention"]])
    state = {
        "embedding": params["embedding"],
        "attention.projection.weight": params["projection"].T,
        "attention.on_target": attention[:, 0],
        "attention.on_source": attention[:, 1],
        "attention.bias": params["aggregate_bias"],
        "output.weight": params["output"]["kernel"].T,
        "output.bias": params["output"]["bias"],
    }
    for norm in ("bn1", "bn2"):
        state |= {f"{norm}.weight": params[norm]["scale"], f"{norm}.bias": params[norm]["shift"]}
        state |= {f"{norm}.running_{name}": value for name, value in batch_stats[norm].items()}
    return {name: torch.tensor(np.asarray(value)) for name, value in state.items()}
