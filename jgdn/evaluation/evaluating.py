"""The two ways in: a published data set, and the user's own labelled files."""

from collections.abc import Sequence
from typing import Any

from jgdn.data import Data
from jgdn.errors import InputError
from jgdn.evaluation.methods import baseline_methods, preset_methods
from jgdn.evaluation.problem import Problem
from jgdn.evaluation.report import Report
from jgdn.evaluation.running import check_plan, run_all
from jgdn.evaluation.selection import Selection, changed_settings, reading_settings, refuse_second_medians
from jgdn.evaluation.store import Store
from jgdn.files import PathLike


def evaluate(
    dataset: str,
    data: PathLike,
    presets: Sequence[str] = ("default",),
    *,
    baselines: Sequence[str] = ("simple",),
    skip: Sequence[str] = (),
    seeds: int = 3,
    variant: str | None = None,
    series: Sequence[str] = (),
    medians: bool = False,
    store: PathLike | None = None,
    fresh: bool = False,
    **settings: Any,
) -> Report:
    """Presets and baselines on a published data set, whose files are in the folder `data`.

    Finished results are kept in `store`, and used again unless `fresh`. docs/evaluation.md has the choices.
    """
    refuse_second_medians(medians, settings)
    methods = preset_methods(presets, settings, dataset.casefold()) + baseline_methods(baselines, skip)
    check_plan(methods, seeds)
    results = Store(store, fresh)
    return Selection.load(dataset, data, variant, series, medians, settings).run(methods, seeds, results)


def evaluate_files(
    train: Data | list[Data],
    test: Data | list[Data],
    presets: Sequence[str] = ("default",),
    *,
    baselines: Sequence[str] = ("simple",),
    skip: Sequence[str] = (),
    seeds: int = 3,
    store: PathLike | None = None,
    fresh: bool = False,
    **settings: Any,
) -> Report:
    """`evaluate` on your own data, as `jgdn.fit` takes it. Each test run needs a column of labels."""
    methods = preset_methods(presets, settings) + baseline_methods(baselines, skip)
    check_plan(methods, seeds)
    train, test = (list(runs) if isinstance(runs, list | tuple) else [runs] for runs in (train, test))
    if not test:
        raise InputError("There is no data to test on. Give at least one labelled file or DataFrame.")
    results = Store(store, fresh)
    problem = Problem.of_files("your data", train, test, reading_settings(settings))
    finished = run_all(((problem, method) for method in methods), seeds, results)
    cuts = changed_settings(settings)
    return Report(problem.name, "", False, "pooled", seeds, cuts=cuts, notes=[], **finished._asdict())
