"""The sensors that a model relies on for each other one."""

from collections.abc import Iterator, Sequence

import jax
import numpy as np
import pandas as pd
from jaxtyping import Float, Int

from jgdn.detector.model_file import ModelContents
from jgdn.models import Attended, Forecaster, Variables
from jgdn.scoring import Neighbour

_WINDOWS_AT_ONCE = 16
_MOST_NEIGHBOURS = 3
_WEAKEST_RELATION = 0.1


def attention_before(
    model: ModelContents, histories: Sequence[Float[np.ndarray, "_ sensor"]]
) -> Iterator[tuple[Int[np.ndarray, "sensor slot"], Float[np.ndarray, "sensor slot"]]]:
    """The sources and weights in the forecast of the last row of each of these runs of readings."""
    scorer = model.scorer
    window, block, typical = scorer.module.config.window, scorer.config.block_rows, np.asarray(scorer.scaling.typical)
    for first in range(0, len(histories), _WINDOWS_AT_ONCE):
        batch = histories[first : first + _WINDOWS_AT_ONCE]
        windows = np.full((_WINDOWS_AT_ONCE, window, len(typical)), np.nan, np.float32)
        for rows, history in zip(windows, batch, strict=False):
            known = history[::-block][window:0:-1]
            rows[window - len(known) :] = pd.DataFrame(model.scaled(known)).ffill()
        attended = _attended(scorer.module, scorer.variables, np.where(np.isnan(windows), typical, windows))
        sources, weights = jax.device_get(attended)
        yield from ((sources, part) for part in weights[: len(batch)])


def neighbours_of(
    model: ModelContents,
    sensor: int,
    attention: tuple[Int[np.ndarray, "sensor slot"], Float[np.ndarray, "sensor slot"]],
    most: int | None = _MOST_NEIGHBOURS,
) -> tuple[Neighbour, ...]:
    """Strongest first: its relations, where the model scores by those, and then its attention."""
    sensors, (sources, weights) = model.schema.sensors, attention
    links = {"attention": np.bincount(sources[sensor], weights[sensor], len(sensors))}
    if model.scorer.config.rule == "evidence":
        links = {"relation": _partial_correlations(model, sensor)} | links
    found = []
    for link, strengths in links.items():
        strengths[sensor] = 0
        others = np.flatnonzero(strengths)
        for other in others[np.argsort(-np.abs(strengths[others]), kind="stable")[:most]].tolist():
            found.append(Neighbour(sensors[other], link, float(strengths[other])))  # type: ignore[arg-type]
    return tuple(found)


def _partial_correlations(model: ModelContents, sensor: int) -> Float[np.ndarray, " sensor"]:
    members, _, _, coupling = map(np.asarray, model.scorer.calibration.peers)
    ((group, member),) = np.argwhere(members == sensor)
    count = len(model.schema.sensors)
    found = np.bincount(members[group], -coupling[group, member], count)[:count]
    return np.where(np.abs(found) < _WEAKEST_RELATION, 0, found)


@jax.jit(static_argnums=0)
def _attended(module: Forecaster, variables: Variables, windows: Float[jax.Array, "batch window sensor"]) -> Attended:
    with module.config.products(float32="highest"):
        return module.attended(variables, windows)
