"""The scoring function with its weights, for a server that has JAX and not jgdn. See docs/export.md."""

import importlib.metadata
import json
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from jgdn import scoring
from jgdn.detector.chunks import place_scoring
from jgdn.detector.model_file import ModelContents
from jgdn.errors import InputError
from jgdn.files import PathLike, write_atomically
from jgdn.training import ParallelConfig, is_first_host

FORMAT_VERSION = 1

_PLATFORMS = ("cpu", "cuda", "tpu")
_OUTPUTS = ("score", "alarm", "sensor_scores", "expected")
_MOST_ROWS = 2**20


def write_export(model: ModelContents, path: PathLike, rows: int | None = None) -> None:
    rows = place_scoring(model.scorer, ParallelConfig(parallel="none"))[1] if rows is None else rows
    if not isinstance(rows, int | np.integer) or not 1 <= rows <= _MOST_ROWS:
        raise InputError(f"rows must be a whole number from 1 to {_MOST_ROWS:,}, not {rows!r}.")
    function, state = _export(model.scorer, int(rows))
    manifest = {
        "format": "jgdn-export",
        "version": FORMAT_VERSION,
        "sensors": model.schema.sensors,
        "rows": int(rows),
        "state_arrays": len(state),
        "threshold": model.threshold,
        "warm_up": model.scorer.warm_up,
        "step": model.schema.step,
        "dated": model.schema.dated,
        "platforms": function.platforms,
        "versions": {package: importlib.metadata.version(package) for package in ("jgdn", "jax", "jaxlib")},
    }
    arrays: dict[str, Any] = {
        "manifest": json.dumps(manifest),
        "function": np.frombuffer(function.serialize(), np.uint8),
        "origin": model.origin.astype(np.float64),
    }
    arrays |= {f"state/{index}": part for index, part in enumerate(state)}
    if is_first_host():
        with write_atomically(path) as file:
            np.savez(file, **arrays)


def _export(scorer: scoring.Scorer, rows: int) -> tuple[jax.export.Exported, list[Array]]:
    """The state is a flat list, since a server could not rebuild our types."""
    first, structure = jax.tree.flatten(jax.tree.map(jnp.asarray, scoring.start_scoring(scorer)))

    def score_chunk(
        state: list[Array],
        values: Float[Array, "row sensor"],
        observed: Bool[Array, "row sensor"],
        starts: Bool[Array, " row"],
        count: Int[Array, ""],
    ) -> tuple[list[Array], dict[str, Array]]:
        # The compiler would fold constant weights into their neighbours, and so round otherwise than jgdn does.
        weighted = jax.lax.optimization_barrier(jax.tree.map(jnp.asarray, scorer))
        chunk = scoring.Chunk(values, observed & ~jnp.isnan(values), starts, count)
        after, scores = scoring.score_chunk(weighted, jax.tree.unflatten(structure, state), chunk)
        return jax.tree.leaves(after), {name: getattr(scores, name) for name in _OUTPUTS}

    table, spec = (rows, int(np.size(scorer.scaling.low))), jax.ShapeDtypeStruct
    state = [spec(part.shape, part.dtype) for part in first]
    chunk = spec(table, np.float32), spec(table, bool), spec((rows,), bool), spec((), np.int32)
    # Attention gives XLA a hint that JAX does not list as stable. Every platform knows it.
    hint = jax.export.DisabledSafetyCheck.custom_call("LayoutConstraint")
    return jax.export.export(jax.jit(score_chunk), platforms=_PLATFORMS, disabled_checks=[hint])(state, *chunk), first
