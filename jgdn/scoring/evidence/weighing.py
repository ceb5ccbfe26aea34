"""From prepared rows and their forecasts to each sensor's share of the score."""

import functools
import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from jgdn import ops
from jgdn.scoring.evidence.averages import averages
from jgdn.scoring.evidence.calibration import CHANNELS, Evidence
from jgdn.scoring.evidence.drift import DriftState, follow_drift, start_drift
from jgdn.scoring.evidence.mending import Mended, MendingState, start_mending
from jgdn.scoring.preprocessing import Prepared, carry_over

_Rows = Float[Array, "row sensor"]

_LONGEST = {view: max(rows for name, rows, _ in CHANNELS if name == view) for view in ("forecast", "level")}
# A forecast leans on its sensor's last few readings, and is not trusted where one of those is lost.
_LEANED_ON = 4
_TAIL = 4
# In standard deviations from what the other sensors imply. Past this, a forecast may be following the fault.
_SUSPICIOUS = 3


class EvidenceState(NamedTuple):
    mending: MendingState
    lost: Bool[ArrayLike, "recent sensor"]
    residuals: dict[str, Float[ArrayLike, "_ sensor"]]
    drift: DriftState


class Weighed(NamedTuple):
    """`waived` is the evidence that the new normal excuses. `measured` has each channel, and the `inputs`."""

    evidence: _Rows
    expected: _Rows
    waived: _Rows
    measured: dict[str, Array]


def start_evidence(sensors: int) -> EvidenceState:
    residuals = {view: np.zeros((rows - 1, sensors), np.float32) for view, rows in _LONGEST.items()}
    lost = np.zeros((_LEANED_ON, sensors), bool)
    return EvidenceState(start_mending(sensors), lost, dict(residuals), start_drift(len(CHANNELS), sensors))


@jax.named_scope("weigh")
def weigh(
    evidence: Evidence, state: EvidenceState, rows: Prepared, mended: Mended, forecast: _Rows, every: int
) -> tuple[EvidenceState, Weighed]:
    """`forecast` is NaN in warm-up. Evidence is NaN there too, and for sensors that are missing or not judged.

    The new normal comes from a row in `every`.
    """
    count, sensors = forecast.shape
    warm = ~jnp.isnan(forecast)
    known = warm & rows.observed
    lost = jnp.concatenate([jnp.asarray(state.lost), mended.lost])
    unfounded = functools.reduce(jnp.logical_or, (lost[lag : lag + count] for lag in range(_LEANED_ON)))
    inputs = jnp.concatenate([mended.values, jnp.where(warm, forecast, mended.values)], axis=1)
    completed, residual = ops.complete(evidence.forecasts, inputs, jnp.concatenate([mended.lost, unfounded], axis=1))

    reading = mended.readings
    implied = (completed - residual)[:, :sensors]
    # Giving up on a sensor takes away its own forecast, which must not count as a change.
    residuals = {
        "forecast": jnp.where(mended.given_up, 0, reading - implied),
        "level": reading - jnp.asarray(evidence.level)[None],
    }
    residuals = {view: jnp.where(known, part, 0) for view, part in residuals.items()}
    views = {"peers": {1: mended.peer_residual}, "frozen": {1: mended.standing}} | {
        view: averages(jnp.concatenate([jnp.asarray(state.residuals[view]), residuals[view]]), rows.age, longest)
        for view, longest in _LONGEST.items()
    }
    channels = {channel.name: views[channel.view][channel.rows] for channel in CHANNELS}

    sizes = [part / spread[None] for part, spread in zip(channels.values(), jnp.asarray(evidence.spread), strict=True)]
    drift, normals, place = follow_drift(state.drift, sizes, known, rows.count, jnp.asarray(evidence.memory), every)
    centres, spreads = (jnp.unstack(part, axis=1) for part in normals)
    # The old normal stays normal, so a repair raises no alarm.
    squares = [
        jnp.minimum(size**2, ((size - _at(centre, place)) / _at(spread, place)) ** 2)
        for size, centre, spread in zip(sizes, centres, spreads, strict=True)
    ]
    shares = jnp.where(known & jnp.asarray(evidence.scored)[None], _shares(evidence, squares), jnp.nan)
    lasting = _shares(evidence, [centre**2 + spread**2 for centre, spread in zip(centres, spreads, strict=True)])
    waived = jnp.fmax(jnp.minimum(_at(lasting, place), _shares(evidence, [size**2 for size in sizes]) - shares), 0)
    expected = jnp.where(squares[0] > _SUSPICIOUS**2, reading - mended.peer_residual, implied)

    recent = jax.tree.map(
        functools.partial(carry_over, count=rows.count), jax.tree.map(jnp.asarray, state.residuals), residuals
    )
    state = state._replace(
        lost=carry_over(jnp.asarray(state.lost), mended.lost, rows.count), residuals=recent, drift=drift
    )
    return state, Weighed(shares, jnp.where(warm, expected, jnp.nan), waived, channels | {"inputs": inputs})


def _at(table: Float[Array, "sample sensor"], place: Int[Array, " row"]) -> _Rows:
    return table.at[place].get(mode="promise_in_bounds", wrap_negative_indices=False)


def _shares(evidence: Evidence, squares: list[Float[Array, "rows sensor"]]) -> Float[Array, "rows sensor"]:
    """Usual sizes count for nothing, and huge ones by their logarithm, as under Student's t.

    What is usual rises with the number of sensors, or the noise of thousands would drown a fault in one.
    """
    usual = jnp.maximum(4, 2 * jnp.log(jnp.sum(evidence.scored) / math.exp(2)))
    surprises = (
        weight[None] * _TAIL * jnp.log(1 + jnp.maximum(square - usual, 0) / _TAIL)
        for square, weight in zip(squares, jnp.asarray(evidence.weight), strict=True)
    )
    return functools.reduce(jnp.add, surprises)
