"""Block medians (Li et al., 2023): one row for every few. Blocks count from the start of each segment."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Int, Shaped

from jgdn import ops
from jgdn.scoring.preprocessing import Chunk, ages, carry_over

_LONGEST_NETWORK = 32


class BlockState(NamedTuple):
    """The rows so far in this segment, wrapped to stay under two blocks, and the latest rows, with NaN for holes."""

    age: Int[ArrayLike, ""]
    pending: Float[ArrayLike, "pending sensor"]


class Blocks(NamedTuple):
    """The blocks that a chunk completed, and the row that ended each.

    `latest` numbers each row's latest block from 1. It is 0 for a block of an earlier chunk, and -1 for none.
    """

    chunk: Chunk
    ends: Int[Array, " block"]
    latest: Int[Array, " row"]


def start_blocks(block_rows: int, sensors: int) -> BlockState:
    return BlockState(np.int32(0), np.zeros((block_rows - 1, sensors), np.float32))


def block_medians(state: BlockState, chunk: Chunk) -> tuple[BlockState, Blocks]:
    """The median of the readings in each block. The state's shape gives the block's length."""
    pending, row = jnp.asarray(state.pending), jnp.arange(np.size(chunk.starts))
    size = len(pending) + 1
    if size == 1:
        return state, Blocks(chunk, row, row + 1)
    age, rows_so_far = ages(state.age, chunk)
    complete = (age % size == size - 1) & (row < chunk.count)
    (ends,) = jnp.nonzero(complete, size=-(-len(row) // size))
    rows = jnp.where(chunk.observed, chunk.values, jnp.nan)
    medians = _median(ops.gather_windows(jnp.concatenate([pending, rows]), ends + size, size))
    blocks = Chunk(medians, ~jnp.isnan(medians), age[ends] == size - 1, complete.sum())
    state = BlockState(jnp.minimum(rows_so_far, size + rows_so_far % size), carry_over(pending, rows, chunk.count))
    return state, Blocks(blocks, ends, jnp.where(age >= size - 1, complete.cumsum(), -1))


def hold(blocks: Blocks, earlier: Shaped[ArrayLike, "*rest"], outputs: Shaped[Array, "block *rest"]) -> Array:
    """Give each row the output of its latest block, or NaN where its segment has none yet."""
    table = jnp.concatenate([jnp.asarray(earlier)[None], outputs])
    return table.at[blocks.latest].get(mode="fill", fill_value=np.nan, wrap_negative_indices=False)


def _median(blocks: Float[Array, "block row sensor"]) -> Float[Array, "block sensor"]:
    """Ignores NaN. XLA's sort is slow on a CPU, so short blocks go through a network of minima and maxima."""
    size = blocks.shape[1]
    if size > _LONGEST_NETWORK:
        return jnp.nanmedian(blocks, axis=1)

    def exchange(rows: Array, partner: Array) -> tuple[Array, None]:
        other, lower = rows[partner], (jnp.arange(size) < partner)[:, None, None]
        return jnp.where(lower, jnp.minimum(rows, other), jnp.maximum(rows, other)), None

    # Odd-even transposition: in each of `size` rounds, every row meets one of its two neighbours.
    place = np.arange(size)
    partners = (place + 1 - 2 * ((place + place[:, None]) % 2)).clip(0, size - 1)
    missing = jnp.isnan(blocks)
    ordered, _ = jax.lax.scan(exchange, jnp.where(missing, jnp.inf, blocks).swapaxes(0, 1), partners)
    count = (~missing).sum(1)
    low, high = (jnp.take_along_axis(ordered, middle[None], axis=0)[0] for middle in ((count - 1) // 2, count // 2))
    return jnp.where(count > 0, low / 2 + high / 2, jnp.nan)
