import jax
import numpy as np
from scipy.signal import correlate

from jgdn.models import GDN, ConvGDN, ConvGDNConfig, GDNConfig
from tests.support import assert_close


def test_is_gdn_of_the_convolved_window_and_starts_as_gdn():
    random, settings = np.random.default_rng(0), {"embed_dim": 4, "top_k": 2}
    windows, kernel = (random.normal(size=shape).astype(np.float32) for shape in [(2, 5, 4), (3, 4, 4)])
    model, plain = ConvGDN(ConvGDNConfig(**settings)), jax.jit(GDN(GDNConfig(**settings)).forecast)
    variables = jax.jit(model.initialise, static_argnums=1)(jax.random.key(0), 4)
    assert_close(jax.jit(model.forecast)(variables, windows), plain(variables, windows))

    variables["params"]["convolution"]["kernel"] = kernel
    padded = np.pad(windows, ((0, 0), (1, 1), (0, 0)))
    convolved = np.concatenate([correlate(padded, kernel[None, ..., out], "valid") for out in range(4)], axis=2)
    assert_close(jax.jit(model.forecast)(variables, windows), plain(variables, convolved))
    without = ConvGDN(ConvGDNConfig(convolution=False, **settings))
    assert_close(jax.jit(without.forecast)(variables, windows), plain(variables, windows))
