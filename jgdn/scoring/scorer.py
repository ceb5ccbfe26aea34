"""The scoring contract: one jittable function of a model, a state and a chunk of raw rows."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from flax import struct
from jaxtyping import Array, ArrayLike, Bool, Float

from jgdn import ops
from jgdn.models import Forecaster, Variables
from jgdn.scoring.deviation import Calibration, ScoringConfig, combine, deviations
from jgdn.scoring.preprocessing import Chunk, PreprocessingState, Scaling, carry_over, prepare, start_preprocessing


class Scorer(struct.PyTreeNode):
    """Everything that scoring needs. The arrays are leaves, so one compiled function serves all weights."""

    module: Forecaster = struct.field(pytree_node=False)
    config: ScoringConfig = struct.field(pytree_node=False)
    variables: Variables
    scaling: Scaling
    calibration: Calibration

    @property
    def warm_up(self) -> int:
        """The rows at the start of each segment that get no score."""
        return self.module.config.window + self.config.smoothing - 1


class ScoringState(NamedTuple):
    """What the next chunk needs from the rows before it. Its shape never changes."""

    preprocessing: PreprocessingState
    window: Float[ArrayLike, "window sensor"]
    deviations: Float[ArrayLike, "recent sensor"]


class Scores(NamedTuple):
    """`expected` is in the units of the raw rows, and `residual` is observed less expected, in scaled units."""

    score: Float[Array, " row"]
    alarm: Bool[Array, " row"]
    sensor_scores: Float[Array, "row sensor"]
    expected: Float[Array, "row sensor"]
    residual: Float[Array, "row sensor"]


def start_scoring(scorer: Scorer) -> ScoringState:
    sensors = np.size(scorer.scaling.low)
    lengths = scorer.module.config.window, scorer.config.smoothing - 1
    return ScoringState(start_preprocessing(scorer.scaling), *(np.zeros((n, sensors), np.float32) for n in lengths))


def score_chunk(scorer: Scorer, state: ScoringState, chunk: Chunk) -> tuple[ScoringState, Scores]:
    """Score each row from itself and the rows before it. Outputs past `chunk.count` mean nothing."""
    window = scorer.module.config.window
    preprocessing, rows = prepare(scorer.scaling, state.preprocessing, chunk)
    past, recent = jnp.asarray(state.window), jnp.asarray(state.deviations)

    windows = ops.gather_windows(jnp.concatenate([past, rows.values]), window + jnp.arange(len(rows.age)), window)
    forecast = jnp.where(rows.age[:, None] >= window, scorer.module.forecast(scorer.variables, windows), jnp.nan)
    residual = jnp.where(rows.observed, rows.values - forecast, jnp.nan)
    deviation = deviations(residual, scorer.calibration)
    sensor_scores, score = combine(jnp.concatenate([recent, deviation]), scorer.config)

    warm = rows.age >= scorer.warm_up
    score = jnp.where(warm, score, jnp.nan)
    scores = Scores(
        score=score,
        alarm=score > scorer.calibration.threshold,
        sensor_scores=jnp.where(warm[:, None], sensor_scores, jnp.nan),
        expected=forecast * jnp.asarray(scorer.scaling.span)[None] + jnp.asarray(scorer.scaling.low)[None],
        residual=residual,
    )
    past, recent = carry_over(past, rows.values, chunk.count), carry_over(recent, deviation, chunk.count)
    return ScoringState(preprocessing, past, recent), scores
