"""Noise-adversarial perturbation of the input of any loss."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, Key, PRNGKeyArray


def perturb(
    loss: Callable[[Array], Array],
    inputs: Float[Array, "batch *rest"],
    keys: Key[Array, " batch"],
    epsilon: float,
    noise: float,
) -> Float[Array, "batch *rest"]:
    """Move each window the way that raises `loss` most, and add Gaussian noise.

        inputs + epsilon * sign(gradient of loss by inputs) + normal(0, noise^2)

    To train on the result, take `loss` of it: gradients pass through `inputs` but treat the move as a constant.
    The sign step is that of Goodfellow et al. (2015).

    >>> keys = jax.random.split(jax.random.key(0), 2)
    >>> perturb(lambda x: (x**2).sum(), jnp.array([1.0, -1.0]), keys, epsilon=0.5, noise=0.0).tolist()
    [1.5, -1.5]
    """
    direction = jnp.sign(jax.grad(loss)(jax.lax.stop_gradient(inputs)))
    draws = jax.vmap(lambda key: jax.random.normal(key, inputs.shape[1:], inputs.dtype))(keys)
    return inputs + jax.lax.stop_gradient(epsilon * direction + noise * draws)


def choose_windows(key: PRNGKeyArray, position: Int[Array, " batch"], probability: float) -> Bool[Array, " batch"]:
    """Choose each window with this probability, by evenly spaced positions from a random offset.

    Unlike independent draws, n consecutive positions hold at most n * probability + 1 chosen ones, so they fit a
    small batch of fixed shape. In a shuffled batch they are still a random subset.

    >>> int(choose_windows(jax.random.key(0), jnp.arange(100), 0.25).sum())
    25
    """
    offset = jax.random.uniform(key)
    return jnp.floor((position + 1) * probability + offset) > jnp.floor(position * probability + offset)
