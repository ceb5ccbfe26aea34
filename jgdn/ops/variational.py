"""The two pieces of a variational autoencoder that are not networks (Kingma and Welling, 2014)."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Key

Latent = Float[Array, "batch latent"]


def sample_gaussian(keys: Key[Array, " batch"], mean: Latent, log_variance: Latent) -> Latent:
    """mean + exp(log_variance / 2) * a standard normal draw, with one key for each window.

    >>> keys = jax.random.split(jax.random.key(0), 2)
    >>> sample_gaussian(keys, jnp.ones((2, 1)), jnp.full((2, 1), -100.0)).tolist()
    [[1.0], [1.0]]
    """
    draws = jax.vmap(lambda key: jax.random.normal(key, mean.shape[1:], mean.dtype))(keys)
    return mean + jnp.exp(log_variance / 2) * draws


def gaussian_kl(mean: Latent, log_variance: Latent) -> Float[Array, " batch"]:
    """The divergence from a standard normal: sum of (mean^2 + variance - 1 - log_variance) / 2.

    >>> gaussian_kl(jnp.array([[0.0], [2.0]]), jnp.zeros((2, 1))).tolist()
    [0.0, 2.0]
    """
    return (mean**2 + jnp.expm1(log_variance) - log_variance).sum(1) / 2
