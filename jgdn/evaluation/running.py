"""Running methods on series, seed by seed, with every finished result kept."""

import hashlib
import itertools
import logging
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax

from jgdn.detector import PRESETS
from jgdn.errors import InputError
from jgdn.evaluation.methods import Method
from jgdn.evaluation.problem import Problem
from jgdn.evaluation.records import record_of, trace_of
from jgdn.evaluation.report import Failure, Outcome
from jgdn.evaluation.store import Store

_log = logging.getLogger(__name__)

# Each new shape's compiled code takes hundreds of memory maps, and Linux ends a process that has 65,530.
_FITS_BETWEEN_CLEARING = 16


class Finished(NamedTuple):
    runs: list[str]
    methods: dict[str, dict[str, Any]]
    outcomes: list[Outcome]
    failures: list[Failure]


def check_plan(methods: Sequence[Method], seeds: int) -> None:
    if seeds < 1:
        raise InputError(f"seeds must be at least 1, not {seeds}.")
    if not methods:
        raise InputError("There is nothing to evaluate. Choose a preset or a baseline.")
    for method in methods:
        method.check()


def run_all(work: Iterable[tuple[Problem, Method]], seeds: int, store: Store) -> Finished:
    """A method that cannot run on a series, for want of rows say, is left out there with all its seeds."""
    finished, runs = Finished([], {}, [], []), dict[str, None]()
    fits = itertools.count(1)
    for problem, method in work:
        if method.kind in PRESETS and next(fits) % _FITS_BETWEEN_CLEARING == 0:
            jax.clear_caches()
        runs |= dict.fromkeys(run.name for run in problem.test)
        described = {"kind": method.kind, "snr_db": method.snr_db, "settings": method.all_settings(problem)}
        finished.methods.setdefault(method.name, described)
        try:
            outcomes = [_outcome(problem, method, seed, store) for seed in range(seeds if method.seeded else 1)]
        except InputError as error:
            _log.warning(f"{problem.name}, {method.name}: not evaluated. {error}")
            finished.failures.append(Failure(method.name, problem.name, str(error)))
        else:
            finished.outcomes.extend(outcomes)
    if not finished.outcomes:
        raise InputError(f"No method could be evaluated. {finished.failures[0].reason}")
    return finished._replace(runs=list(runs))


def _outcome(problem: Problem, method: Method, seed: int, store: Store) -> Outcome:
    title = f"{problem.name}, {method.name}" + f", seed {seed}" * method.seeded
    settings = method.all_settings(problem)
    # The reference is data too, so its content counts.
    reference = Path(settings.get("shift_reference") or "")
    content = hashlib.sha256(reference.read_bytes()).hexdigest() if reference.is_file() else None
    devices = [device.device_kind for device in jax.devices()] if method.kind in PRESETS else None
    place = store.place(problem.digest, method.kind, settings, seed, content, devices)
    if result := store.read(place):
        _log.info(f"{title}: finished earlier.")
    else:
        result = _measure(problem, method, seed)
        store.write(place, result)
        _log.info(f"{title}: done in {result['fit_seconds'] + result['score_seconds']:.1f} s.")
    names = [run.name for run in problem.test]
    records, traces = (dict(zip(names, result[part], strict=True)) for part in ("records", "traces"))
    return Outcome(method.name, problem.name, seed, result["fit_seconds"], result["score_seconds"], records, traces)


def _measure(problem: Problem, method: Method, seed: int) -> dict[str, Any]:
    began = time.perf_counter()
    judge = method.fit(problem, seed)
    result: dict[str, Any] = {
        "fit_seconds": time.perf_counter() - began,
        "score_seconds": 0,
        "records": [],
        "traces": [],
    }
    for run in problem.test:
        began = time.perf_counter()
        verdict = judge(run)
        result["score_seconds"] += time.perf_counter() - began
        result["records"].append(record_of(problem, run, verdict))
        result["traces"].append(trace_of(run, verdict))
    return result
