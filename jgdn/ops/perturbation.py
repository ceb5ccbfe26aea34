"""Noise-adversarial perturbation of the input of any loss."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Key


def perturb(
    loss: Callable[[Array], Array],
    inputs: Float[Array, "batch *rest"],
    keys: Key[Array, " batch"],
    epsilon: float,
    noise: float,
    probability: float = 1.0,
) -> tuple[Float[Array, "batch *rest"], Bool[Array, " batch"]]:
    """Move each window, with some probability, the way that raises `loss` most, and add Gaussian noise.

        inputs + epsilon * sign(gradient of loss by inputs) + normal(0, noise^2)

    Returns the new inputs and which windows moved. To train on them, take `loss` of the result: gradients pass
    through `inputs` but treat the move as a constant. The sign step is that of Goodfellow et al. (2015).

    >>> keys = jax.random.split(jax.random.key(0), 2)
    >>> perturb(lambda x: (x**2).sum(), jnp.array([1.0, -1.0]), keys, epsilon=0.5, noise=0.0)[0].tolist()
    [1.5, -1.5]
    """

    def draw(key: Array, direction: Array) -> tuple[Array, Array]:
        choice_key, noise_key = jax.random.split(key)
        chosen = jax.random.bernoulli(choice_key, probability)
        return chosen * (
            epsilon * direction + noise * jax.random.normal(noise_key, direction.shape, inputs.dtype)
        ), chosen

    move, chosen = jax.vmap(draw)(keys, jnp.sign(jax.grad(loss)(jax.lax.stop_gradient(inputs))))
    return inputs + jax.lax.stop_gradient(move), chosen
