"""GDN as its paper states it (Deng and Hooi, AAAI 2021)."""

import dataclasses
from typing import Literal

from flax import linen as nn

from jgdn.models.base import Forecast, Step, Windows
from jgdn.models.layers import linear
from jgdn.models.sensor_graph import SensorGraphConfig, SensorGraphModel
from jgdn.settings import setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class GDNConfig(SensorGraphConfig):
    adam_beta2: float = setting(0.99, at_least=0, below=1)
    head: Literal["joined", "shared"] = "joined"
    hidden_dim: int = setting(64, at_least=1, at_most=4096)
    hidden_layers: int = setting(1, at_least=0, at_most=16)


class GDN(SensorGraphModel):
    """Maps windows [batch, window, sensor] to the next row [batch, sensor].

        z_i      = relu(sum_j alpha_ij W x_j)
        forecast = dense layers of (v_1 * z_1, ..., v_N * z_N), or with `head="shared"` of each v_i * z_i

    >>> import jax, jax.numpy as jnp
    >>> model = GDN(GDNConfig(top_k=2))
    >>> model.apply(model.initialise(jax.random.key(0), sensors=4), jnp.ones((8, 5, 4))).shape
    (8, 4)
    """

    config: GDNConfig = GDNConfig()

    @nn.compact
    def __call__(self, windows: Windows, step: Step | None = None) -> Forecast:
        batch, _, sensors = windows.shape
        averaged, projection, embedding = self.attend(windows, step)
        features = nn.relu(averaged.transpose(2, 0, 1).reshape(batch * sensors, -1) @ projection)
        features = features.reshape(batch, sensors, -1) * embedding[None]
        joined = self.config.head == "joined"
        if joined:
            features = features.reshape(batch, -1)
        for layer in range(1, self.config.hidden_layers + 1):
            features = nn.relu(linear(features.shape[-1], self.config.hidden_dim, f"hidden{layer}")(features))
        return linear(features.shape[-1], sensors if joined else 1, "output")(features).reshape(batch, sensors)
