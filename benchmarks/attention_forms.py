"""Times the three forms of graph attention, alternately. These figures decide what `auto` picks."""

import functools
from statistics import median

import jax
import jax.numpy as jnp

from jgdn import ops
from jgdn.bench import timed
from jgdn.training import compiler_options

_FORMS: tuple[ops.Implementation, ...] = ("dense", "gather", "segment")
_SHAPES = ((8, 7), (24, 15), (51, 15), (51, 50), (127, 30), (127, 126), (500, 15), (2000, 15))
_BATCH, _WINDOW, _STEPS, _ROUNDS = 128, 5, 8, 9
_DENSE_LIMIT = 500


@functools.partial(jax.jit, static_argnums=(0, 1), compiler_options=compiler_options(jax.default_backend()))
def run(form: ops.Implementation, gradient: bool, inputs: tuple[jax.Array, ...], graph: ops.Neighbours) -> object:
    def total(target: jax.Array, source: jax.Array, values: jax.Array) -> jax.Array:
        return jnp.square(ops.graph_attention(target, source, values, graph, form)).sum()

    work = jax.grad(total, (0, 1)) if gradient else total
    return jax.lax.map(lambda step: work(*step), inputs)


def time_shape(sensors: int, top_k: int, gradient: bool) -> list[str]:
    """Milliseconds for one batch, in each form."""
    graph = ops.top_k_neighbours(jax.random.normal(jax.random.key(0), (sensors, 8)), top_k)
    values = jax.random.normal(jax.random.key(1), (_STEPS, sensors, _WINDOW, _BATCH))
    inputs = values[:, :, 0], values[:, :, 1], values
    seconds: dict[str, list[float]] = {form: [] for form in _FORMS}
    for form in _FORMS * _ROUNDS:
        if form != "dense" or sensors <= _DENSE_LIMIT:
            seconds[form].append(timed(lambda: jax.block_until_ready(run(form, gradient, inputs, graph)))[0])  # noqa: B023
    return [f"{1000 * median(times[1:]) / _STEPS:.2f}" if times else "-" for times in seconds.values()]


if __name__ == "__main__":
    print(f"{jax.devices()[0].device_kind}, jax {jax.__version__}; ms for a batch as {' / '.join(_FORMS)}.\n")
    print("| Sensors | `top_k` | Forward | With gradient |\n|---|---|---|---|")
    for shape in _SHAPES:
        print(
            "|", *(f"{cell} |" for cell in (*shape, *(" / ".join(time_shape(*shape, flag)) for flag in (False, True))))
        )
