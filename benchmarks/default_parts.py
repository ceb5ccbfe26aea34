"""What each part of the default preset earns: `python -m benchmarks.default_parts DIR`.

DIR holds the folders batadal, smd, tep and skab.
"""

import logging
import sys
import typing
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import jax
import numpy as np

import jgdn
from jgdn.cli.compile_cache import reuse_compiled_code
from jgdn.data import FAULT_KINDS, simulate
from jgdn.data.datasets import Dataset, LabelledRun, load_dataset
from jgdn.evaluation import Figures, measure
from jgdn.scoring.config import Part

VARIANTS = {"batadal": None, "smd": None, "tep": "d00_te", "skab": "leaderboard"}
ADDITIONS: dict[str, dict[str, typing.Any]] = {
    "adversarial": {"adversarial": True},
    "an ensemble of 4": {"ensemble": 4},
}


def simulated(plant: int) -> Dataset:
    tests = [simulate(3000, 24, FAULT_KINDS, seed, plant) for seed in (1, 2, 3)]
    runs = [LabelledRun.of("faults", test.to_frame(), test.labels) for test in tests]
    return Dataset("simulated", [simulate(12_000, 24, plant=plant).to_frame()], runs)


def detectors(dataset: Dataset, retrain: bool) -> Iterator[tuple[str, jgdn.Detector]]:
    whole = jgdn.fit([*dataset.train])
    yield "`default`", whole
    for part in typing.get_args(Part):
        yield f"without `{part}`", whole.recalibrated(dataset.train, without=part)
    yield "no hysteresis", whole.with_alarms(hysteresis=0)
    for name, settings in ADDITIONS.items() if retrain else ():
        yield f"with {name}", jgdn.fit([*dataset.train], **settings)


def cell(runs: list[Figures], pooled: bool) -> str:
    if not runs:
        return "not run"
    hits, false, anomalous, normal = np.sum(
        [(run.true_positives, run.false_positives, run.anomalous_rows, run.normal_rows) for run in runs], axis=0
    )
    f1 = 2 * hits / (hits + false + anomalous) if pooled else np.mean([run.f1 for run in runs])
    return f"{np.mean([run.average_precision for run in runs]):.3f} / {f1:.3f} / {100 * false / normal:.1f}"


def main(folder: Path) -> None:
    reuse_compiled_code()
    logging.disable(logging.WARNING)
    sets = {name: load_dataset(name, folder / name, variant=variant) for name, variant in VARIANTS.items()}
    sets["simulated"] = [simulated(plant) for plant in range(3)]
    table: dict[str, dict[str, list[Figures]]] = defaultdict(lambda: defaultdict(list))
    for name, series in sets.items():
        for number, dataset in enumerate(series):
            # Compiled code takes memory maps, of which a process has a limited number.
            if name == "smd" or number % 8 == 0:
                jax.clear_caches()
            print(dataset.name, file=sys.stderr)
            for row, detector in detectors(dataset, retrain=name != "smd"):
                # BATADAL's second test file is kept out of every choice of design.
                for run in dataset.test[: 1 if name == "batadal" else None]:
                    result = detector.score(run.readings)
                    table[row][name].append(measure(run.labels, result.score, result.alarm))
    print("| | " + " | ".join(sets) + " |\n|---" + "|---" * len(sets) + "|")
    for row, cells in table.items():
        print(f"| {row} | " + " | ".join(cell(cells[name], name == "skab") for name in sets) + " |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
