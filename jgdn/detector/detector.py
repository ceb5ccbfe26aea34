"""A trained detector."""

import itertools
import logging
from collections.abc import Sequence

import numpy as np
from jaxtyping import Shaped

from jgdn.data import PER_FILE, Data, Reading, ReadingConfig, read_by_schema, sensor_mask
from jgdn.detector import updating
from jgdn.detector.chunks import score_series
from jgdn.detector.exporting import write_export
from jgdn.detector.model_file import ModelContents, read_model, write_model
from jgdn.detector.result import Result
from jgdn.detector.stream import Stream
from jgdn.errors import listing
from jgdn.files import PathLike
from jgdn.models import Forecaster, Variables
from jgdn.scoring import find_silences
from jgdn.settings import refuse_unknown
from jgdn.training import ParallelConfig, is_first_host

_log = logging.getLogger(__name__)


class Detector(ModelContents):
    """Made by `jgdn.fit` or `jgdn.load`."""

    @property
    def module(self) -> Forecaster:
        return self.scorer.module

    @property
    def variables(self) -> Variables:
        return self.scorer.variables

    @property
    def sensors(self) -> tuple[str, ...]:
        """The sensors that the network sees, in its order."""
        return self.schema.sensors

    @property
    def dropped(self) -> dict[str, str]:
        """The sensors that were left out, each with the reason."""
        return self.schema.dropped

    @property
    def settings(self) -> dict[str, object]:
        return self.recipe.settings

    @property
    def threshold(self) -> float:
        return float(np.asarray(self.scorer.alarm.threshold))

    def score(self, data: Data, *, shelved: Sequence[str] = (), **settings: object) -> Result:
        """Score a path, a DataFrame or a [time, sensor] array. Named columns are matched by name.

        `settings` say how to read it, where that differs from the training data: `sheet` or `date_format`, say.
        `parallel` and `devices` may be among them. `shelved` sensors count as missing.
        """
        refuse_unknown(settings, [*PER_FILE, *ParallelConfig.names()], "Scoring")
        settings = self.settings | settings
        muted = sensor_mask(self.schema, [shelved] if isinstance(shelved, str) else shelved, "shelved sensor")
        scorer = self.scorer.shelving(muted)
        reading = read_by_schema(data, self.schema, ReadingConfig.pick(settings))
        series = reading.series
        if silent := list(itertools.compress(self.sensors, ~series.seen & ~muted)):
            _log.warning(f"{reading.table.source}: not watched, as they have no readings: {listing(silent)}.")
        outputs: tuple[str, ...] = ("score", "alarm", "sensor_scores", "observed", "expected")
        outputs += ("accepted",) * bool(self.scorer.config.accept_after)
        arrays = score_series(scorer, series.measured_from(self.origin), outputs, ParallelConfig.pick(settings))
        if self.origin.any():
            arrays |= {name: arrays[name] + self.origin for name in ("observed", "expected")}
        arrays = {name: self._as_given(part, reading) for name, part in arrays.items()}
        lag = (self.recipe.scoring.smoothing - 1) * self.recipe.scoring.block_rows
        arrays.setdefault("accepted", np.broadcast_to(False, arrays["observed"].shape))
        silences = find_silences(~series.observed & ~muted, self.usual_silence, self.sensors, reading.rows)
        accept_after, left_out = self.scorer.config.accept_after, reading.length - len(series)
        return Result(
            self.schema.columns, reading.time, self.threshold, lag, accept_after, left_out, silences, **arrays
        )

    def stream(self, state: PathLike | None = None, **settings: object) -> Stream:
        """Score rows as they come, going on from a `state` that `Stream.save` wrote. `settings` are as for `score`."""
        refuse_unknown(settings, list(PER_FILE), "A stream")
        stream = Stream(self, ReadingConfig.pick(self.settings | settings))
        if state:
            stream.restore(state)
        return stream

    def with_alarms(self, **settings: object) -> "Detector":
        """A copy with another false alarm rate, hysteresis or shortest alarm. It needs no data."""
        return Detector(**vars(updating.with_alarms(self, settings)))

    def recalibrated(self, data: Data | Sequence[Data], **settings: object) -> "Detector":
        """A copy with the same network, that takes `data` as normal in place of the training data."""
        return Detector(**vars(updating.recalibrated(self, data, settings)))

    def trained_further(
        self, data: Data | Sequence[Data], *, progress: bool | None = None, **settings: object
    ) -> "Detector":
        """A copy whose network has gone on training, on newer normal data, and is calibrated on that."""
        return Detector(**vars(updating.trained_further(self, data, settings, progress)))

    def save(self, path: PathLike) -> None:
        """Write one file. An earlier file at `path` stays whole until the new one is.

        Of several hosts that train together, only the first writes.
        """
        if is_first_host():
            write_model(self, path)

    def __repr__(self) -> str:
        return f"Detector(preset={self.recipe.preset!r}, sensors={len(self.sensors)}, threshold={self.threshold:.4g})"

    def _as_given(self, part: Shaped[np.ndarray, "used ..."], reading: Reading) -> Shaped[np.ndarray, "time ..."]:
        """Put rows and columns back where the input had them."""
        columns, rows = self.schema.columns, reading.rows
        if rows is None and (part.ndim == 1 or columns == self.sensors):
            return part
        shape = (reading.length, len(columns))[: part.ndim]
        whole = np.full(shape, False if part.dtype == bool else np.nan, part.dtype)
        rows = np.arange(reading.length) if rows is None else rows
        whole[np.ix_(*(rows, np.isin(columns, self.sensors))[: part.ndim])] = part
        return whole

    def export(self, path: PathLike, rows: int | None = None) -> None:
        """Write the scoring function with its weights, for a server that has only JAX. It takes `rows` at a time."""
        write_export(self, path, rows)


def load(path: PathLike) -> Detector:
    """Open a model that `Detector.save` or `jgdn train` wrote."""
    return Detector(**vars(read_model(path)))
