"""Flax layers that hold the weights for `jgdn.ops`, where the formulas are."""

from collections.abc import Callable
from typing import Literal

import jax.numpy as jnp
from flax import linen as nn
from jaxtyping import Array, Float

from jgdn import ops
from jgdn.models.base import Step
from jgdn.models.layers import linear, uniform
from jgdn.ops.sparse import Graph

Sequences = Float[Array, "batch time feature"]

_glorot = nn.initializers.glorot_uniform()


class Convolution(nn.Module):
    """`ops.temporal_convolution`, from [batch, time, channel] to the same shape.

    >>> import jax
    >>> Convolution(taps=3).init_with_output(jax.random.key(0), jnp.ones((2, 9, 4)))[0].shape
    (2, 9, 4)
    """

    taps: int
    kernel_init: Callable[..., Array] | None = None

    @nn.compact
    def __call__(self, inputs: Sequences) -> Sequences:
        channels = inputs.shape[2]
        start = self.kernel_init or uniform((self.taps * channels) ** -0.5)
        kernel = self.param("kernel", start, (self.taps, channels, channels))
        return ops.temporal_convolution(inputs, kernel, self.param("bias", nn.initializers.zeros, (channels,)))


class DenseGATv2(nn.Module):
    """The sigmoid of `ops.dense_gatv2`, from [batch, node, feature] to the same shape.

    Raw nodes are compared at twice their width, as in mtad-gat-pytorch. Projected ones must keep their width.

    >>> import jax
    >>> DenseGATv2().init_with_output(jax.random.key(0), jnp.ones((2, 9, 4)))[0].shape
    (2, 9, 4)
    """

    slope: float = 0.2
    average: Literal["projected", "raw"] = "projected"
    bias_table: bool = False

    @nn.compact
    def __call__(self, nodes: Float[Array, "batch node feature"]) -> Float[Array, "batch node feature"]:
        _, count, features = nodes.shape
        channels = 2 * features if self.average == "raw" else features
        weights = ops.DenseGATv2Weights(
            self.param("target", _glorot, (features, channels)),
            self.param("source", _glorot, (features, channels)),
            self.param("bias", nn.initializers.zeros, (channels,)),
            self.param("vector", uniform((6 / (channels + 1)) ** 0.5), (channels,)),
            self.param("table", nn.initializers.zeros, (count, count)) if self.bias_table else None,
        )
        averaged, alpha = ops.dense_gatv2(weights, nodes, self.slope, self.average)
        self.sow("intermediates", "attention", alpha)
        return nn.sigmoid(averaged)


class SparseGATv2(nn.Module):
    """`ops.sparse_gatv2` on a `jraph.GraphsTuple`: its nodes go from [node, feature] to [node, heads * channels].

    >>> import jax
    >>> graph = ops.to_graph(ops.top_k_neighbours(jnp.eye(4), k=2), jnp.ones((4, 5)))
    >>> SparseGATv2(channels=3, heads=2).init_with_output(jax.random.key(0), graph)[0].nodes.shape
    (4, 6)
    """

    channels: int
    heads: int = 1
    slope: float = 0.2

    @nn.compact
    def __call__(self, graph: Graph) -> Graph:
        narrow = (self.heads, self.channels)
        wide, start = (graph.nodes.shape[1], *narrow), nn.initializers.glorot_uniform(in_axis=0, out_axis=(1, 2))
        weights = ops.SparseGATv2Weights(
            vector=self.param("vector", _glorot, narrow),
            **{name: self.param(name, start, wide) for name in ("target", "source")},
            **{
                name: self.param(name, nn.initializers.zeros, narrow) for name in ("target_bias", "source_bias", "bias")
            },
        )
        return ops.sparse_gatv2(weights, graph, self.slope)[0]


class GRU(nn.Module):
    """`ops.gru`, from [batch, time, feature] to every state [batch, time, width] and the final one [batch, width].

    >>> import jax
    >>> [part.shape for part in GRU(width=6).init_with_output(jax.random.key(0), jnp.ones((2, 9, 4)))[0]]
    [(2, 9, 6), (2, 6)]
    """

    width: int

    @nn.compact
    def __call__(self, inputs: Sequences) -> tuple[Sequences, Float[Array, "batch feature"]]:
        states = ops.gru(_gru_weights(self, "forward", inputs.shape[2], self.width), inputs.swapaxes(0, 1))
        return states.swapaxes(0, 1), states[-1]


class BiGRU(nn.Module):
    """`ops.bigru`. As `GRU`, with both directions joined, so twice as wide.

    >>> import jax
    >>> [part.shape for part in BiGRU(width=6).init_with_output(jax.random.key(0), jnp.ones((2, 9, 4)))[0]]
    [(2, 9, 12), (2, 12)]
    """

    width: int

    @nn.compact
    def __call__(self, inputs: Sequences) -> tuple[Sequences, Float[Array, "batch feature"]]:
        forward, backward = (_gru_weights(self, name, inputs.shape[2], self.width) for name in ("forward", "backward"))
        states, final = ops.bigru(forward, backward, inputs.swapaxes(0, 1))
        return states.swapaxes(0, 1), final


class DenseHead(nn.Module):
    """Layers of dropout(relu(x @ W + b)), then a linear one: [batch, feature] to [batch, outputs].

    >>> import jax
    >>> DenseHead(width=6, layers=2).init_with_output(jax.random.key(0), jnp.ones((2, 4)), outputs=3)[0].shape
    (2, 3)
    """

    width: int
    layers: int
    dropout: float = 0.0

    @nn.compact
    def __call__(
        self, features: Float[Array, "batch feature"], outputs: int, step: Step | None = None
    ) -> Float[Array, "batch outputs"]:
        for layer in range(1, self.layers + 1):
            features = nn.relu(linear(features.shape[1], self.width, f"hidden{layer}")(features))
            if step:
                features = ops.dropout(step.fork(f"dropout{layer}").key, features[None], self.dropout, step.position)[0]
        return linear(features.shape[1], outputs, "output")(features)


class VariationalDecoder(nn.Module):
    """From a summary [batch, feature] to a window [batch, time, sensor], and each window's KL divergence [batch].

        code = normal(mean(summary), variance(summary)),    window_t = linear(GRU(code, code, ...)_t)

    Without a `step`, the code is its mean.

    >>> import jax
    >>> decoded, _ = VariationalDecoder(width=6).init_with_output(jax.random.key(0), jnp.ones((2, 4)), shape=(9, 3))
    >>> [part.shape for part in decoded]
    [(2, 9, 3), (2,)]
    """

    width: int

    @nn.compact
    def __call__(
        self, summary: Float[Array, "batch feature"], shape: tuple[int, ...], step: Step | None = None
    ) -> tuple[Sequences, Float[Array, " batch"]]:
        mean, log_variance = jnp.split(linear(summary.shape[1], 2 * self.width, "code")(summary), 2, axis=1)
        code = ops.sample_gaussian(step.fork("code").window_keys, mean, log_variance) if step else mean
        states = ops.gru_decode(_gru_weights(self, "decoder", self.width, self.width), code, shape[0])
        return linear(self.width, shape[1], "output")(states).swapaxes(0, 1), ops.gaussian_kl(mean, log_variance)


def _gru_weights(owner: nn.Module, prefix: str, features: int, width: int) -> ops.GRUWeights:
    shapes = (features, 3 * width), (3 * width,), (width, 3 * width), (3 * width,)
    named = zip(ops.GRUWeights._fields, shapes, strict=True)
    return ops.GRUWeights(*(owner.param(f"{prefix}_{name}", uniform(width**-0.5), shape) for name, shape in named))
