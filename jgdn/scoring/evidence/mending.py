"""Readings that cannot be trusted give way to what the other sensors imply, so that they mislead no other."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from jgdn import ops
from jgdn.scoring.evidence.calibration import Evidence
from jgdn.scoring.evidence.drift import SAMPLES, SAMPLES_TO_ACCEPT, DriftState, follow_drift, start_drift
from jgdn.scoring.evidence.instruments import InstrumentState, start_instruments, watch_instruments
from jgdn.scoring.preprocessing import Prepared

_Rows = Float[Array, "row sensor"]

# In a channel's spreads.
_FROZEN, _AT_ODDS = 2, 3


class MendingState(NamedTuple):
    instruments: InstrumentState
    votes: DriftState


class Mended(NamedTuple):
    """`values` are for the network and for judging other sensors, and `readings` for judging each sensor itself.

    They differ where a reading is `lost`: missing, run away, or `given_up` on, as it has long been frozen or the most
    at odds with the others.
    """

    values: _Rows
    readings: _Rows
    lost: Bool[Array, "row sensor"]
    given_up: Bool[Array, "row sensor"]
    peer_residual: _Rows
    standing: _Rows


def start_mending(sensors: int) -> MendingState:
    return MendingState(start_instruments(sensors), start_drift(1, sensors))


@jax.named_scope("mend")
def mend(
    evidence: Evidence, state: MendingState, rows: Prepared, every: int, isolate: bool
) -> tuple[MendingState, Mended]:
    """Unless `isolate`, only missing readings are lost. A fault that lasts is sampled a row in `every`.

    A fresh fault is left in, as what it does to its neighbours is evidence too.
    """
    instruments, standing, rounding = watch_instruments(state.instruments, rows, evidence.coarse)
    level, low, high = (jnp.asarray(part)[None] for part in (evidence.level, evidence.low, evidence.high))
    spread, real = jnp.asarray(evidence.spread)[:, None], (jnp.arange(len(standing)) < rows.count)[:, None]
    runaway = ((rows.values < low) | (rows.values > high)) & isolate
    frozen = (standing > jnp.maximum(_FROZEN * spread[-1], SAMPLES_TO_ACCEPT * every)) & isolate
    lost = (~rows.observed | runaway | frozen) & real
    values, residual = ops.complete(evidence.peers, jnp.where(runaway, level, rows.values), lost)

    # A rounded reading stands for a span of values, and is given the likeliest.
    values = values - residual.clip(-rounding / 2, rounding / 2)
    readings = jnp.where(lost & rows.observed, rows.values, values)
    odds = (jnp.abs(residual) - rounding / 2) / spread[0]
    worst = jnp.where((odds > _AT_ODDS) & (odds == odds.max(1, keepdims=True)), odds, 0)
    memory = jnp.full((1, odds.shape[1]), SAMPLES * isolate)
    votes, lasting, place = follow_drift(state.votes, [worst], rows.observed, rows.count, memory, every)
    at_odds = jnp.asarray(lasting.centre)[place, 0] > 0
    lost |= at_odds & real
    values, residual = ops.complete(evidence.peers, values, lost)
    return MendingState(instruments, votes), Mended(
        values, readings, lost, frozen | at_odds, residual + (readings - values), standing
    )
