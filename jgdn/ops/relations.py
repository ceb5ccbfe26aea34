"""Each column of a row, predicted from the others by their joint Gaussian."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float, Int

Rows = Float[Array, "row column"]
_Grouped = Float[Array, "group row member"]

_MOST_ITERATIONS = 24
# Squared, in standard deviations.
_CLOSE_ENOUGH = 1e-4


class Relations(NamedTuple):
    """Columns in groups of equal size, dense within a group, so that the cost grows linearly with the columns.

    `members` numbers the columns, and pads with a number past the last; one group alone holds them in order.
    Column i of a group has the precision `scale_i * coupling_ij * scale_j` with column j, and `coupling_ii` is 1.
    """

    members: Int[ArrayLike, "group member"]
    mean: Float[ArrayLike, "group member"]
    scale: Float[ArrayLike, "group member"]
    coupling: Float[ArrayLike, "group member member"]


def complete(relations: Relations, rows: Rows, lost: Bool[Array, "row column"]) -> tuple[Rows, Rows]:
    """The rows with each lost value at its mean given all that are known, and their residuals.

        residual_i = x_i - E(x_i | the other values) = (P (x - mean))_i / P_ii

    No residual then depends on a lost value, and none varies more than with nothing lost. Conjugate gradients start
    from the values given, and take about as many steps as a row has lost values: none, in most chunks.

    >>> twins = Relations(jnp.array([[0, 1]]), jnp.zeros((1, 2)), jnp.ones((1, 2)), jnp.array([[[1, -0.5], [-0.5, 1]]]))
    >>> complete(twins, jnp.array([[4.0, 9.0]]), jnp.array([[False, True]]))[0].tolist()
    [[4.0, 2.0]]
    """
    free = _grouped(relations, lost)
    mean, scale = (jnp.asarray(part)[:, None] for part in (relations.mean, relations.scale))
    residual = _couple(relations, (_grouped(relations, rows) - mean) * scale)

    def error(residual: _Grouped) -> Float[Array, "group row 1"]:
        return jnp.where(free, residual**2, 0).sum(2, keepdims=True)

    def descend(carry: Any) -> Any:
        iteration, moved, residual, direction, before = carry
        effect, going = _couple(relations, direction), before > _CLOSE_ENOUGH
        curvature = (direction * effect).sum(2, keepdims=True)
        # A row that has converged stands still, so it does not depend on the others in its chunk.
        length = jnp.where(going & (curvature > 0), before / curvature, 0)
        moved, residual = moved - length * direction, residual - length * effect
        after = error(residual)
        direction = jnp.where(free, residual, 0) + jnp.where(going, after / before, 0) * direction
        return iteration + 1, moved, residual, direction, after

    _, moved, residual, *_ = jax.lax.while_loop(
        lambda carry: (carry[0] < _MOST_ITERATIONS) & (carry[-1] > _CLOSE_ENOUGH).any(),
        descend,
        (jnp.int32(0), jnp.zeros_like(residual), residual, jnp.where(free, residual, 0), error(residual)),
    )
    return rows + _restored(relations, moved, rows.shape[1]), _restored(relations, residual, rows.shape[1])


def _couple(relations: Relations, values: _Grouped) -> _Grouped:
    # The residual is a small difference of large terms.
    return jnp.matmul(values, jnp.asarray(relations.coupling), precision=jax.lax.Precision.HIGHEST)


def _grouped(relations: Relations, rows: Array) -> Array:
    members = jnp.asarray(relations.members)
    return rows[None] if len(members) == 1 else rows.at[:, members].get(mode="fill", fill_value=0).swapaxes(0, 1)


def _restored(relations: Relations, values: _Grouped, columns: int) -> Rows:
    members, values = jnp.asarray(relations.members), values / jnp.asarray(relations.scale)[:, None]
    if len(members) == 1:
        return values[0]
    places = jnp.zeros(columns, int).at[members.ravel()].set(jnp.arange(members.size), mode="drop")
    return values.swapaxes(0, 1).reshape(values.shape[1], -1)[:, places]
