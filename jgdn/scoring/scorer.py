"""The scoring contract: one jittable function of a model, a state and a chunk of raw rows."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jaxtyping import Array, ArrayLike, Bool, Float

from jgdn import ops
from jgdn.errors import InputError
from jgdn.models import Forecaster, Variables
from jgdn.scoring.alarms import AlarmRule, AlarmState, follow_alarms
from jgdn.scoring.blocks import BlockState, block_medians, hold, start_blocks
from jgdn.scoring.config import ScoringConfig
from jgdn.scoring.deviation import Calibration, combine, deviations, uncalibrated
from jgdn.scoring.evidence import (
    CHANNELS,
    SAMPLES_TO_ACCEPT,
    Evidence,
    EvidenceState,
    blank_evidence,
    mend,
    start_evidence,
    weigh,
)
from jgdn.scoring.preprocessing import (
    Chunk,
    Prepared,
    PreprocessingState,
    Scaling,
    carry_over,
    last_row,
    prepare,
    start_preprocessing,
)
from jgdn.scoring.stand_ins import SilenceState, stand_in, start_silence

# Until calibration has measured the plant.
_ACCEPT_AFTER = 1000
_PER_SENSOR = ("sensor_scores", "observed", "expected")


class Scorer(struct.PyTreeNode):
    """Everything that scoring needs. The arrays are leaves, so one compiled function serves all weights."""

    module: Forecaster = struct.field(pytree_node=False)
    config: ScoringConfig = struct.field(pytree_node=False)
    variables: Variables
    scaling: Scaling
    calibration: Calibration | Evidence
    alarm: AlarmRule
    # Bool[sensor]. JAX rebuilds this class around placeholders too, which a checked type would refuse.
    shelved: Any

    @classmethod
    def uncalibrated(
        cls,
        module: Forecaster,
        config: ScoringConfig,
        variables: Variables,
        scaling: Scaling,
        scored: Bool[np.ndarray, " sensor"],
    ) -> "Scorer":
        """It forecasts, but never alarms."""
        calibration = blank_evidence(scored) if config.rule == "evidence" else uncalibrated(scored)
        return cls(module, config, variables, scaling, calibration, AlarmRule(), np.zeros(len(scored), bool))

    def shelving(self, shelved: Bool[np.ndarray, " sensor"]) -> "Scorer":
        """These sensors count as missing."""
        if not np.any(self.calibration.scored & ~shelved):
            raise InputError("That shelves every sensor that is scored. Leave one to watch.")
        return self.replace(shelved=shelved)

    @property
    def warm_up(self) -> int:
        """The rows at the start of each segment that get no score."""
        return (self.module.config.window + self.config.smoothing) * self.config.block_rows - 1


class Scores(NamedTuple):
    """`observed` and `expected` are in the units of the raw rows. `accepted` marks a sensor at a new normal.

    `measured` is what calibration needs, in scaled units: the `residual`, or the evidence's `inputs` and channels.
    """

    score: Float[Array, " row"]
    alarm: Bool[Array, " row"]
    sensor_scores: Float[Array, "row sensor"]
    observed: Float[Array, "row sensor"]
    expected: Float[Array, "row sensor"]
    accepted: Bool[Array, "row sensor"]
    measured: dict[str, Float[Array, "row ..."]]


class ScoringState(NamedTuple):
    """What the next chunk needs from the rows before it. Its shape never changes.

    `held` has the outputs of the latest block, and is empty where every row is its own block.
    """

    blocks: BlockState
    preprocessing: PreprocessingState
    window: Float[ArrayLike, "window sensor"]
    deviations: Float[ArrayLike, "recent sensor"]
    rule: EvidenceState | SilenceState
    held: dict[str, ArrayLike]
    alarm: AlarmState


def start_scoring(scorer: Scorer) -> ScoringState:
    sensors, config = int(np.size(scorer.scaling.low)), scorer.config
    past, recent = (
        np.zeros((rows, sensors), np.float32) for rows in (scorer.module.config.window, config.smoothing - 1)
    )
    rule = start_evidence(sensors) if config.rule == "evidence" else start_silence(sensors, len(past))
    shapes: dict[str, tuple[int, ...]] = {"score": (), **dict.fromkeys(_PER_SENSOR, (sensors,))}
    if config.rule == "evidence":
        shapes |= {"waived": (sensors,), "inputs": (2 * sensors,)} | {channel.name: (sensors,) for channel in CHANNELS}
    else:
        shapes |= {"residual": (sensors,)}
    held: dict[str, Any] = {
        name: np.zeros(shape, np.float32) for name, shape in shapes.items() if config.block_rows > 1
    }
    blocks, preprocessing = start_blocks(config.block_rows, sensors), start_preprocessing(scorer.scaling)
    return ScoringState(blocks, preprocessing, past, recent, rule, held, AlarmState())


def score_chunk(
    scorer: Scorer, state: ScoringState, chunk: Chunk, axis_name: str | None = None
) -> tuple[ScoringState, Scores]:
    """Score each row from itself and the rows before it. Outputs past `chunk.count` mean nothing.

    With block medians, a block's outputs appear at its last row and hold until the next block's.
    On a mapped axis, every device is given the whole chunk, forecasts a share of it, and returns all outputs.
    """
    chunk = chunk._replace(observed=jnp.asarray(chunk.observed) & ~jnp.asarray(scorer.shelved)[None])
    block_state, blocks = block_medians(state.blocks, chunk)
    state, outputs = _score_rows(scorer, state._replace(blocks=block_state), blocks.chunk, axis_name)
    if held := state.held:
        latest = {name: last_row(held[name], outputs[name], blocks.chunk.count) for name in held}
        outputs = {name: hold(blocks, held[name], outputs[name]) for name in held}
        state = state._replace(held=dict(latest))

    score, sensor_scores, observed, expected = map(outputs.pop, ("score", *_PER_SENSOR))
    alarms = follow_alarms(scorer.alarm, state.alarm, score)
    state = state._replace(alarm=jax.tree.map(functools.partial(last_row, count=chunk.count), state.alarm, alarms))
    alarm, accepted = jnp.asarray(alarms.on) & ~jnp.isnan(score), jnp.zeros(observed.shape, bool)
    if "waived" in outputs:
        accepted = _accepted(outputs.pop("waived"), scorer.alarm) & ~alarm[:, None]
    return state, Scores(score, alarm, sensor_scores, observed, expected, accepted, outputs)


def _accepted(waived: Float[Array, "row sensor"], rule: AlarmRule) -> Bool[Array, "row sensor"]:
    """Sensors whose new normal could have held an alarm alone, or weighs most among several that could raise one."""
    foremost = 2 * waived > waived.max(1, keepdims=True)
    return (waived > rule.release) | (foremost & (waived.sum(1, keepdims=True) > rule.threshold))


def _score_rows(
    scorer: Scorer, state: ScoringState, chunk: Chunk, axis_name: str | None
) -> tuple[ScoringState, dict[str, Array]]:
    preprocessing, rows = prepare(scorer.scaling, state.preprocessing, chunk)
    state, deviation, expected, outputs = _judge(scorer, state._replace(preprocessing=preprocessing), rows, axis_name)
    recent = jnp.asarray(state.deviations)
    sensor_scores, score = combine(jnp.concatenate([recent, deviation]), scorer.config)

    warm = rows.age >= scorer.module.config.window + len(recent)
    return state._replace(deviations=carry_over(recent, deviation, chunk.count)), outputs | {
        "score": jnp.where(warm, score, jnp.nan),
        "sensor_scores": jnp.where(warm[:, None], sensor_scores, jnp.nan),
        "observed": jnp.where(rows.observed, jnp.nan_to_num(chunk.values), jnp.nan),
        "expected": expected * jnp.asarray(scorer.scaling.span)[None] + jnp.asarray(scorer.scaling.low)[None],
    }


def _judge(
    scorer: Scorer, state: ScoringState, rows: Prepared, axis_name: str | None
) -> tuple[ScoringState, Float[Array, "row sensor"], Float[Array, "row sensor"], dict[str, Array]]:
    """How strange each reading is, what was expected of it, and the rule's other outputs."""
    config, calibration, past = scorer.config, scorer.calibration, jnp.asarray(state.window)

    def forecast_of(values: Float[Array, "row sensor"]) -> tuple[ScoringState, Float[Array, "row sensor"]]:
        padded = jnp.concatenate([past, values])
        skipped = "network" in config.without
        forecast = padded[len(past) - 1 : -1] if skipped else _forecast(scorer, padded, axis_name)
        after = state._replace(window=carry_over(past, values, rows.count))
        return after, jnp.where(rows.age[:, None] >= len(past), forecast, jnp.nan)

    if isinstance(calibration, Calibration):
        assert isinstance(state.rule, SilenceState)
        silence, values, judged = stand_in(calibration.peers, state.rule, rows, scorer.shelved, len(past))
        state, forecast = forecast_of(values)
        residual = jnp.where(judged, rows.values - forecast, jnp.nan)
        return state._replace(rule=silence), deviations(residual, calibration), forecast, {"residual": residual}
    assert isinstance(state.rule, EvidenceState)
    every = -(-(config.accept_after or _ACCEPT_AFTER) // (config.block_rows * SAMPLES_TO_ACCEPT))
    mending, mended = mend(calibration, state.rule.mending, rows, every, "isolation" not in config.without)
    evidence = state.rule._replace(mending=mending)
    state, forecast = forecast_of(mended.values)
    evidence, weighed = weigh(calibration, evidence, rows, mended, forecast, every)
    outputs = weighed.measured | {"waived": weighed.waived}
    return state._replace(rule=evidence), weighed.evidence, weighed.expected, outputs


@jax.named_scope("forecast")
def _forecast(scorer: Scorer, rows: Float[Array, "padded sensor"], axis_name: str | None) -> Float[Array, "row sensor"]:
    """Of every row that has a whole window before it."""
    config = scorer.module.config
    count = len(rows) - config.window
    if axis_name:
        firsts = ops.own_share(jnp.arange(count), axis_name, padding=count)
        rows = rows.at[firsts[0] + jnp.arange(len(firsts) + config.window)].get(mode="clip")
    windows = ops.sliding_windows(rows, config.window)
    # A threshold found on one kind of device must hold on another, whatever that one rounds products to.
    with config.products(float32="highest"):
        forecast = scorer.module.forecast(scorer.variables, windows)
    return jax.lax.all_gather(forecast, axis_name, tiled=True)[:count] if axis_name else forecast
