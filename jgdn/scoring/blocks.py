"""Block medians (Li et al., 2023): one row for every few. Blocks count from the start of each segment."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Int, Shaped

from jgdn import ops
from jgdn.scoring.preprocessing import Chunk, ages, carry_over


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
    medians = ops.median(ops.gather_windows(jnp.concatenate([pending, rows]), ends + size, size))
    blocks = Chunk(medians, ~jnp.isnan(medians), age[ends] == size - 1, complete.sum())
    state = BlockState(jnp.minimum(rows_so_far, size + rows_so_far % size), carry_over(pending, rows, chunk.count))
    return state, Blocks(blocks, ends, jnp.where(age >= size - 1, complete.cumsum(), -1))


def hold(blocks: Blocks, earlier: Shaped[ArrayLike, "*rest"], outputs: Shaped[Array, "block *rest"]) -> Array:
    """Give each row the output of its latest block, or NaN where its segment has none yet."""
    table = jnp.concatenate([jnp.asarray(earlier)[None], outputs])
    return table.at[blocks.latest].get(mode="fill", fill_value=np.nan, wrap_negative_indices=False)
