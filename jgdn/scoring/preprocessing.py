"""Raw rows to what a model sees: scaled, with each hole filled from the past."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int, Shaped

# A wild reading must raise an alarm, not overflow the network. This is in training ranges.
_FARTHEST = 1e6
_OLDEST = 2**30


class Scaling(NamedTuple):
    """Maps the training range to 0..1. `typical`, in scaled units, fills holes at the start of a segment."""

    low: Float[ArrayLike, " sensor"]
    span: Float[ArrayLike, " sensor"]
    typical: Float[ArrayLike, " sensor"]

    def apply(self, values: Any) -> Any:
        """Scale rows, in NumPy or in JAX."""
        low, span = (values.__array_namespace__().asarray(part)[None] for part in self[:2])
        return ((values - low) / span).clip(-_FARTHEST, _FARTHEST)


class Chunk(NamedTuple):
    """Raw rows. Only the first `count` are real; the rest pad the chunk to a fixed shape."""

    values: Float[ArrayLike, "row sensor"]
    observed: Bool[ArrayLike, "row sensor"]
    starts: Bool[ArrayLike, " row"]
    count: Int[ArrayLike, ""]  # type: ignore[assignment]


class PreprocessingState(NamedTuple):
    """The number of rows so far in this segment, and each sensor's latest scaled value."""

    age: Int[ArrayLike, ""]
    latest: Float[ArrayLike, " sensor"]


class Prepared(NamedTuple):
    """Scaled rows with no holes. `age` counts the rows before each one in its segment. `count` rows are real."""

    values: Float[Array, "row sensor"]
    observed: Bool[Array, "row sensor"]
    age: Int[Array, " row"]
    count: Int[Array, ""]  # type: ignore[assignment]


def fit_scaling(
    low: Float[np.ndarray, " sensor"], high: Float[np.ndarray, " sensor"], mean: Float[np.ndarray, " sensor"]
) -> tuple[Float[np.ndarray, " sensor"], Scaling]:
    """An origin for the host to subtract, and min-max scaling from there. A constant sensor keeps its own unit.

    The origin is zero except where a sensor's level dwarfs its range: rounded to float32, a meter that reads
    1,000,000,012.5 would lose all its movement.
    """
    limits = np.finfo(np.float32)
    span = np.where(high - low > limits.tiny, high - low, 1).clip(max=limits.max)
    origin = np.where(np.abs(low) > 1000 * span, low, 0)
    return origin, Scaling(*(part.astype(np.float32) for part in (low - origin, span, (mean - low) / span)))


def start_preprocessing(scaling: Scaling) -> PreprocessingState:
    return PreprocessingState(np.int32(0), scaling.typical)


def prepare(scaling: Scaling, state: PreprocessingState, chunk: Chunk) -> tuple[PreprocessingState, Prepared]:
    values, observed, _, count = map(jnp.asarray, chunk)
    row = jnp.arange(len(values))
    age, rows_so_far = ages(state.age, chunk)
    scaled = jnp.where(observed, scaling.apply(values), jnp.asarray(scaling.typical)[None])
    known = observed | (age == 0)[:, None] | (row >= count)[:, None]
    filled = _fill_forward(scaled, known, state.latest)
    latest = last_row(state.latest, filled, count)
    return PreprocessingState(jnp.minimum(rows_so_far, _OLDEST), latest), Prepared(filled, observed, age, count)


def ages(rows_before: Int[ArrayLike, ""], chunk: Chunk) -> tuple[Int[Array, " row"], Int[Array, ""]]:
    """The number of rows before each one in its segment, and the number in the last segment after this chunk."""
    row, before = jnp.arange(np.size(chunk.starts)), jnp.asarray(rows_before)
    age = row - jax.lax.cummax(jnp.where(chunk.starts, row, -before))
    return age, last_row(before, age + 1, chunk.count)


def carry_over(
    earlier: Shaped[Array, "kept *rest"], rows: Shaped[Array, "_ *rest"], count: Int[ArrayLike, ""]
) -> Shaped[Array, "kept *rest"]:
    """The latest rows once `count` of `rows` have followed `earlier`."""
    return jax.lax.dynamic_slice_in_dim(jnp.concatenate([earlier, rows]), count, len(earlier))


def _fill_forward(
    values: Float[Array, "row sensor"], known: Bool[Array, "row sensor"], latest: Float[ArrayLike, " sensor"]
) -> Float[Array, "row sensor"]:
    """Where a value is not known, the last one that was. `latest` came before the first row."""

    def filled() -> Array:
        source = jax.lax.cummax(jnp.where(known, jnp.arange(1, len(values) + 1)[:, None], 0))
        return jnp.take_along_axis(jnp.concatenate([jnp.asarray(latest)[None], values]), source, axis=0)

    return jax.lax.cond(known.all(), lambda: values, filled)


def last_row(earlier: Shaped[ArrayLike, "*rest"], rows: Shaped[Array, "_ *rest"], count: Int[ArrayLike, ""]) -> Array:
    """The last of the first `count` rows, or `earlier` if there is none."""
    return jnp.where(jnp.asarray(count) > 0, rows[jnp.maximum(count, 1) - 1], jnp.asarray(earlier))
