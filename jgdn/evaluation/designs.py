"""What each paper's experiments compare, as lists of methods."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from jgdn.evaluation.methods import Method, baseline_methods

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
    rows = [row for one in plain for row in (one, one.varied(f"{one.name} + mining", **mining_settings(model)))]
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
    sweeps = sweeps_of(model).items()
    return [model.varied(row, **{name: value}) for name, rows in sweeps for value, row in rows.items()]


def sweeps_of(model: Method) -> dict[str, dict[float, str]]:
    usual = model.in_force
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


def mining_settings(model: Method) -> dict[str, Any]:
    return {name: model.in_force[name] for name in _NO_MINING}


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
