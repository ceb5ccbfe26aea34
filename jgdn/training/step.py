"""One optimizer step, and a whole epoch of them as one function."""

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float, Int

from jgdn.models import Forecaster, Step, Variables
from jgdn.training.batches import PADDING, TrainingSeries
from jgdn.training.state import TrainState

Loss = Float[Array, ""]
Ends = Int[Array, "step batch"]


def train_step(
    model: Forecaster,
    optimizer: optax.GradientTransformation,
    series: TrainingSeries,
    state: TrainState,
    ends: Int[Array, " batch"],
) -> tuple[TrainState, Loss]:
    """Update the weights once, on the windows before the rows `ends`."""
    batch, weight = series.batch(ends, model.config.window)
    step = Step(jax.random.fold_in(state.key, state.step), weight, jnp.arange(len(ends)))

    def loss_of(params: Variables) -> tuple[Loss, Variables]:
        return model.loss(state.variables | {"params": params}, batch, step)

    params = state.variables["params"]
    (loss, changed), gradients = jax.value_and_grad(loss_of, has_aux=True)(params)
    updates, optimizer_state = optimizer.update(gradients, state.optimizer_state, params)
    variables = state.variables | changed | {"params": optax.apply_updates(params, updates)}
    return state.replace(variables=variables, optimizer_state=optimizer_state, step=state.step + 1), loss


def validation_loss(model: Forecaster, variables: Variables, series: TrainingSeries, ends: Ends) -> Loss:
    """The mean squared forecast error, which compares epochs whatever else the training loss holds."""

    def errors(batch_ends: Int[Array, " batch"]) -> tuple[Loss, Loss]:
        batch, weight = series.batch(batch_ends, model.config.window)
        return batch.squared_error(model.forecast(variables, batch.windows), weight)

    error, count = jax.lax.map(errors, ends)
    return error.sum() / count.sum()


def run_epoch(
    model: Forecaster,
    optimizer: optax.GradientTransformation,
    state: TrainState,
    series: TrainingSeries,
    train_ends: Ends,
    validation_ends: Ends,
) -> tuple[TrainState, tuple[Loss, Loss]]:
    """Train on every batch, validate, and keep the weights if they are the best so far."""
    state, losses = jax.lax.scan(
        lambda state, ends: train_step(model, optimizer, series, state, ends), state, train_ends
    )
    frozen = model.freeze(state.variables)
    validation = validation_loss(model, frozen, series, validation_ends)
    train = jnp.average(losses, weights=(train_ends != PADDING).sum(1))
    return state.end_epoch(frozen, validation), (train, validation)
