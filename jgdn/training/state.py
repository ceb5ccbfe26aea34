"""All training state, as one pytree."""

from typing import Any

import jax
import jax.numpy as jnp
import optax
from flax import struct
from jaxtyping import Array, Float, Int, PRNGKeyArray

from jgdn.models import Forecaster, Variables


class TrainState(struct.PyTreeNode):
    """`best` holds the frozen variables of the epoch with the lowest validation loss. Epochs count from 1."""

    variables: Variables
    optimizer_state: Any
    key: PRNGKeyArray
    step: Int[Array, ""]
    epoch: Int[Array, ""]
    best: Variables
    best_loss: Float[Array, ""]
    best_epoch: Int[Array, ""]

    @classmethod
    def start(
        cls, model: Forecaster, optimizer: optax.GradientTransformation, key: PRNGKeyArray, sensors: int
    ) -> "TrainState":
        weights_key, steps_key = jax.random.split(key)
        variables = model.initialise(weights_key, sensors)
        # Only the structure matters until the first epoch ends, and zeros need no compiling.
        best = jax.tree.map(jnp.zeros_like, jax.eval_shape(model.freeze, variables))
        zero = jnp.int32(0)
        return cls(
            variables, optimizer.init(variables["params"]), steps_key, zero, zero, best, jnp.float32(jnp.inf), zero
        )

    def end_epoch(self, frozen: Variables, validation_loss: Float[Array, ""]) -> "TrainState":
        epoch = self.epoch + 1
        best, best_loss, best_epoch = optax.tree.where(
            validation_loss < self.best_loss,
            (frozen, validation_loss, epoch),
            (self.best, self.best_loss, self.best_epoch),
        )
        return self.replace(epoch=epoch, best=best, best_loss=best_loss, best_epoch=best_epoch)
