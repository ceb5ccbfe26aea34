"""Gated recurrent units as scans (Cho et al., 2014), with PyTorch's gates.

    r = sigmoid(x W_r + b_r + h U_r + c_r)        n  = tanh(x W_n + b_n + r * (h U_n + c_n))
    z = sigmoid(x W_z + b_z + h U_z + c_z)        h' = (1 - z) * n + z * h

The state starts at zero. Time is the first axis. Inside, the batch is the last, so that each gate is one block.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jgdn.ops.loops import on_cpu

States = Float[Array, "time batch hidden"]
Column = Float[Array, "_ _"]
Columns = Float[Array, "_ _ _"]

_UNROLL = 4


class GRUWeights(NamedTuple):
    """W, b, U and c. The `gates` axis holds r, z and n, each of the hidden width."""

    input: Float[Array, "feature gates"]
    input_bias: Float[Array, " gates"]
    hidden: Float[Array, "hidden gates"]
    hidden_bias: Float[Array, " gates"]


def gru(weights: GRUWeights, inputs: Float[Array, "time batch feature"], reverse: bool = False) -> States:
    """The state just after reading each input, from the first on, or from the last back with `reverse`.

    >>> weights = GRUWeights(jnp.ones((2, 12)), jnp.zeros(12), jnp.ones((4, 12)), jnp.zeros(12))
    >>> gru(weights, jnp.ones((9, 3, 2))).shape
    (9, 3, 4)
    """
    return _states(weights, inputs.swapaxes(1, 2), len(inputs), reverse)[0]


def bigru(
    forward: GRUWeights, backward: GRUWeights, inputs: Float[Array, "time batch feature"]
) -> tuple[Float[Array, "time batch both"], Float[Array, "batch both"]]:
    """Both directions' states at each time, joined, and their final states, joined.

    >>> weights = GRUWeights(jnp.ones((2, 12)), jnp.zeros(12), jnp.ones((4, 12)), jnp.zeros(12))
    >>> [part.shape for part in bigru(weights, weights, jnp.ones((9, 3, 2)))]
    [(9, 3, 8), (3, 8)]
    """
    if on_cpu():
        columns = inputs.swapaxes(1, 2)
        ahead, last = _states(forward, columns, len(inputs))
        back, first = _states(backward, columns, len(inputs), reverse=True)
    else:
        # One scan for both directions launches half the kernels.
        ahead, back = jax.vmap(gru)(
            *jax.tree.map(lambda *ways: jnp.stack(ways), (forward, inputs), (backward, inputs[::-1]))
        )
        back, last, first = back[::-1], ahead[-1], back[-1]
    return jnp.concatenate([ahead, back], axis=2), jnp.concatenate([last, first], axis=1)


def gru_decode(weights: GRUWeights, code: Float[Array, "batch feature"], steps: int) -> States:
    """`gru` with the same input at every time, which is then projected only once.

    >>> weights = GRUWeights(jnp.ones((2, 12)), jnp.zeros(12), jnp.ones((4, 12)), jnp.zeros(12))
    >>> gru_decode(weights, jnp.ones((3, 2)), steps=9).shape
    (9, 3, 4)
    """
    return _states(weights, code.T[None], steps)[0]


def _states(
    weights: GRUWeights, inputs: Columns, steps: int, reverse: bool = False
) -> tuple[States, Float[Array, "batch hidden"]]:
    """Every state and the final one. `inputs` has an entry for each step, or one for all."""
    on_input, on_state = weights.input.T, weights.hidden.T
    bias = weights.hidden_bias[:, None]

    def project(given: Column) -> Column:
        return on_input @ given + weights.input_bias[:, None]

    if not on_cpu():
        projected = jnp.broadcast_to(jax.vmap(project)(inputs), (steps, len(bias), inputs.shape[2]))
        way = -1 if reverse else 1
        states = _lean_scan(on_state, bias, projected[::way])
        return states[::way].swapaxes(1, 2), states[-1].T

    # A CPU is quicker to project each input as it comes than to fetch it from memory.
    constant = project(inputs[0]) if len(inputs) < steps else None

    def step(state: Column, given: Any) -> tuple[Column, Column]:
        state = _saving_gates(constant if constant is not None else project(given), on_state @ state + bias, state)
        return state, state

    start = jnp.zeros_like(inputs, shape=(len(weights.hidden), inputs.shape[2]))
    varying = inputs if constant is None else None
    final, states = jax.lax.scan(step, start, varying, steps, reverse)
    return states.swapaxes(1, 2), final.T


def _gates(projected: Column, recurrent: Column, state: Column) -> Column:
    (reset, update, new), (reset_on, update_on, new_on) = jnp.split(projected, 3), jnp.split(recurrent, 3)
    new = jnp.tanh(new + _sigmoid(reset + reset_on) * new_on)
    return new + _sigmoid(update + update_on) * (state - new)


def _sigmoid(inputs: Column) -> Column:
    """Through tanh, which is cheaper than an exponential and a division."""
    return 0.5 + 0.5 * jnp.tanh(0.5 * inputs)


@jax.custom_vjp
def _saving_gates(projected: Column, recurrent: Column, state: Column) -> Column:
    """`_gates`, whose gradient needs five arrays of the state's size, and repeats no product."""
    return _gates(projected, recurrent, state)


