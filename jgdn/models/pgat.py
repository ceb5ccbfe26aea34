"""PGAT-BiGRU-NRA: parallel GATv2, a BiGRU, a forecaster and a VAE, with noise-adversarial training."""

import dataclasses
from typing import Any, Literal

import jax
import jax.numpy as jnp
import optax
from flax import linen as nn
from jaxtyping import Array, Float, PRNGKeyArray

from jgdn.models.base import Attended, Batch, Forecast, Forecaster, ModelConfig, Step, Variables, Windows, refuse_above
from jgdn.models.blocks import GRU, BiGRU, Convolution, DenseGATv2, DenseHead, VariationalDecoder
from jgdn.models.layers import linear
from jgdn.settings import setting

Features = Float[Array, "batch window feature"]
Loss = Float[Array, ""]

_JUDGE_WIDTH = 32
_MOST_SENSORS = 512


@dataclasses.dataclass(frozen=True, kw_only=True)
class PGATConfig(ModelConfig):
    window: int = setting(100, at_least=1, at_most=1024)
    convolution_width: int = setting(7, at_least=1, at_most=64)
    slope: float = setting(0.2, at_least=0, at_most=1)
    attention_average: Literal["projected", "raw"] = "projected"
    bias_table: bool = False
    gru_width: int = setting(150, at_least=1, at_most=4096)
    hidden_dim: int = setting(150, at_least=1, at_most=4096)
    hidden_layers: int = setting(2, at_least=0, at_most=16)
    dropout: float = setting(0.4, at_least=0, below=1)
    # The loss.
    forecast_weight: float = setting(0.95, above=0, at_most=1)
    kl_weight: float = setting(0.1, at_least=0)
    game_weight: float = setting(0.1, at_least=0)
    reconstruction_share: float = setting(0.03, at_least=0, below=1)
    perturb_at: Literal["gru", "input"] = "gru"
    # The paper's ablations.
    time_attention: bool = True
    sensor_attention: bool = True
    bidirectional: bool = True
    adversarial: bool = True


class Discriminator(nn.Module):
    """The log-odds that a window is real, from each row and the change that led to it."""

    @nn.compact
    def __call__(self, windows: Windows) -> Float[Array, " batch"]:
        rows = jnp.concatenate([windows, jnp.diff(windows, axis=1, prepend=windows[:, :1])], axis=2)
        evidence = nn.leaky_relu(linear(rows.shape[2], _JUDGE_WIDTH, "hidden")(rows), 0.2).mean(1)
        return linear(_JUDGE_WIDTH, 1, "output")(evidence)[:, 0]


