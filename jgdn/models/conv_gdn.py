"""Conv1D-GDN: a convolution in front of GDN (Li et al., AI-VIEW 2023)."""

import dataclasses

import jax.numpy as jnp
from flax import linen as nn
from jaxtyping import Array, PRNGKeyArray

from jgdn.models.base import Forecast, Step, Windows, refuse_above
from jgdn.models.blocks import Convolution
from jgdn.models.gdn import GDN, GDNConfig
from jgdn.settings import setting

_MOST_SENSORS = 5000


@dataclasses.dataclass(frozen=True, kw_only=True)
class ConvGDNConfig(GDNConfig):
    convolution: bool = True
    convolution_width: int = setting(3, at_least=1, at_most=64)


class ConvGDN(GDN):
    """GDN of a convolution of the window, over time and across all sensors. The target row is not in the window.

    >>> import jax
    >>> model = ConvGDN(ConvGDNConfig(top_k=2))
    >>> model.apply(model.initialise(jax.random.key(0), sensors=4), jnp.ones((8, 5, 4))).shape
    (8, 4)
    """

    config: ConvGDNConfig = ConvGDNConfig()

    @nn.compact
    def __call__(self, windows: Windows, step: Step | None = None) -> Forecast:
        if self.config.convolution:
            windows = Convolution(self.config.convolution_width, _identity, name="convolution")(windows)
        return super().__call__(windows, step)

    @nn.nowrap
    def review(self, sensors: int) -> list[str]:
        return (refuse_above(_MOST_SENSORS, sensors) if self.config.convolution else []) + super().review(sensors)


def _identity(key: PRNGKeyArray, shape: tuple[int, ...]) -> Array:
    """Channel i starts out as sensor i, so that the learned graph is still a graph of sensors."""
    return jnp.zeros(shape).at[(shape[0] - 1) // 2].set(jnp.eye(shape[1]))
