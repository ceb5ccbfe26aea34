"""Gated recurrent units as scans (Cho et al., 2014), with PyTorch's gates.

    r = sigmoid(x W_r + b_r + h U_r + c_r)        n  = tanh(x W_n + b_n + r * (h U_n + c_n))
    z = sigmoid(x W_z + b_z + h U_z + c_z)        h' = (1 - z) * n + z * h

The state starts at zero. Time is the first axis, and inputs are projected for all times before the scan.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

State = Float[Array, "batch hidden"]
States = Float[Array, "time batch hidden"]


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
    projected = _project(weights, inputs)
    start = jnp.zeros_like(projected[0], shape=(inputs.shape[1], len(weights.hidden)))
    return jax.lax.scan(lambda state, gates: _step(weights, state, gates), start, projected, reverse=reverse)[1]


def bigru(
    forward: GRUWeights, backward: GRUWeights, inputs: Float[Array, "time batch feature"]
) -> tuple[Float[Array, "time batch both"], Float[Array, "batch both"]]:
    """Both directions' states at each time, joined, and their final states, joined.

    >>> weights = GRUWeights(jnp.ones((2, 12)), jnp.zeros(12), jnp.ones((4, 12)), jnp.zeros(12))
    >>> [part.shape for part in bigru(weights, weights, jnp.ones((9, 3, 2)))]
    [(9, 3, 8), (3, 8)]
    """
    ahead, back = gru(forward, inputs), gru(backward, inputs, reverse=True)
    return jnp.concatenate([ahead, back], axis=2), jnp.concatenate([ahead[-1], back[0]], axis=1)


def gru_decode(weights: GRUWeights, code: Float[Array, "batch feature"], steps: int) -> States:
    """`gru` with the same input at every time, which is then projected only once.

    >>> weights = GRUWeights(jnp.ones((2, 12)), jnp.zeros(12), jnp.ones((4, 12)), jnp.zeros(12))
    >>> gru_decode(weights, jnp.ones((3, 2)), steps=9).shape
    (9, 3, 4)
    """
    gates = _project(weights, code)
    return jax.lax.scan(lambda state, _: _step(weights, state, gates), jnp.zeros_like(gates[0]), length=steps)[1]


def _project(weights: GRUWeights, inputs: Float[Array, "*batch feature"]) -> list[Float[Array, "*batch hidden"]]:
    """An array for each gate, since XLA does not vectorise a slice of a slice on a CPU."""
    return [inputs @ weight for weight in jnp.split(weights.input, 3, axis=1)]


def _cell(weights: GRUWeights, state: State, projected: list[State]) -> tuple[State, State]:
    reset, update, new = map(jnp.add, projected, jnp.split(weights.input_bias[None], 3, axis=1))
    reset_on, update_on, new_on = jnp.split(state @ weights.hidden + weights.hidden_bias[None], 3, axis=1)
    new = jnp.tanh(new + _sigmoid(reset + reset_on) * new_on)
    state = new + _sigmoid(update + update_on) * (state - new)
    return state, state


def _sigmoid(inputs: State) -> State:
    """Through tanh, which is cheaper than an exponential and a division."""
    return 0.5 + 0.5 * jnp.tanh(0.5 * inputs)


# The gradient recomputes the gates from the states, which halves the memory that training needs.
_step = jax.checkpoint(_cell, prevent_cse=False)
