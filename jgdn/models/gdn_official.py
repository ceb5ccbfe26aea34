"""GDN with the architecture that its authors released."""

import dataclasses

import jax.numpy as jnp
from flax import linen as nn
from jaxtyping import Array

from jgdn import ops
from jgdn.models.base import Forecast, Step, Windows
from jgdn.models.layers import BatchNorm, linear, moments_of_sums, projected_moments, scaled_moments
from jgdn.models.sensor_graph import SensorGraphConfig, SensorGraphModel
from jgdn.ops import gated_head
from jgdn.ops.dropout import dropout_words
from jgdn.ops.loops import FEW_LAGS, on_cpu
from jgdn.settings import setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class OfficialGDNConfig(SensorGraphConfig):
    dropout: float = setting(0.2, at_least=0, below=1)
    hidden_dim: int = setting(64, at_least=1, at_most=4096)
    hidden_layers: int = setting(0, at_least=0, at_most=16)


class OfficialGDN(SensorGraphModel):
    """Maps windows [batch, window, sensor] to the next row [batch, sensor].

        z_i        = relu(norm(b + sum_j alpha_ij W x_j))
        forecast_i = a head, shared by all sensors, of dropout(relu(norm(v_i * z_i)))

    >>> import jax
    >>> model = OfficialGDN(OfficialGDNConfig(top_k=2))
    >>> model.apply(model.initialise(jax.random.key(0), sensors=4), jnp.ones((8, 5, 4))).shape
    (8, 4)
    """

    config: OfficialGDNConfig = OfficialGDNConfig()

    @nn.compact
    def __call__(self, windows: Windows, step: Step | None = None) -> Forecast:
        config, dim = self.config, self.config.embed_dim
        averaged, projection, embedding = self.attend(windows, step)
        bias = self.param("aggregate_bias", nn.initializers.zeros, (dim,))

        gain, offset = BatchNorm(dim, name="bn1")(projected_moments(averaged, projection, bias, step))
        weight, bias = projection * gain[None], bias * gain + offset
        second_norm, shallow = BatchNorm(dim, name="bn2"), not (config.hidden_layers or self.is_initializing())
        if shallow and (not step or (on_cpu() and config.window <= FEW_LAGS)):
            return self._shallow_head(averaged, weight, bias, embedding, second_norm, step)

        features = nn.relu(jnp.einsum("nwb,wd->nbd", averaged, weight) + bias[None, None])
        gain, offset = second_norm(scaled_moments(features, embedding, step))
        features = nn.relu(features * (embedding * gain[None])[:, None] + offset[None, None])
        if step:
            features = ops.dropout(step.key, features, config.dropout, step.position)

        for layer in range(1, config.hidden_layers + 1):
            features = linear(features.shape[-1], config.hidden_dim, f"hidden{layer}")(features)
            norm = BatchNorm(config.hidden_dim, name=f"hidden{layer}_bn")
            gain, offset = norm(scaled_moments(features, jnp.ones((1, 1)), step))
            features = nn.relu(features * gain[None, None] + offset[None, None])
        return linear(features.shape[-1], 1, "output")(features)[..., 0].T

    @nn.nowrap
    def _shallow_head(
        self, averaged: Array, weight: Array, bias: Array, embedding: Array, norm: BatchNorm, step: Step | None
    ) -> Forecast:
        """The same forecast, by the quicker `gated_head`. It has no hidden layers."""
        output = self.variables["params"]["output"]
        kernel, rate = output["kernel"][:, 0], self.config.dropout
        if step:
            features = gated_head.rectify(averaged, weight, bias)
            gain, offset = norm(moments_of_sums(*gated_head.power_sums(features, step.weight), embedding, step))
            words = dropout_words(step.key, len(embedding), len(kernel), step.position)
            forecast = gated_head.read_out(features, embedding * gain[None], offset, kernel / (1 - rate), words, rate)
        else:
            gain, offset = norm(None)
            forecast = gated_head.forecast(averaged, weight, bias, embedding * gain[None], offset, kernel)
        return forecast.T + output["bias"][None]