class PGAT(Forecaster):
    """Maps windows [batch, window, sensor] to the next row [batch, sensor]. Only training uses the decoder.

        c        = relu(convolution(window))
        forecast = head(BiGRU([c, attention over sensors(c), attention over times(c)]))

    >>> model = PGAT(PGATConfig(window=9, gru_width=6))
    >>> jax.eval_shape(lambda: model.apply(model.initialise(jax.random.key(0), sensors=4), jnp.ones((8, 9, 4)))).shape
    (8, 4)
    """

    config: PGATConfig = PGATConfig()

    def setup(self) -> None:
        config = self.config
        self.convolution = Convolution(config.convolution_width)
        self.over_sensors = DenseGATv2(config.slope, config.attention_average, config.bias_table)
        self.over_times = DenseGATv2(config.slope, config.attention_average, config.bias_table)
        self.recurrence = (BiGRU if config.bidirectional else GRU)(config.gru_width)
        self.head = DenseHead(config.hidden_dim, config.hidden_layers, config.dropout)
        self.decoder = VariationalDecoder(config.gru_width)
        self.discriminator = Discriminator()

    def __call__(self, windows: Windows, step: Step | None = None) -> Forecast:
        return self.head(self.recurrence(self.encode(windows))[1], windows.shape[2], step)

    def encode(self, windows: Windows) -> Features:
        """What enters the BiGRU."""
        local = nn.relu(self.convolution(jnp.asarray(windows)))
        features = [local]
        if self.config.sensor_attention:
            features.append(self.over_sensors(local.swapaxes(1, 2)).swapaxes(1, 2))
        if self.config.time_attention:
            features.append(self.over_times(local))
        return jnp.concatenate(features, axis=2)

    @nn.nowrap
    def attended(self, variables: Variables, windows: Windows) -> Attended:
        """Attention is over the convolution's channels, which stand for the sensors but mix them."""
        if not self.config.sensor_attention:
            return super().attended(variables, windows)
        _, seen = self.apply(variables, windows, method="encode", mutable=["intermediates"])
        (weights,) = seen["intermediates"]["over_sensors"]["attention"]
        return Attended(jnp.broadcast_to(jnp.arange(windows.shape[2]), weights.shape[1:]), weights)

    @nn.nowrap
    def review(self, sensors: int) -> list[str]:
        return refuse_above(_MOST_SENSORS, sensors)

    @nn.nowrap
    def initialise(self, key: PRNGKeyArray, sensors: int) -> Variables:
        def touch_every_weight(model: PGAT, windows: Windows) -> None:
            summary = model.recurrence(model.encode(windows))[1]
            model.head(summary, sensors)
            model.decoder(summary, windows.shape[1:])
            if model.config.adversarial:
                model.discriminator(windows)

        return dict(self.init(key, jnp.zeros((1, self.config.window, sensors)), method=touch_every_weight))

    @nn.nowrap
    def loss(self, variables: Variables, batch: Batch, step: Step) -> tuple[Loss, Variables]:
        """The joint loss. Its gradient also holds the discriminator's own, so one step updates both players."""
        config, sensors = self.config, batch.targets.shape[1]
        live, fixed = self.bind(variables), self.bind(jax.lax.stop_gradient(variables))
        at_gru = config.perturb_at == "gru"

        def summarise(model: Any, inputs: Array) -> Float[Array, "batch feature"]:
            return model.recurrence(inputs if at_gru else model.encode(inputs))[1]

        inputs = live.encode(batch.windows) if at_gru else jnp.asarray(batch.windows)
        if config.adversarial:
            # The adversary's passes run on the chosen windows alone, since the others would count for nothing.
            played, index = step.narrow(config.perturb_probability)
            chosen = jax.tree.map(lambda part: jnp.asarray(part)[index], batch)

            def forecast_error(inputs: Array) -> Loss:
                return chosen.mean_squared_error(fixed.head(summarise(fixed, inputs), sensors, played), played)

            inputs = inputs.at[index].set(self.perturbed(forecast_error, inputs[index], played), mode="drop")

        summary = summarise(live, inputs)
        forecasting = batch.mean_squared_error(live.head(summary, sensors, step), step)
        rebuilt, kl = live.decoder(summary, batch.windows.shape[1:], step)
        divergence = step.mean(kl) / config.gru_width
        rebuilding = _root(batch.reconstruction_error(rebuilt, step)) + config.kl_weight * divergence

        judging = jnp.zeros(())
        if config.adversarial:
            fake = jax.lax.stop_gradient(rebuilt[index])
            rebuilding += config.game_weight * played.mean(nn.softplus(-fixed.discriminator(rebuilt[index])))
            mistakes = nn.softplus(-live.discriminator(chosen.windows)) + nn.softplus(live.discriminator(fake))
            judging = played.mean(mistakes)
            if share := config.reconstruction_share:
                forecasting = (1 - share) * forecasting + share * chosen.mean_squared_error(live(fake, played), played)

        joint = config.forecast_weight * _root(forecasting) + (1 - config.forecast_weight) * rebuilding
        return joint + (judging - jax.lax.stop_gradient(judging)), {}

    @nn.nowrap
    def optimizer(self) -> optax.GradientTransformation:
        # Little momentum, as is usual for a player whose opponent keeps moving.
        players = {True: optax.adam(self.config.learning_rate, b1=0.5), False: super().optimizer()}
        return optax.partition(players, lambda params: {name: name == "discriminator" for name in params})


def _root(mean_square: Loss) -> Loss:
    """The root's slope is infinite at zero, which a batch with no observed target reaches."""
    return jnp.sqrt(mean_square + 1e-12)
