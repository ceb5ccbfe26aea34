"""The matrix products of PGAT's BiGRU each second, as a share of what the machine does in one large product."""

from collections.abc import Callable
from statistics import median

import jax
import jax.numpy as jnp

from jgdn import models
from jgdn.bench import describe_machine, timed
from jgdn.training import compiler_options

_BATCH, _WINDOW, _FEATURES, _WIDTH, _ROUNDS = 256, 100, 3 * 38, 150, 7
_FORWARD_FLOPS = 2 * _BATCH * _WINDOW * 2 * (_FEATURES + _WIDTH) * 3 * _WIDTH
_BLOCK = models.BiGRU(_WIDTH)


def total(variables: models.Variables, inputs: jax.Array) -> jax.Array:
    return jnp.square(jnp.asarray(_BLOCK.apply(variables, inputs)[1])).sum()


def report(name: str, work: Callable[..., object], flops: int) -> None:
    """The median rate against the best peak, in alternating rounds."""
    inputs = jax.random.normal(jax.random.key(0), (_BATCH, _WINDOW, _FEATURES))
    variables = _BLOCK.init(jax.random.key(1), inputs)
    run = jax.jit(work, compiler_options=compiler_options(jax.default_backend()))
    peaks, seconds = [], []
    for _ in range(1 + _ROUNDS):
        peaks.append(describe_machine()["peak_flops"]["default"])
        seconds.append(timed(lambda: jax.block_until_ready(run(variables, inputs)))[0])
    rate, peak = flops / median(seconds[1:]), max(peaks)
    print(f"{name}: {rate / 1e9:.0f} of {peak / 1e9:.0f} GFLOP/s, {rate / peak:.0%}")


if __name__ == "__main__":
    report("Forward", total, _FORWARD_FLOPS)
    # The gradient takes two more products for each one.
    report("With gradient", jax.grad(total, (0, 1)), 3 * _FORWARD_FLOPS)
