"""The model contract: a Flax module that forecasts the next row, and owns its loss and its optimizer."""

import dataclasses
import math
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Literal, NamedTuple, cast

import jax
import jax.numpy as jnp
import optax
from flax import linen as nn
from flax import struct
from jaxtyping import Array, Bool, Float, Int, Key, PRNGKeyArray

from jgdn import ops
from jgdn.errors import InputError
from jgdn.settings import Settings, setting

Variables = dict[str, Any]
Windows = Float[Array, "batch window sensor"]
Forecast = Float[Array, "batch sensor"]


class Attended(NamedTuple):
    """Each sensor gives `weights` to its `sources`, itself among them. A source may fill several slots."""

    sources: Int[Array, "sensor slot"]
    weights: Float[Array, "batch sensor slot"]


class Step(struct.PyTreeNode):
    """What a model may know of the training step that it runs in.

    `weight` is zero for windows that only pad the batch. `position` is each window's place in the global
    batch, consecutive on each device, and `axis_name` the mapped axis over which that batch is split, if any.
    """

    key: PRNGKeyArray
    weight: Float[Array, " batch"]
    position: Int[Array, " batch"]
    axis_name: str | None = struct.field(pytree_node=False, default=None)

    @classmethod
    def whole(cls, key: PRNGKeyArray, batch_size: int) -> "Step":
        """A step on one device, with no padding."""
        return cls(key, jnp.ones(batch_size), jnp.arange(batch_size))

    def fork(self, purpose: str) -> "Step":
        """The same step with a key of its own."""
        return self.replace(key=jax.random.fold_in(self.key, jnp.uint32(zlib.crc32(purpose.encode()))))

    @property
    def window_keys(self) -> Key[Array, " batch"]:
        """A key for each window, the same on any number of devices."""
        return jax.vmap(lambda position: jax.random.fold_in(self.key, position))(self.position)

    def choose(self, probability: float) -> Bool[Array, " batch"]:
        """A random share of the windows, the same on any number of devices."""
        return ops.choose_windows(self.fork("choice").key, self.position, probability)

    def narrow(self, probability: float) -> tuple["Step", Int[Array, " chosen"]]:
        """The step of the chosen windows alone, and their indices. Padding has weight 0 and an index past the end."""
        windows = len(self.position)
        # A multiple of eight fills the vector lanes.
        size = min(8 * math.ceil((math.ceil(windows * probability) + 1) / 8), windows)
        (index,) = jnp.nonzero(self.choose(probability), size=size, fill_value=windows)
        weight = self.weight.at[index].get(mode="fill", fill_value=0)
        return self.replace(weight=weight, position=self.position[index]), index

    def total(self, sums: Any) -> Any:
        """Add partial sums over all devices. Take it before any root or division."""
        return sums if self.axis_name is None else jax.lax.psum(sums, self.axis_name)

    def mean(self, values: Float[Array, " batch"]) -> Float[Array, ""]:
        """The weighted mean over the global batch."""
        return self.total(values @ self.weight) / jnp.maximum(self.total(self.weight.sum()), 1)


class Batch(struct.PyTreeNode):
    """Scaled windows, the row that follows each, and which of its readings count towards the loss."""

    windows: Windows
    targets: Forecast
    observed: Bool[Array, "batch sensor"]
    windows_observed: Bool[Array, "batch window sensor"]

    @classmethod
    def complete(cls, windows: Windows, targets: Forecast) -> "Batch":
        """A batch with no holes."""
        return cls(windows, targets, jnp.ones(targets.shape, bool), jnp.ones(windows.shape, bool))

    def squared_error(
        self, forecast: Forecast, weight: Float[Array, " batch"]
    ) -> tuple[Float[Array, ""], Float[Array, ""]]:
        """The weighted sum of squared errors over the observed targets, and the sum of their weights."""
        counted = self.observed * weight[:, None]
        return (counted * (forecast - self.targets) ** 2).sum(), counted.sum()

    def mean_squared_error(self, forecast: Forecast, step: Step) -> Float[Array, ""]:
        error, count = step.total(self.squared_error(forecast, step.weight))
        return error / jnp.maximum(count, 1)

    def reconstruction_error(self, rebuilt: Windows, step: Step) -> Float[Array, ""]:
        """The mean squared error over the observed readings of the windows themselves."""
        rows = len(self.windows)
        whole = self.replace(targets=self.windows.reshape(rows, -1), observed=self.windows_observed.reshape(rows, -1))
        return whole.mean_squared_error(rebuilt.reshape(rows, -1), step)


