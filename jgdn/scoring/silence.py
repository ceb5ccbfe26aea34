"""Sensors that have fallen silent or are shelved: what stands in for them, and reporting them."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from jgdn import ops
from jgdn.scoring.preprocessing import Prepared, last_row
from jgdn.scoring.runs import run_edges

_LEAST_SILENCE = 10


class SilenceState(NamedTuple):
    """For how many rows each sensor has had no reading, and how many have passed since it had a stand-in."""

    missing: Int[ArrayLike, " sensor"]
    restored: Int[ArrayLike, " sensor"]


@dataclasses.dataclass(frozen=True)
class Silence:
    """A sensor had no reading from `start_row` to `end_row`, included."""

    sensor: str
    start_row: int
    end_row: int


def start_silence(sensors: int, window: int) -> SilenceState:
    return SilenceState(np.zeros(sensors, np.int32), np.full(sensors, window + 1, np.int32))


def stand_in(
    peers: ops.Relations, state: SilenceState, rows: Prepared, shelved: Bool[ArrayLike, " sensor"], window: int
) -> tuple[SilenceState, Float[Array, "row sensor"], Bool[Array, "row sensor"]]:
    """What the other sensors imply replaces a reading that is shelved, or older than a window.

    Also gives the readings that can be judged: those whose own window holds no stand-in.
    """
    state, row = SilenceState(*map(jnp.asarray, state)), jnp.arange(1, len(rows.values) + 1, dtype=jnp.int32)[:, None]
    real = row <= rows.count

    def mended() -> tuple[SilenceState, Array, Array]:
        missing = row - jax.lax.cummax(jnp.where(rows.observed, row, -jnp.asarray(state.missing)[None]))
        silent = ((missing > window) | jnp.asarray(shelved)[None]) & real
        restored = row - jax.lax.cummax(jnp.where(silent, row, -jnp.asarray(state.restored)[None]))
        after = (
            last_row(*pair, rows.count).clip(max=window + 1) for pair in zip(state, (missing, restored), strict=True)
        )
        return SilenceState(*after), ops.complete(peers, rows.values, silent)[0], rows.observed & (restored > window)

    settled = (rows.observed | ~real).all() & jnp.all((state.missing == 0) & (jnp.asarray(state.restored) > window))
    return jax.lax.cond(settled, lambda: (state, rows.values, rows.observed), mended)


def usual_silence(observed: Bool[np.ndarray, "time sensor"]) -> Int[np.ndarray, " sensor"]:
    """A hole of more rows than this is a silence. Some sensors report slowly, so it is twice their longer holes."""
    limits = np.full(observed.shape[1], _LEAST_SILENCE, np.int32)
    for column in np.flatnonzero(~observed.all(0) & (observed.sum(0) > 1)):
        limits[column] = max(2 * np.quantile(np.diff(np.flatnonzero(observed[:, column])), 0.99), _LEAST_SILENCE)
    return limits


def find_silences(
    missing: Bool[np.ndarray, "time sensor"],
    limits: Int[np.ndarray, " sensor"],
    sensors: Sequence[str],
    rows: Int[np.ndarray, " time"] | None,
) -> list[Silence]:
    """In order of their start. `rows` is each row's place in the input, where that differs."""
    found, places = [], np.arange(len(missing)) if rows is None else rows
    for column in np.flatnonzero(missing.any(0)).tolist():
        holes = run_edges(missing[:, column])
        long = holes[holes[:, 1] - holes[:, 0] > limits[column]]
        found += [Silence(sensors[column], *sorted(ends)) for ends in places[long - [0, 1]].tolist()]
    return sorted(found, key=lambda silence: silence.start_row)
