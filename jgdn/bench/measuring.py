"""Measuring one case, through `fit` and `score` as users call them."""

import dataclasses
import itertools
from collections.abc import Iterable
from statistics import median
from typing import Any, Self

import jax
import numpy as np

from jgdn import scoring, training
from jgdn.bench.cases import Case
from jgdn.bench.timing import compiling, peak_megabytes, repeated, timed
from jgdn.data import Series, read_by_schema
from jgdn.detector import Detector, fit_recipe
from jgdn.detector.chunks import as_chunk, compile_scoring, place_scoring
from jgdn.files import PathLike

_FIT_SECONDS, _SCORE_SECONDS = 3.0, 1.0
_LATENCY_CALLS, _CHUNKS_IN_FLIGHT = 300, 8


@dataclasses.dataclass(frozen=True)
class Spread:
    median: float
    low: float
    high: float

    @classmethod
    def of(cls, figures: Iterable[float]) -> Self:
        ordered = sorted(figures)
        return cls(median(ordered), ordered[0], ordered[-1])


@dataclasses.dataclass(frozen=True)
class Measurement:
    """docs/bench.md defines each figure. Rates are in windows per second, and memory in megabytes."""

    preset: str
    workload: str
    simulated: bool
    sensors: int
    swept: tuple[str, Any] | None
    settings: dict[str, Any]
    devices: str
    device_count: int
    train_rate: Spread
    epoch_seconds: Spread
    score_rate: Spread
    device_score_rate: Spread
    latency_median_ms: float
    latency_p99_ms: float
    compile_seconds: float
    host_memory: float
    device_memory: float | None
    train_flops: float
    score_flops: float


def measure(case: Case, repeats: int = 3, profile: PathLike | None = None) -> Measurement:
    """Warm up, then time `repeats` whole fits and at least as many scorings. `profile` is a folder for a trace."""
    runs = case.runs()
    with compiling() as compile_seconds:
        first = dataclasses.replace(case, settings={**case.settings, "epochs": 1}).recipe()
        seconds, detector = timed(lambda: fit_recipe(runs.train, first, progress=False))
        seconds -= compile_seconds()
        detector.score(runs.test[: 2 * detector.scorer.warm_up])
    if "epochs" not in case.settings and seconds < 3 * _FIT_SECONDS:
        # The first fit also started the device, so it says little about a quick epoch.
        seconds = fit_recipe(runs.train, first, progress=False).history[0].seconds
    # Enough epochs that a fit takes a few seconds, none of them cut short.
    epochs = int(np.clip(_FIT_SECONDS // seconds, 1, case.recipe().training.epochs))
    recipe = case.recipe(epochs=epochs, patience=2**31)

    rates, history = [], []
    for _ in range(repeats):
        seconds, detector = timed(lambda: fit_recipe(runs.train, recipe, progress=False))
        rates.append(sum(epoch.seconds * epoch.windows_per_second for epoch in detector.history) / seconds)
        history += detector.history
    test_windows = len(runs.test) / recipe.scoring.block_rows
    scorings = repeated(lambda: detector.score(runs.test), repeats, _SCORE_SECONDS)
    train_rate, score_rate = Spread.of(rates), Spread.of(test_windows / seconds for seconds in scorings)

    series = read_by_schema(runs.test, detector.schema, recipe.reading).series
    latency = np.quantile(_row_seconds(detector, series), [0.5, 0.99]) * 1000
    sensors, batch, member = len(detector.sensors), recipe.training.batch_size, recipe.member(detector.sensors)
    placement = training.place_training(member, sensors, recipe.training)
    held = [(device.memory_stats() or {}).get("peak_bytes_in_use") for device in jax.local_devices()]
    measurement = Measurement(
        preset=recipe.preset,
        workload=case.workload,
        simulated=runs.simulated,
        sensors=sensors,
        swept=case.swept,
        settings=recipe.settings,
        devices=detector.trained_on,
        device_count=len(placement.devices),
        train_rate=train_rate,
        epoch_seconds=Spread.of(epoch.seconds for epoch in history),
        score_rate=score_rate,
        device_score_rate=device_rate(detector, series.measured_from(detector.origin)),
        latency_median_ms=float(latency[0]),
        latency_p99_ms=float(latency[1]),
        compile_seconds=compile_seconds(),
        host_memory=peak_megabytes(),
        device_memory=max(filter(None, held)) / 1e6 if any(held) else None,
        train_flops=train_rate.median * training.step_flops(member, sensors, batch) / batch,
        score_flops=score_rate.median * training.forecast_flops(detector.module, sensors, batch) / batch,
    )
    if profile:
        with jax.profiler.trace(str(profile)):
            with jax.profiler.TraceAnnotation("fit"):
                fit_recipe(runs.train, first, progress=False)
            with jax.profiler.TraceAnnotation("score"):
                detector.score(runs.test)
    return measurement


def _row_seconds(detector: Detector, series: Series) -> list[float]:
    """Of `stream.update`, from one row on the host to its score on the host."""
    readings = np.zeros((min(len(series), _LATENCY_CALLS), len(detector.schema.columns)))
    readings[:, np.isin(detector.schema.columns, detector.sensors)] = series.values[: len(readings)]
    stream, rows = detector.stream(), itertools.cycle(readings)
    return repeated(lambda: stream.update(next(rows)), 1 + _LATENCY_CALLS, 0)[1:]


def device_rate(detector: Detector, series: Series) -> Spread:
    """The whole scoring function, on a chunk that is on the device already, with its outputs left there."""
    placement, rows = place_scoring(detector.scorer, detector.recipe.training)
    score_chunk = compile_scoring(placement)
    scorer, state, chunk = placement.put(
        (detector.scorer, scoring.start_scoring(detector.scorer), as_chunk(series, 0, rows))
    )
    # The very first chunk takes slower branches.
    arguments = scorer, score_chunk(scorer, state, chunk)[0], chunk
    times = repeated(lambda: jax.block_until_ready([score_chunk(*arguments) for _ in range(_CHUNKS_IN_FLIGHT)]), 2, 0.3)
    windows = _CHUNKS_IN_FLIGHT * rows / detector.recipe.scoring.block_rows
    return Spread.of(windows / seconds for seconds in times[1:])
