"""What an evaluation gives back."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, Literal, NamedTuple

import numpy as np

from jgdn.evaluation.published import PAPERS
from jgdn.evaluation.records import Record, figures_of
from jgdn.evaluation.store import strict_json, versions

Convention = Literal["apart", "mean", "pooled"]
OVERALL = "overall"


class Spread(NamedTuple):
    """Over seeds. `std` is the sample standard deviation, and NaN for a single value."""

    mean: float
    std: float

    @classmethod
    def of(cls, values: Iterable[float]) -> "Spread":
        known = [value for value in values if not np.isnan(value)]
        return cls(float(np.mean(known or np.nan)), float(np.std(known, ddof=1)) if len(known) > 1 else np.nan)


# By method, section and figure.
Summary = dict[str, dict[str, dict[str, Spread]]]


def figure(summary: Summary, method: str, name: str) -> Spread:
    """From whichever section has it."""
    sections = summary.get(method, {}).values()
    return next((section[name] for section in sections if name in section), Spread.of([]))


@dataclasses.dataclass(frozen=True)
class Outcome:
    """Of one method on one series with one seed. `records` and `traces` are by test run."""

    method: str
    series: str
    seed: int
    fit_seconds: float
    score_seconds: float
    records: dict[str, Record]
    traces: dict[str, dict[str, list[float]]]


class Failure(NamedTuple):
    method: str
    series: str
    reason: str


@dataclasses.dataclass(frozen=True, eq=False)
class Report:
    """`methods` describes each row. `cuts` say what the user changed or left out, and `notes` what the loader found.

    `dataset` is empty for the user's own files and for simulated ones, which no published figure speaks of.
    """

    title: str
    dataset: str
    simulated: bool
    convention: Convention
    seeds: int
    runs: list[str]
    cuts: list[str]
    notes: list[str]
    methods: dict[str, dict[str, Any]]
    outcomes: list[Outcome]
    failures: list[Failure]

    @functools.cached_property
    def by_run(self) -> dict[str, Summary]:
        return {run: self._summary([run]) for run in self.runs}

    @functools.cached_property
    def overall(self) -> dict[str, Summary]:
        """Under the key `overall`, or under each run's name where the convention keeps runs apart."""
        return self.by_run if self.convention == "apart" else {OVERALL: self._summary(self.runs)}

    @functools.cached_property
    def seconds(self) -> dict[str, dict[str, Spread]]:
        """By method, to fit and to score all series."""
        return {
            method: {
                task: Spread.of(sum(getattr(one, f"{task}_seconds") for one in outcomes) for outcomes in seeds.values())
                for task in ("fit", "score")
            }
            for method, seeds in self._by_seed.items()
        }

    def to_json(self) -> str:
        """docs/evaluation.md has the layout."""

        def plain(part: Any) -> Any:
            return part._asdict() if isinstance(part, Spread) else {key: plain(item) for key, item in part.items()}

        content = {
            **{name: getattr(self, name) for name in ("title", "dataset", "simulated", "convention", "seeds")},
            **{name: getattr(self, name) for name in ("cuts", "notes", "methods")},
            "versions": versions(),
            **{name: plain(getattr(self, name)) for name in ("overall", "by_run", "seconds")},
            "failures": [failure._asdict() for failure in self.failures],
            "quoted_from_papers": {
                paper.title: quoted for paper in PAPERS.values() if (quoted := paper.on(self.dataset))
            },
            "outcomes": [{key: item for key, item in vars(one).items() if key != "traces"} for one in self.outcomes],
        }
        return strict_json(content, indent=1)

    def __repr__(self) -> str:
        return f"Report({self.title!r}, methods={len(self.methods)}, runs={len(self.runs)}, seeds={self.seeds})"

    @functools.cached_property
    def _by_seed(self) -> dict[str, dict[int, list[Outcome]]]:
        grouped: dict[str, dict[int, list[Outcome]]] = {method: defaultdict(list) for method in self.methods}
        for outcome in self.outcomes:
            grouped[outcome.method][outcome.seed].append(outcome)
        return {method: seeds for method, seeds in grouped.items() if seeds}

    def _summary(self, runs: Collection[str]) -> Summary:
        summary: Summary = {}
        for method, seeds in self._by_seed.items():
            records = [
                [one.records[run] for one in own for run in one.records if run in runs] for own in seeds.values()
            ]
            if figures := [figures_of(part, self.convention == "pooled") for part in records if part]:
                summary[method] = {
                    section: {name: Spread.of(seed[section][name] for seed in figures) for name in names}
                    for section, names in figures[0].items()
                }
        return summary
