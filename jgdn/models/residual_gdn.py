"""A small GDN that forecasts the change from the last row."""

import dataclasses

import jax.numpy as jnp
from flax import linen as nn

from jgdn.models.base import Forecast, Step, Windows
from jgdn.models.layers import uniform
from jgdn.models.sensor_graph import SensorGraphConfig, SensorGraphModel
from jgdn.settings import setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class ResidualGDNConfig(SensorGraphConfig):
    learning_rate: float = setting(3e-3, above=0)
    embed_dim: int = setting(16, at_least=1, at_most=4096)
    top_k: int = setting(8, at_least=0)


class ResidualGDN(SensorGraphModel):
    """Starts out as "nothing changes", so that a few hundred rows are enough to train it.

        y_i      = (x_i, sum_j alpha_ij x_j), with the windows x clipped to the training range
        forecast = last_i + a_i . y_i + (u * v_i) . relu(W y_i + b_i)

    The clip keeps the network from extrapolating: far from its training data, it forecasts about the last row.

    >>> import jax
    >>> model = ResidualGDN(ResidualGDNConfig(top_k=2))
    >>> model.apply(model.initialise(jax.random.key(0), sensors=3), jnp.full((1, 5, 3), 7.0)).tolist()
    [[7.0, 7.0, 7.0]]
    """

    config: ResidualGDNConfig = ResidualGDNConfig()

    @nn.compact
    def __call__(self, windows: Windows, step: Step | None = None) -> Forecast:
        _, window, sensors = windows.shape
        dim, centred = self.config.embed_dim, windows.clip(0, 1) - 0.5
        averaged, projection, embedding = self.attend(centred, step)
        both = jnp.concatenate([averaged, centred.transpose(2, 1, 0)], axis=1)
        projection = jnp.concatenate([projection, self.param("own_projection", uniform(1.0), (window, dim))])
        bias = self.param("bias", uniform(0.3), (sensors, dim))
        output = embedding * self.param("output", nn.initializers.zeros, (1, dim))
        taps = self.param("taps", nn.initializers.zeros, (sensors, 2 * window))

        # A product for each sensor keeps the batch last, as attention leaves it, so nothing is transposed.
        hidden = nn.relu(jnp.broadcast_to(projection.T, (sensors, dim, 2 * window)) @ both + bias[:, :, None])
        change = jnp.einsum("sd,sdb->sb", output, hidden) + jnp.einsum("sf,sfb->sb", taps, both)
        return windows[:, -1] + change.T

    @nn.nowrap
    def review(self, sensors: int) -> list[str]:
        """A small plant needs no word on a `top_k` that the user never chose."""
        return [] if self.config.top_k == ResidualGDNConfig().top_k else super().review(sensors)
