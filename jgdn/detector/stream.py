"""Scoring live, a row at a time, with the function that scores whole files."""

import contextlib
import dataclasses
import functools
import itertools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from jaxtyping import Array, Float

from jgdn import scoring
from jgdn.data import Clock, ReadingConfig, RowReader, sensor_mask
from jgdn.detector.archive import Archive, read_arrays
from jgdn.detector.model_file import ModelContents
from jgdn.detector.tick import Tick
from jgdn.errors import InputError
from jgdn.files import PathLike, write_atomically
from jgdn.training import ParallelConfig, place

_FILE = Archive("stream", version=1, remedy="Remove it to start afresh.")
_LARGEST = np.finfo(np.float32).max


class Stream:
    """Made by `Detector.stream`. Its memory is fixed, however many rows it sees."""

    def __init__(self, model: ModelContents, config: ReadingConfig) -> None:
        schema = model.schema
        self._model, self._reader, self._clock = model, RowReader(schema, config), Clock(schema.step, schema.dated)
        self._positions = [str(place) for place in range(len(schema.columns))]
        self._missing, self._shelved = np.zeros(len(schema.sensors), np.int64), np.zeros(len(schema.sensors), bool)
        self._state, self._structure = jax.tree.flatten(jax.device_put(scoring.start_scoring(model.scorer)))
        self._score_row = _compiled(self._structure, jax.tree.structure(model.scorer))
        self.rows = 0
        self.shelve()

    def update(self, row: Mapping[Any, Any] | pd.Series | Sequence[Any] | np.ndarray, time: Any = None) -> Tick:
        """Score the next row: readings by name, or in the order of the training data's sensors.

        The time is the row's own column, or `time`. Bad input raises an error and changes nothing.
        """
        if isinstance(row, pd.Series):
            time = row.name if time is None and isinstance(row.name, pd.Timestamp) else time
            return self.update_cells(row.index.tolist(), row.to_numpy(), time)
        if isinstance(row, Mapping):
            return self.update_cells(list(row), list(row.values()), time)
        if isinstance(row, str) or getattr(row, "ndim", 1) != 1 or not hasattr(row, "__len__"):
            raise InputError("A row is a mapping from names to readings, or a list of readings. Give one at a time.")
        return self.update_cells(self._positions, row if isinstance(row, Sequence) else np.asarray(row), time)

    def update_cells(self, names: Sequence[Any], cells: Sequence[Any] | np.ndarray, time: Any = None) -> Tick:
        """`update`, for a row whose names come apart from it."""
        values, moment, unreadable = self._reader.read(names, cells, time)
        sensors, origin, shown = self._model.schema.sensors, self._model.origin, moment and moment.shown
        after_gap = self._clock.advance(moment) if moment else False
        if after_gap is None:
            return Tick(self._model, np.full(2 + 4 * len(sensors), np.nan), shown, late=True)

        known = np.isfinite(values)
        given = np.empty(len(values) + 1, np.float32)
        given[:-1], given[-1] = np.minimum(np.maximum(values - origin, -_LARGEST), _LARGEST), after_gap or not self.rows
        silent: tuple[str, ...] = ()
        if known.all():
            self._missing[:] = 0
        else:
            given[:-1][~known] = np.nan
            self._missing = np.where(known | self._shelved, 0, self._missing + 1)
            silent = tuple(itertools.compress(sensors, self._missing > self._model.usual_silence))
        self._state, outputs = self._score_row(self._state, self._scorer, given)
        self.rows += 1
        return Tick(self._model, np.asarray(outputs), shown, unreadable, silent)

    def expect(self, names: Sequence[Any]) -> None:
        """Refuse a header that lacks a sensor now, and not at the first row."""
        RowReader(self._model.schema, self._reader.config).expect(names, [None] * len(names))

    @property
    def shelved(self) -> tuple[str, ...]:
        return tuple(itertools.compress(self._model.schema.sensors, self._shelved))

    def shelve(self, *sensors: str) -> None:
        """Mute these sensors, and no others, from the next row on. With none named, all are watched again."""
        self._shelved = sensor_mask(self._model.schema, sensors, "shelved sensor")
        self._scorer = jax.device_put(jax.tree.leaves(self._model.scorer.shelving(self._shelved)))

    def save(self, path: PathLike) -> None:
        """Write the state, for `Detector.stream(path)`. An earlier file stays whole until the new one is."""
        with self.saving(path):
            pass

    @contextlib.contextmanager
    def saving(self, path: PathLike) -> Iterator[None]:
        """The state is on disk before this block, and replaces the earlier one after it: pass results on within."""
        manifest = {"model": self._fingerprint, "rows": self.rows, "clock": dataclasses.asdict(self._clock)}
        manifest |= {"shelved": self.shelved, "decimal": self._reader.decimal, "date_format": self._reader.date_format}
        with write_atomically(path) as file:
            _FILE.write(file, manifest, self._arrays)
            file.flush()
            os.fsync(file.fileno())
            yield

    def restore(self, path: PathLike) -> None:
        with _FILE.reading(path) as (manifest, archive):
            if manifest["model"] != self._fingerprint:
                raise InputError("this state belongs to another model. Use that model, or another state file.")
            arrays = read_arrays(archive, self._arrays)
            self._missing, self._state = arrays["missing"], jax.device_put(jax.tree.leaves(arrays["scoring"]))
            self.rows, self._clock = manifest["rows"], Clock(**manifest["clock"])
            self._reader.decimal = self._reader.config.decimal_mark or manifest["decimal"]
            self._reader.date_format = manifest["date_format"]
            self.shelve(*manifest["shelved"])

    @property
    def _arrays(self) -> dict[str, Any]:
        return {"missing": self._missing, "scoring": jax.tree.unflatten(self._structure, self._state)}

    @functools.cached_property
    def _fingerprint(self) -> str:
        return self._model.fingerprint


@functools.lru_cache(maxsize=32)
def _compiled(of_state: Any, of_scorer: Any) -> Callable[..., tuple[list[Array], Float[Array, " output"]]]:
    """One array goes to the device, one comes back, and the trees are flat: each costs about as much as the work."""

    def score_row(
        state: list[Array], scorer: list[Array], given: Float[Array, " input"]
    ) -> tuple[list[Array], Float[Array, " output"]]:
        chunk = scoring.Chunk(given[None, :-1], ~jnp.isnan(given[None, :-1]), given[-1:] > 0, jnp.int32(1))
        after, scores = scoring.score_chunk(of_scorer.unflatten(scorer), of_state.unflatten(state), chunk)
        outputs = scores.score, scores.alarm, scores.sensor_scores, scores.observed, scores.expected, scores.accepted
        return jax.tree.leaves(after), jnp.concatenate([part.ravel().astype(jnp.float32) for part in outputs])

    return place(ParallelConfig(parallel="none"), float).compile(score_row, donate=True)
