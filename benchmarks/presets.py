"""The conv-gdn and PGAT presets at their own settings, through `fit` and `score`, on simulated inputs."""

import argparse
import logging
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import jgdn
from benchmarks.measuring import peak_megabytes, timed, windows_trained
from jgdn.data import simulate

# Preset, sensors, rows and epochs. The PGAT model's second case is the size of one SMD machine.
CASES = (
    ("conv-gdn", 8, 2_000, 20),
    ("conv-gdn", 127, 500_000, 2),
    ("pgat-bigru-nra", 8, 2_000, 3),
    ("pgat-bigru-nra", 38, 23_700, 1),
    ("pgat-bigru-nra", 127, 5_200, 1),
)
_SCORED_ROWS = {"pgat-bigru-nra": 4_000}


def measure(preset: str, sensors: int, rows: int, epochs: int) -> str:
    logging.getLogger("jgdn").setLevel(logging.ERROR)
    values = simulate(rows, sensors).values

    def fit() -> jgdn.Detector:
        return jgdn.fit(values, preset, epochs=epochs, patience=epochs, progress=False)

    cold, _ = timed(fit)
    warm, detector = timed(fit)
    test = values[: _SCORED_ROWS.get(preset)]
    scoring = min(timed(lambda: detector.score(test))[0] for _ in range(2))
    windows = len(test) / detector.recipe.scoring.block_rows
    figures = sensors, rows, epochs, windows_trained(detector) / warm, windows / scoring, cold - warm, peak_megabytes()
    return f"| `{preset}` | " + " | ".join(f"{figure:,.0f}" for figure in figures) + " |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", nargs="+", default=[case[0] for case in CASES])
    chosen = parser.parse_args().preset
    print("| Preset | Sensors | Rows | Epochs | Train, windows/s | Score, windows/s | Start-up, s | Peak memory, MB |")
    print("|---" * 8 + "|")
    # A new process for each case, so that its peak memory is its own.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for case in CASES:
            if case[0] in chosen:
                print(pool.submit(measure, *case).result(), flush=True)
