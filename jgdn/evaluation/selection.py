"""The series of a published data set that were asked for, and how that set combines its figures."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

from jgdn.data import ReadingConfig
from jgdn.data.datasets import Dataset, load_dataset, series_names
from jgdn.errors import InputError, listing
from jgdn.evaluation.methods import Method
from jgdn.evaluation.problem import Problem, with_noise
from jgdn.evaluation.report import Convention, Report
from jgdn.evaluation.running import run_all
from jgdn.evaluation.store import Store
from jgdn.files import PathLike

# The others take a mean over their test runs.
_CONVENTIONS: dict[str, Convention] = {"batadal": "apart", "skab": "pooled"}


@dataclasses.dataclass(frozen=True)
class Selection:
    """`settings` are the user's, and `cuts` say how this falls short of the whole set at the usual settings."""

    name: str
    title: str
    datasets: list[Dataset]
    settings: Mapping[str, Any]
    cuts: list[str]

    @classmethod
    def load(
        cls,
        name: str,
        folder: PathLike,
        variant: str | None,
        series: Sequence[str],
        medians: bool,
        settings: Mapping[str, Any],
    ) -> Self:
        datasets = load_dataset(name, folder, variant=variant, only=series, medians=medians)
        offered, cuts = series_names(name, folder, variant=variant), changed_settings(settings)
        if len(datasets) < len(offered):
            names = listing([dataset.name for dataset in datasets], 12)
            cuts.append(f"Only {len(datasets)} of the folder's {len(offered)} series: {names}.")
        title = datasets[0].name if len(offered) == 1 else name.casefold()
        if variant and variant.casefold() not in title.casefold():
            title += f", {variant.casefold()}"
        if len(offered) > 1:
            # Each of several series has one test run, which goes by the series' name.
            datasets = [
                dataclasses.replace(one, test=[dataclasses.replace(run, name=one.name) for run in one.test])
                for one in datasets
            ]
        return cls(name.casefold(), title, datasets, settings, cuts)

    def problem(self, dataset: Dataset, snr_db: float | None = None) -> Problem:
        noisy = dataset if snr_db is None else with_noise(dataset, snr_db)
        return Problem.of_dataset(noisy, reading_settings(self.settings))

    def run(self, methods: Sequence[Method], seeds: int, store: Store) -> Report:
        def work() -> Iterator[tuple[Problem, Method]]:
            for dataset in self.datasets:
                for snr_db in dict.fromkeys(method.snr_db for method in methods):
                    problem = self.problem(dataset, snr_db)
                    yield from ((problem, method) for method in methods if method.snr_db == snr_db)

        finished, simulated = run_all(work(), seeds, store), any(one.simulated for one in self.datasets)
        return Report(
            f"simulated {self.title}" if simulated and "simulated" not in self.title else self.title,
            "" if simulated else self.name,
            simulated,
            _CONVENTIONS.get(self.name, "mean"),
            seeds,
            cuts=self.cuts,
            notes=list(dict.fromkeys(note for one in self.datasets for note in one.notes)),
            **finished._replace(methods={one.name: finished.methods[one.name] for one in methods})._asdict(),
        )


def refuse_second_medians(medians: bool, settings: Mapping[str, Any]) -> None:
    if medians and str(settings.get("block_rows", 1)) != "1":
        raise InputError("block_rows would take medians of medians, as the data is prepared as GDN's. Leave it out.")


def reading_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name in ReadingConfig.names()}


def changed_settings(settings: Mapping[str, Any]) -> list[str]:
    changes = ", ".join(f"{name}={value}" for name, value in settings.items())
    return [f"Settings changed, in the methods that have them: {changes}."] if settings else []
