"""Times `gdn-official` against the edge-list PyTorch baseline, alternately, and prints a Markdown table."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from benchmarks.sides import SIDES
from benchmarks.workloads import WORKLOADS

# Without these, glibc returns large blocks to the system, and PyTorch loses up to 7x to page faults.
_ENVIRONMENT = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "17179869184", "JAX_ENABLE_COMPILATION_CACHE": "0"}


def run_rounds(workload: str, rounds: int) -> dict[str, dict[str, list[Any]]]:
    """Each figure of each side, once for every round."""
    runs: dict[str, dict[str, list[Any]]] = {side: defaultdict(list) for side in SIDES}
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.npz")
        train, test = WORKLOADS[workload].simulate()
        np.savez(data, train=train, test=test)
        for side in list(SIDES) * rounds:
            command = [sys.executable, "-m", "benchmarks.sides", side, workload, str(data)]
            figures = json.loads(subprocess.check_output(command, env=os.environ | _ENVIRONMENT))
            print(side, figures, file=sys.stderr)
            for name, figure in figures.items():
                runs[side][name].append(figure)
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workload", choices=WORKLOADS, nargs="+", default=list(WORKLOADS))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    print(f"Simulated data; {os.cpu_count()} cores; jax {version('jax')}, torch {version('torch')}.\n")
    print("| Workload | Side | Train, windows/s | Score, windows/s | Compile, s | Host memory in training, MB |")
    print("|---|---|---|---|---|---|")
    for workload in options.workload:
        runs = run_rounds(workload, options.rounds)
        for side, figures in runs.items():
            cells = [_spread(figures["train"]), _spread(figures["score"])]
            cells += [f"{median(figures['compile']):.1f}", f"{median(figures['memory']):,.0f}"]
            print(f"| `{workload}` | {side} | {' | '.join(cells)} |")
        ratios = (median(runs["jgdn"][name]) / median(runs["edge-list"][name]) for name in ("train", "score"))
        print(f"| `{workload}` | ratio | {' | '.join(f'**{ratio:.0f}x**' for ratio in ratios)} | | |")


def _spread(rates: list[float]) -> str:
    return f"{median(rates):,.0f} ({min(rates):,.0f} to {max(rates):,.0f})"


if __name__ == "__main__":
    main()
