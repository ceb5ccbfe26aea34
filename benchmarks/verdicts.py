"""How often the suspects and their verdicts are right: `python -m benchmarks.verdicts [NAME=DIR]...`.

Without arguments, on simulated faults of one and of two instruments at once. Otherwise on labelled data sets.
"""

import logging
import sys
from collections import Counter
from collections.abc import Iterable, Iterator

import jax
import pandas as pd

import jgdn
from jgdn.cli.compile_cache import reuse_compiled_code
from jgdn.data import simulate
from jgdn.data.datasets import Event, load_dataset

Case = tuple[jgdn.Detector, pd.DataFrame, Iterable[Event]]

PLANTS, RUNS, SENSORS = (1, 2, 3), 4, 32
KINDS = ("stuck", "offset", "drift", "replay")


def simulated(preset: str, at_once: int) -> Iterator[Case]:
    for plant in PLANTS:
        detector = jgdn.fit(simulate(8000, SENSORS, plant=plant).to_frame(), preset, epochs=10)
        for seed in range(1, RUNS + 1):
            runs = [simulate(2400, SENSORS, KINDS[shift:] + KINDS[:shift], seed, plant) for shift in range(at_once)]
            frame, events = runs[0].to_frame(), []
            for faults in zip(*(run.faults for run in runs), strict=True):
                for run, fault in zip(runs, faults, strict=True):
                    frame.loc[fault.start_row : fault.end_row, fault.sensor] = run.to_frame()[fault.sensor]
                events.append(Event(faults[0].start_row, faults[0].end_row, tuple(fault.sensor for fault in faults)))
            yield detector, frame, events


def labelled(name: str, folder: str) -> Iterator[Case]:
    for dataset in load_dataset(name, folder):
        detector = jgdn.fit(dataset.train, **dataset.settings)
        yield from ((detector, run.readings, run.events) for run in dataset.test)
        jax.clear_caches()


def count(title: str, cases: Iterable[Case]) -> None:
    """Of the strongest incident in each event."""
    counts: Counter[object] = Counter()
    for detector, data, events in cases:
        incidents = detector.score(data).incidents
        for start, end, causes in events:
            found = [it for it in incidents if it.start_row <= end and it.end_row >= start]
            if found and causes:
                suspects = max(found, key=lambda incident: incident.peak_score).suspects
                true = [suspect.sensor in causes for suspect in suspects]
                counts.update({"events": 1, "first": int(true[0]), "any": int(any(true))})
                counts.update((suspect.verdict, right) for suspect, right in zip(suspects, true, strict=True))
    verdicts = (
        f"{counts[it, True]} of {counts[it, True] + counts[it, False]}" for it in ("wrong", "unusual", "misled")
    )
    print(
        "|", " | ".join([title, *(str(counts[key]) for key in ("events", "first", "any")), *verdicts]), "|", flush=True
    )


def main() -> None:
    reuse_compiled_code()
    logging.disable(logging.WARNING)
    print("| Data | Events found | A cause first | Among the three | Causes among the `wrong` | `unusual` | `misled` |")
    for name, _, folder in (argument.partition("=") for argument in sys.argv[1:]):
        count(name, labelled(name, folder))
    for preset in () if sys.argv[1:] else ("default", "gdn"):
        for at_once in (1, 2):
            count(f"Simulated, {at_once} at once, `{preset}`", simulated(preset, at_once))


if __name__ == "__main__":
    main()