@dataclasses.dataclass(frozen=True, kw_only=True)
class ModelConfig(Settings):
    """The settings that every model has."""

    window: int = setting(5, at_least=1, at_most=4096)
    learning_rate: float = setting(1e-3, above=0)
    adam_beta2: float = setting(0.999, at_least=0, below=1)
    adversarial: bool = False
    epsilon: float = setting(0.003, at_least=0)
    noise: float = setting(0.1, at_least=0)
    perturb_probability: float = setting(0.2, above=0, at_most=1)
    precision: Literal["float32", "bfloat16"] = "float32"

    def products(self, float32: str | None = None) -> AbstractContextManager[object]:
        """Within this, matrix products round their inputs as `precision` says. Weights and sums stay float32.

        `float32` is JAX's name for the precision to use otherwise; by default, the caller's or the device's.
        """
        precision = "BF16_BF16_F32" if self.precision == "bfloat16" else float32
        return jax.default_matmul_precision(precision) if precision else nullcontext()


class Forecaster(nn.Module):
    """Subclass this and define `__call__`. Override `loss`, `optimizer` or `freeze` where the model needs to.

    A module must be hashable, which it is if its fields are: compiled code is found again by its value.
    """

    config: ModelConfig = ModelConfig()
    sensor_names: tuple[str, ...] = ()

    def __call__(self, windows: Windows, step: Step | None = None) -> Forecast:
        """Forecast the row after each window. `step` is given in training and is None otherwise."""
        raise NotImplementedError

    @nn.nowrap
    def initialise(self, key: PRNGKeyArray, sensors: int) -> Variables:
        return dict(self.init(key, jnp.zeros((1, self.config.window, sensors))))

    @nn.nowrap
    def forecast(self, variables: Variables, windows: Windows) -> Forecast:
        """`apply` in evaluation mode."""
        return cast(Forecast, self.apply(variables, windows))

    @nn.nowrap
    def attended(self, variables: Variables, windows: Windows) -> Attended:
        """Which sensors each forecast drew on, from frozen variables. Without attention, that is each sensor alone."""
        batch, _, sensors = windows.shape
        return Attended(jnp.arange(sensors)[:, None], jnp.ones((batch, sensors, 1)))

    @nn.nowrap
    def loss(self, variables: Variables, batch: Batch, step: Step) -> tuple[Float[Array, ""], Variables]:
        """The training loss over the global batch, and the collections that the pass changed."""

        def error(windows: Windows) -> tuple[Float[Array, ""], Variables]:
            forecast, changed = self.apply(variables, windows, step, mutable=["batch_stats"])
            return batch.mean_squared_error(forecast, step), dict(changed)

        if not self.config.adversarial:
            return error(batch.windows)
        moved = self.perturbed(lambda windows: error(windows)[0], batch.windows, step)
        return error(jnp.where(step.choose(self.config.perturb_probability)[:, None, None], moved, batch.windows))

    @nn.nowrap
    def perturbed(self, loss: Callable[[Array], Array], inputs: Array, step: Step) -> Array:
        """`ops.perturb` at this model's settings."""
        keys = step.fork("perturbation").window_keys
        return ops.perturb(loss, inputs, keys, self.config.epsilon, self.config.noise)

    @nn.nowrap
    def optimizer(self) -> optax.GradientTransformation:
        """A model with several players gives each its own through `optax.partition`."""
        return optax.adam(self.config.learning_rate, b2=self.config.adam_beta2)

    @nn.nowrap
    def review(self, sensors: int) -> list[str]:
        """Notes for the user on how the settings apply to a plant of this size. Refuse one that is too large here."""
        return []

    @nn.nowrap
    def freeze(self, variables: Variables) -> Variables:
        """Add whatever evaluation should read back instead of deriving it again on other hardware."""
        return variables


def refuse_above(limit: int, sensors: int) -> list[str]:
    """The `review` of a model whose cost grows with the square of the number of sensors."""
    if sensors > limit:
        raise InputError(
            f"This model takes at most {limit:,} sensors, not {sensors:,}. Ignore some, or use the preset gdn."
        )
    return []
