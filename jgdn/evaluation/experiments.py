"""The three papers' experiments, as lists of methods for the same runner."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from jgdn.data.datasets import DATASETS
from jgdn.detector import Recipe
from jgdn.errors import InputError
from jgdn.evaluation.methods import Method, baseline_methods, preset_methods
from jgdn.evaluation.problem import Problem
from jgdn.evaluation.report import Report
from jgdn.evaluation.running import check_plan
from jgdn.evaluation.selection import Selection, refuse_second_medians
from jgdn.evaluation.store import Store
from jgdn.files import PathLike

_USUAL_SNR_DB = 20.0
_NO_MINING = {"drop_constant": False, "max_median_shift": None, "shift_reference": None, "block_rows": 1}
# Of the value in force, so that a smaller model is swept alike. The paper lists its widths, but not its windows.
_MULTIPLES = {"window": (1 / 4, 1 / 2, 1, 3 / 2, 2), "gru_width": (1 / 3, 2 / 3, 1, 4 / 3, 5 / 3)}
_VALUES = {"slope": (0, 0.2, 0.6, 0.8, 1), "noise": (0.01, 0.05, 0.1, 0.5, 1)}

# From the paper's model and the levels of noise, to the rows of a table.
Part = Callable[[Method, Sequence[float]], list[Method]]


class Design(NamedTuple):
    """`medians` says whether SWaT and WADI are prepared as in GDN's paper."""

    preset: str
    medians: bool
    parts: Mapping[str, Part]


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
    whole = [one.name for one in methods if one.kind == model.kind and _in_force(one) == _in_force(model)]
    mining = (
        Mining(selection.problem(selection.datasets[0], levels[0]), _mining(model)) if paper == "conv-gdn" else None
    )
    sweeps = _sweeps(model) if "sensitivity" in chosen else {}
    return Experiment(paper, report, (whole or list(rows))[0], sweeps, mining)


def _comparison(*rivals: str) -> Part:
    return lambda model, levels: [model, *baseline_methods([*rivals, "random"])]


def _gdn_ablations(model: Method, levels: Sequence[float]) -> list[Method]:
    return [
        model,
        model.varied("gdn, no top-k", complete_graph=True),
        model.varied("gdn, no embedding", embedding_in_attention=False),
        model.varied("gdn, no attention", uniform_attention=True),
    ]


def _noise_grid(model: Method, levels: Sequence[float]) -> list[Method]:
    rows = [
        model.varied("gdn", **_NO_MINING, convolution=False),
        model.varied("gdn + convolution", **_NO_MINING),
        model.varied("gdn + mining", convolution=False),
        model.varied("gdn + both"),
    ]
    return _under_noise(rows, levels)


def _classical_grid(model: Method, levels: Sequence[float]) -> list[Method]:
    plain = baseline_methods(["hbos", "pca", "nearest-neighbour"])
    rows = [row for one in plain for row in (one, one.varied(f"{one.name} + mining", **_mining(model)))]
    return [*_under_noise(rows, [None, *levels]), *baseline_methods(["random"])]


def _pgat_ablations(model: Method, levels: Sequence[float]) -> list[Method]:
    return [
        model,
        model.varied("pgat, no time attention", time_attention=False),
        model.varied("pgat, no sensor attention", sensor_attention=False),
        model.varied("pgat, no attention", time_attention=False, sensor_attention=False),
        model.varied("pgat, one-way GRU", bidirectional=False),
        model.varied("pgat, no adversary", adversarial=False),
    ]


def _robustness(model: Method, levels: Sequence[float]) -> list[Method]:
    return _under_noise([model, model.varied("pgat, no adversary", adversarial=False)], levels)


def _sensitivity(model: Method, levels: Sequence[float]) -> list[Method]:
    sweeps = _sweeps(model).items()
    return [model.varied(row, **{name: value}) for name, rows in sweeps for value, row in rows.items()]


def _sweeps(model: Method) -> dict[str, dict[float, str]]:
    usual = _in_force(model)
    scaled = {name: np.ceil(np.round(np.multiply(by, usual[name]), 6)).tolist() for name, by in _MULTIPLES.items()}
    return {name: {value: f"{name}={value:g}" for value in values} for name, values in (scaled | _VALUES).items()}


def _under_noise(methods: list[Method], levels: Sequence[float | None]) -> list[Method]:
    several = len(set(levels) - {None}) > 1

    def condition(level: float | None) -> str:
        return "clean" if level is None else f"{level:g} dB" if several else "noisy"

    return [
        dataclasses.replace(method, name=f"{method.name}, {condition(level)}", snr_db=level)
        for level in levels
        for method in methods
    ]


def _in_force(model: Method) -> dict[str, Any]:
    return Recipe.from_preset(model.kind, model.settings).settings


def _mining(model: Method) -> dict[str, Any]:
    return {name: _in_force(model)[name] for name in _NO_MINING}


DESIGNS = {
    "gdn": Design(
        "gdn",
        True,
        {
            "comparison": _comparison("pca", "nearest-neighbour", "feature-bagging", "autoencoder"),
            "ablations": _gdn_ablations,
        },
    ),
    "conv-gdn": Design("conv-gdn", False, {"grid": _noise_grid, "comparison": _classical_grid}),
    "pgat": Design(
        "pgat-bigru-nra",
        True,
        {
            "comparison": _comparison("oc-svm", "lof", "isolation-forest", "deep-svdd"),
            "ablations": _pgat_ablations,
            "robustness": _robustness,
            "sensitivity": _sensitivity,
        },
    ),
}
