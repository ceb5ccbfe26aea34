"""A trained detector."""

from collections.abc import Iterator, Sequence

from jgdn.data import PER_FILE, Data, ReadingConfig
from jgdn.detector import updating
from jgdn.detector.batch import score_data
from jgdn.detector.exporting import write_export
from jgdn.detector.model_file import ModelContents, read_model, write_model
from jgdn.detector.result import Result
from jgdn.detector.stream import Stream
from jgdn.files import PathLike
from jgdn.models import Forecaster, Variables
from jgdn.settings import refuse_unknown
from jgdn.training import is_first_host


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

    def score(self, data: Data, *, shelved: Sequence[str] = (), **settings: object) -> Result:
        """Score a path, a DataFrame or a [time, sensor] array. Named columns are matched by name.

        `settings` say how to read it, where that differs from the training data: `sheet` or `date_format`, say.
        `parallel` and `devices` may be among them. `shelved` sensors count as missing.
        """
        (result,) = score_data(self, data, shelved, settings, in_pieces=False)
        return result

    def score_in_pieces(self, data: Data, *, shelved: Sequence[str] = (), **settings: object) -> Iterator[Result]:
        """As `score`, for a file of any length: a result for each piece of it, in time order."""
        return score_data(self, data, shelved, settings, in_pieces=True)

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

    def export(self, path: PathLike, rows: int | None = None) -> None:
        """Write the scoring function with its weights, for a server that has only JAX. It takes `rows` at a time."""
        write_export(self, path, rows)


def load(path: PathLike) -> Detector:
    """Open a model that `Detector.save` or `jgdn train` wrote."""
    return Detector(**vars(read_model(path)))
