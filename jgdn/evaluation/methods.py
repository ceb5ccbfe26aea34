"""A row of a table: a preset or a baseline, with its settings."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from jgdn.data import ReadingConfig
from jgdn.data.datasets import gdn_sizes
from jgdn.detector import PRESETS, Recipe, fit_recipe
from jgdn.errors import InputError, nearest
from jgdn.evaluation.baselines import BASELINES, SIMPLE, fit_baseline
from jgdn.evaluation.problem import Problem, Run
from jgdn.evaluation.rivals import RIVALS
from jgdn.evaluation.verdict import Verdict
from jgdn.settings import refuse_unknown


@dataclasses.dataclass(frozen=True)
class Method:
    """`kind` names the preset or baseline. With `snr_db`, it trains and is tested on data with that much noise."""

    name: str
    kind: str
    settings: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    snr_db: float | None = None

    @property
    def seeded(self) -> bool:
        return self.kind in PRESETS or BASELINES[self.kind].seeded

    @property
    def in_force(self) -> dict[str, Any]:
        """Every setting of a preset with its value, before a problem adds its own."""
        return Recipe.from_preset(self.kind, self.settings).settings

    def varied(self, name: str, **changes: Any) -> "Method":
        return dataclasses.replace(self, name=name, settings={**self.settings, **changes})

    def all_settings(self, problem: Problem) -> dict[str, Any]:
        """For a preset, every setting with its value in force."""
        given = {**problem.settings, **self.settings}
        return Recipe.from_preset(self.kind, given).settings if self.kind in PRESETS else given

    def check(self) -> None:
        """Refuse now what would otherwise fail after the methods before it have run."""
        if self.kind in PRESETS:
            Recipe.from_preset(self.kind, self.settings)
        elif self.kind in RIVALS:
            RIVALS[self.kind].require(self.kind)

    def fit(self, problem: Problem, seed: int) -> Callable[[Run], Verdict]:
        settings = self.all_settings(problem)
        if self.kind not in PRESETS:
            baseline = fit_baseline(self.kind, problem, seed, settings)
            return lambda run: baseline(run.series)
        # One seed at a time shares the compiled code too, and gives the very model that `jgdn train` would.
        detector = fit_recipe(problem.train, Recipe.from_preset(self.kind, settings | {"seed": seed}), progress=None)

        def judge(run: Run) -> Verdict:
            result, rows = detector.score(run.data), run.rows
            errors = (result.observed - result.expected)[rows]
            return Verdict(result.score[rows], result.alarm[rows], result.threshold, result.sensor_scores[rows], errors)

        return judge


def preset_methods(presets: Sequence[str], settings: Mapping[str, Any], dataset: str = "") -> list[Method]:
    """Each setting goes to the presets that have it, over the sizes that GDN's paper gives for the data set."""
    names = _chosen(presets, {"all": list(PRESETS)}, list(PRESETS), "preset")
    known = {name: Recipe.from_preset(name, {}).settings for name in names}
    owner = "Evaluation with these presets" if names else "Evaluation without a preset"
    refuse_unknown(settings, [*ReadingConfig.names(), *(key for keys in known.values() for key in keys)], owner)
    if "seed" in settings:
        raise InputError("An evaluation runs the seeds from 0. Choose how many with --seeds, and leave seed out.")
    # How to read belongs to the problem, which baselines share.
    own = [key for key in settings if key not in ReadingConfig.names()]
    return [
        Method(name, name, gdn_sizes(dataset, name) | {key: settings[key] for key in own if key in known[name]})
        for name in names
    ]


def baseline_methods(baselines: Sequence[str], skip: Sequence[str] = ()) -> list[Method]:
    groups = {"simple": list(SIMPLE), "rivals": list(RIVALS), "all": list(BASELINES)}
    names, skipped = (_chosen(given, groups, list(BASELINES), "baseline") for given in (baselines, skip))
    return [Method(name, name) for name in names if name not in skipped]


def _chosen(given: Sequence[str], groups: dict[str, list[str]], known: list[str], kind: str) -> list[str]:
    choices: dict[str, list[str]] = {name: [name] for name in known} | groups | {"none": []}
    names: list[str] = []
    for name in [given] if isinstance(given, str) else given:
        if name not in choices:
            raise InputError(
                f"There is no {kind} {name!r}. Did you mean {nearest(name, choices)!r}? "
                f"The choices are {', '.join(choices)}."
            )
        names += choices[name]
    return list(dict.fromkeys(names))
