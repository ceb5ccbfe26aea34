"""Running a paper's experiments on a data set."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from jgdn.data.datasets import DATASETS
from jgdn.errors import InputError
from jgdn.evaluation.designs import DESIGNS, mining_settings, sweeps_of
from jgdn.evaluation.methods import baseline_methods, preset_methods
from jgdn.evaluation.problem import Problem
from jgdn.evaluation.report import Report
from jgdn.evaluation.running import check_plan
from jgdn.evaluation.selection import Selection, refuse_second_medians
from jgdn.evaluation.store import Store
from jgdn.files import PathLike

_USUAL_SNR_DB = 20.0


class Mining(NamedTuple):
    """What feature mining was given on the first series: the noisy data, and the settings."""

    problem: Problem
    settings: Mapping[str, Any]


@dataclasses.dataclass(frozen=True, eq=False)
class Experiment:
    """`model` is the report's row for the paper's whole model. `sweeps` has the row for each value of a setting."""

    paper: str
    report: Report
    model: str
    sweeps: dict[str, dict[float, str]]
    mining: Mining | None


def run_experiment(
    paper: str,
    dataset: str,
    data: PathLike,
    *,
    parts: Sequence[str] = (),
    snr_db: Sequence[float] = (),
    skip: Sequence[str] = (),
    seeds: int = 3,
    variant: str | None = None,
    series: Sequence[str] = (),
    store: PathLike | None = None,
    fresh: bool = False,
    **settings: Any,
) -> Experiment:
    """All `parts` of the paper `gdn`, `conv-gdn` or `pgat`, at its full settings unless `settings` cut them.

    The other arguments are those of `evaluate`. docs/experiments.md has the parts.
    """
    if paper not in DESIGNS:
        raise InputError(f"There is no experiment {paper!r}. Choose one of {', '.join(DESIGNS)}.")
    design, dataset, levels = DESIGNS[paper], dataset.casefold(), list(snr_db) or [_USUAL_SNR_DB]
    if unknown := [part for part in parts if part not in design.parts]:
        raise InputError(f"The experiment {paper} has no part {unknown[0]!r}. Choose from {', '.join(design.parts)}.")
    if not all(abs(level) <= 300 for level in levels):
        raise InputError("--snr must be a number of decibels from -300 to 300, such as 20.")
    (model,) = preset_methods([design.preset], settings, dataset)
    model.check()
    chosen = [name for name in design.parts if name in parts or not parts]
    skipped = [method.kind for method in baseline_methods(skip)]
    rows = {row.name: row for part in chosen for row in design.parts[part](model, levels) if row.kind not in skipped}
    methods = list(rows.values())
    check_plan(methods, seeds)
    if snr_db and all(method.snr_db is None for method in methods):
        raise InputError("--snr has no effect, as these parts add no noise. Leave it out.")

    results = Store(store, fresh)
    medians = design.medians and dataset in DATASETS and DATASETS[dataset].known_medians is not None
    refuse_second_medians(medians, settings)
    selection = Selection.load(dataset, data, variant, series, medians, settings)
    if left_out := [*(part for part in design.parts if part not in chosen), *skipped]:
        selection.cuts.append(f"Left out: {', '.join(left_out)}.")
    if noise := dict.fromkeys(f"{method.snr_db:g} dB" for method in methods if method.snr_db is not None):
        selection.cuts.append(f"Noisy data has a signal-to-noise ratio of {', '.join(noise)}, in training and test.")
    report = selection.run(methods, seeds, results)

    # Of the rows that differ from the paper's model in nothing, the first stands for it.
    whole = [one.name for one in methods if one.kind == model.kind and one.in_force == model.in_force]
    mining = (
        Mining(selection.problem(selection.datasets[0], levels[0]), mining_settings(model))
        if paper == "conv-gdn"
        else None
    )
    sweeps = sweeps_of(model) if "sensitivity" in chosen else {}
    return Experiment(paper, report, (whole or list(rows))[0], sweeps, mining)
