"""From prepared rows and their forecasts to each sensor's share of the score."""

import functools
import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float

from jgdn import ops
from jgdn.scoring.evidence.averages import averages
from jgdn.scoring.evidence.calibration import CHANNELS, Evidence
from jgdn.scoring.evidence.drift import SAMPLES_TO_ACCEPT, DriftState, follow_drift, start_drift
from jgdn.scoring.evidence.instruments import InstrumentState, start_instruments, watch_instruments
from jgdn.scoring.preprocessing import Prepared, carry_over

_Rows = Float[Array, "row sensor"]

_LONGEST = {view: max(rows for name, rows, _ in CHANNELS if name == view) for view in ("forecast", "level")}
# A forecast leans on its sensor's last few readings, and is not trusted where one of those is lost.
_LEANED_ON = 4
_TAIL = 4
# In standard deviations from what the other sensors imply. Past this, a forecast may be following the fault.
_SUSPICIOUS = 3


class EvidenceState(NamedTuple):
    instruments: InstrumentState
    lost: Bool[ArrayLike, "recent sensor"]
    residuals: dict[str, Float[ArrayLike, "_ sensor"]]
    drift: DriftState


class Mended(NamedTuple):
    """`values` have what the other sensors imply in place of each `lost` reading: a hole, or one that has run away.

    `excess` is by how much a runaway reading exceeds that, so that it counts against its own sensor and no other.
    """

    values: _Rows
    lost: Bool[Array, "row sensor"]
    excess: _Rows
    peer_residual: _Rows
    standing: _Rows


class Weighed(NamedTuple):
    """`waived` is the evidence that the new normal excuses. `inputs` and `channels` are what calibration measures."""

    evidence: _Rows
    expected: _Rows
    waived: _Rows
    inputs: Float[Array, "row input"]
    channels: Float[Array, "row channel sensor"]


def start_evidence(sensors: int) -> EvidenceState:
    residuals = {view: np.zeros((rows - 1, sensors), np.float32) for view, rows in _LONGEST.items()}
    lost = np.zeros((_LEANED_ON, sensors), bool)
    return EvidenceState(start_instruments(sensors), lost, dict(residuals), start_drift(len(CHANNELS) * sensors))


@jax.named_scope("mend")
def mend(evidence: Evidence, state: EvidenceState, rows: Prepared) -> tuple[EvidenceState, Mended]:
    """The rows as the network and the other sensors should see them."""
    instruments, standing, rounding = watch_instruments(state.instruments, rows, evidence.coarse)
    level, low, high = (jnp.asarray(part)[None] for part in (evidence.level, evidence.low, evidence.high))
    runaway = (rows.values < low) | (rows.values > high)
    lost = (runaway | ~rows.observed) & (jnp.arange(len(runaway)) < rows.count)[:, None]
    values, residual = ops.complete(evidence.peers, jnp.where(runaway, level, rows.values), lost)
    excess = jnp.where(runaway & rows.observed, rows.values - values, 0)

    def unrounded() -> tuple[_Rows, _Rows]:
        # A rounded reading stands for a span of values, and is given the likeliest.
        moved = values - residual.clip(-rounding / 2, rounding / 2)
        return moved, jnp.where(
            rounding.any(1, keepdims=True), ops.conditional_residuals(evidence.peers, moved), residual
        )

    values, residual = jax.lax.cond(rounding.any(), unrounded, lambda: (values, residual))
    return state._replace(instruments=instruments), Mended(values, lost, excess, residual + excess, standing)


@jax.named_scope("weigh")
def weigh(
    evidence: Evidence, state: EvidenceState, rows: Prepared, mended: Mended, forecast: _Rows, accept_after: int
) -> tuple[EvidenceState, Weighed]:
    """`forecast` is NaN in warm-up. Evidence is NaN there too, and for sensors that are missing or not judged."""
    count, sensors = forecast.shape
    warm = ~jnp.isnan(forecast)
    known = warm & rows.observed
    lost = jnp.concatenate([jnp.asarray(state.lost), mended.lost])
    unfounded = functools.reduce(jnp.logical_or, (lost[lag : lag + count] for lag in range(_LEANED_ON)))
    inputs = jnp.concatenate([mended.values, jnp.where(warm, forecast, mended.values)], axis=1)
    completed, residual = ops.complete(evidence.forecasts, inputs, jnp.concatenate([mended.lost, unfounded], axis=1))

    reading = mended.values + mended.excess
    implied = (completed - residual)[:, :sensors]
    residuals = {"forecast": reading - implied, "level": reading - jnp.asarray(evidence.level)[None]}
    residuals = {view: jnp.where(known, part, 0) for view, part in residuals.items()}
    views = {"peers": {1: mended.peer_residual}, "frozen": {1: mended.standing}} | {
        view: averages(jnp.concatenate([jnp.asarray(state.residuals[view]), residuals[view]]), rows.age, longest)
        for view, longest in _LONGEST.items()
    }
    channels = jnp.stack([views[view][length] for view, length, _ in CHANNELS], axis=1)

    sizes = channels / jnp.asarray(evidence.spread)[None]
    drift, normals, place = follow_drift(
        state.drift,
        sizes.reshape(count, -1),
        jnp.tile(known, (1, len(CHANNELS))),
        rows.count,
        jnp.ravel(evidence.memory),
        every=-(-accept_after // SAMPLES_TO_ACCEPT),
    )
    centre, spread = (jnp.reshape(part, (-1, *sizes.shape[1:])) for part in normals)
    # The old normal stays normal, so a repair raises no alarm.
    squares = jnp.minimum(sizes**2, ((sizes - centre[place]) / spread[place]) ** 2)
    shares = jnp.where(known & jnp.asarray(evidence.scored)[None], _shares(evidence, squares), jnp.nan)
    waived = _shares(evidence, centre**2 + spread**2)[place]
    expected = jnp.where(squares[:, 0] > _SUSPICIOUS**2, reading - mended.peer_residual, implied)

    recent = {
        view: carry_over(jnp.asarray(state.residuals[view]), part, rows.count) for view, part in residuals.items()
    }
    lost = carry_over(jnp.asarray(state.lost), mended.lost, rows.count)
    return state._replace(lost=lost, residuals=dict(recent), drift=drift), Weighed(
        shares,
        jnp.where(warm, expected, jnp.nan),
        waived,
        jnp.where(warm[:, :1], inputs, jnp.nan),
        jnp.where(known[:, None], channels, jnp.nan),
    )


def _shares(evidence: Evidence, squares: Float[Array, "row channel sensor"]) -> _Rows:
    """Usual sizes count for nothing, and huge ones by their logarithm, as under Student's t.

    What is usual rises with the number of sensors, or the noise of thousands would drown a fault in one.
    """
    usual = jnp.maximum(4, 2 * jnp.log(jnp.sum(evidence.scored) / math.exp(2)))
    surprise = _TAIL * jnp.log(1 + jnp.maximum(squares - usual, 0) / _TAIL) * jnp.asarray(evidence.weight)[None]
    return functools.reduce(jnp.add, jnp.unstack(surprise, axis=1))