def _saving_forward(projected: Column, recurrent: Column, state: Column) -> tuple[Column, tuple]:
    width = len(state)
    both, new_on = _sigmoid(projected[:-width] + recurrent[:-width]), recurrent[-width:]
    new = jnp.tanh(projected[-width:] + both[:width] * new_on)
    return new + both[width:] * (state - new), (both, new, new_on, state)


def _saving_backward(saved: tuple, pull: Column) -> tuple[Column, Column, Column]:
    both, new, new_on, state = saved
    reset, update = jnp.split(both, 2)
    by_new = pull * (1 - update) * (1 - new**2)
    by_both = by_new * new_on * reset * (1 - reset), pull * (state - new) * update * (1 - update)
    return jnp.concatenate([*by_both, by_new]), jnp.concatenate([*by_both, by_new * reset]), pull * update


_saving_gates.defvjp(_saving_forward, _saving_backward)


@jax.custom_vjp
def _lean_scan(on_state: Column, bias: Column, projected: Columns) -> Columns:
    """An accelerator pays for each kernel in a loop. So only the state's own product stays inside, in both passes."""
    return _lean_forward(on_state, bias, projected)[0]


def _lean_forward(on_state: Column, bias: Column, projected: Columns) -> tuple[Columns, tuple]:
    def step(state: Column, given: Column) -> tuple[Column, Any]:
        recurrent = on_state @ state + bias
        state = _gates(given, recurrent, state)
        return state, (state, recurrent)

    start = jnp.zeros_like(projected, shape=(on_state.shape[1], projected.shape[2]))
    _, (states, recurrent) = jax.lax.scan(step, start, projected, unroll=_UNROLL)
    return states, (on_state, projected, recurrent, jnp.concatenate([start[None], states[:-1]]))


def _lean_backward(saved: tuple, by_states: Columns) -> tuple[Column, Column, Columns]:
    on_state, *inputs = saved

    def step(by_state: Column, time: tuple) -> tuple[Column, Any]:
        by_projected, by_recurrent, by_state = jax.vjp(_gates, *time[1:])[1](by_state + time[0])
        return by_state + on_state.T @ by_recurrent, (by_projected, by_recurrent)

    start, times = jnp.zeros_like(by_states[0]), (by_states, *inputs)
    _, (by_projected, by_recurrent) = jax.lax.scan(step, start, times, reverse=True, unroll=_UNROLL)
    return jnp.einsum("tgb,thb->gh", by_recurrent, inputs[-1]), by_recurrent.sum((0, 2))[:, None], by_projected


_lean_scan.defvjp(_lean_forward, _lean_backward)
