"""The half that all GDN models share: embeddings, the learned graph, and attention over it."""

import dataclasses

import jax.numpy as jnp
from flax import linen as nn
from jaxtyping import Array, Float, Int

from jgdn import ops
from jgdn.errors import InputError, nearest
from jgdn.models.base import Attended, Forecaster, ModelConfig, Step, Variables, Windows
from jgdn.models.layers import uniform
from jgdn.ops.gat import feature_sum
from jgdn.settings import setting

Edges = tuple[tuple[str, str], ...]


@dataclasses.dataclass(frozen=True, kw_only=True)
class SensorGraphConfig(ModelConfig):
    embed_dim: int = setting(64, at_least=1, at_most=4096)
    top_k: int = setting(15, at_least=0)
    attention: ops.Implementation = "auto"
    allowed_edges: Edges = ()
    banned_edges: Edges = ()
    # The paper's three ablations.
    complete_graph: bool = False
    embedding_in_attention: bool = True
    uniform_attention: bool = False


class SensorGraphModel(Forecaster):
    """A forecaster that starts by averaging each sensor's window with those of its learned neighbours."""

    config: SensorGraphConfig = SensorGraphConfig()

    @nn.nowrap
    def neighbours(self, embedding: Float[Array, "sensor dim"]) -> ops.Neighbours:
        config, sensors = self.config, len(embedding)
        allowed = None
        if config.allowed_edges or config.banned_edges:
            edges = (self._numbered(edges, sensors) for edges in (config.allowed_edges, config.banned_edges))
            allowed = ops.candidate_edges(sensors, *edges)
        return ops.top_k_neighbours(embedding, sensors if config.complete_graph else config.top_k, allowed)

    @nn.nowrap
    def review(self, sensors: int) -> list[str]:
        if self.config.top_k < sensors or self.config.complete_graph:
            return []
        return [f"top_k is {self.config.top_k}, but there are {sensors} sensors: each uses every other sensor."]

    @nn.nowrap
    def freeze(self, variables: Variables) -> Variables:
        """Store the neighbours: a near tie could fall the other way on another device."""
        return variables | {"graph": self.neighbours(variables["params"]["embedding"])._asdict()}

    @nn.nowrap
    def attention(self, variables: Variables, windows: Windows) -> Float[Array, "batch sensor slot"]:
        """The weight that each sensor gives each slot of its neighbours."""
        _, seen = self.apply(variables, windows, mutable=["intermediates"])
        return seen["intermediates"]["attention"][0]

    @nn.nowrap
    def attended(self, variables: Variables, windows: Windows) -> Attended:
        return Attended(variables["graph"]["sources"], self.attention(variables, windows))

    @nn.nowrap
    def attend(
        self, windows: Windows, step: Step | None
    ) -> tuple[Float[Array, "sensor window batch"], Float[Array, "window dim"], Float[Array, "sensor dim"]]:
        """The averaged raw windows, the projection that the caller has yet to apply, and the embedding."""
        config = self.config
        _, window, sensors = windows.shape
        dim = config.embed_dim
        embedding = self.param("embedding", uniform(dim**-0.5), (sensors, dim))
        projection = self.param("projection", uniform((6 / (dim + window)) ** 0.5), (window, dim))
        # Column 0 speaks for the target of an edge and column 1 for its source.
        on_features = self.param("feature_attention", uniform((6 / (dim + 1)) ** 0.5), (dim, 2))
        on_embedding = self.param("embedding_attention", nn.initializers.zeros, (dim, 2))

        if step is None and self.has_variable("graph", "sources"):
            neighbours = ops.Neighbours(**self.variables["graph"])
        else:
            neighbours = self.neighbours(embedding)

        values = jnp.transpose(windows, (2, 1, 0))
        taps, prior = projection @ on_features, embedding @ on_embedding
        if config.uniform_attention:
            taps = jnp.zeros_like(taps)
        if config.uniform_attention or not config.embedding_in_attention:
            prior = jnp.zeros_like(prior)
        target, source = (feature_sum(values * taps[None, :, end, None]) + prior[:, end, None] for end in (0, 1))
        if self.is_mutable_collection("intermediates"):
            weights = ops.attention_weights(target, source, neighbours)
            self.sow("intermediates", "attention", weights.transpose(2, 0, 1))
        # Without a gradient there is no scatter to avoid, and gathering wins on any device.
        form = "gather" if config.attention == "auto" and step is None else config.attention
        return ops.graph_attention(target, source, values, neighbours, form), projection, embedding

    @nn.nowrap
    def _numbered(self, edges: Edges, sensors: int) -> Int[Array, "edge 2"]:
        names = self.sensor_names or tuple(map(str, range(sensors)))
        number = {name.casefold(): index for index, name in enumerate(names)}
        for name in (name for edge in edges for name in edge):
            if name.casefold() not in number:
                raise InputError(
                    f"An edge names {name!r}, which is no sensor of this model. Did you mean {nearest(name, names)!r}?"
                )
        return jnp.array([[number[name.casefold()] for name in edge] for edge in edges], jnp.int32).reshape(-1, 2)
