"""Average precision and command time on BATADAL's own files (Taormina et al., 2018), both unedited."""

import argparse
import functools
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from jaxtyping import Float

from benchmarks.measuring import timed
from benchmarks.metrics import average_precision

# First and last row of each attack in the test file, model-transcribed from the organisers' table.
TEST_ATTACKS = ((297, 366), (632, 696), (867, 897), (937, 967), (1229, 1328), (1574, 1653), (1940, 1969))


def precision_on_test_file(score: Float[np.ndarray, " time"]) -> float:
    labels = np.zeros(len(score), bool)
    for first, last in TEST_ATTACKS:
        labels[first : last + 1] = True
    return average_precision(labels, score)


def run(*arguments: object) -> float:
    command = [sys.executable, "-m", "jgdn", *map(str, arguments)]
    return timed(functools.partial(subprocess.run, command, check=True, capture_output=True))[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds BATADAL_dataset03.csv and BATADAL_test_dataset.csv")
    parser.add_argument("--preset", default="gdn")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    settings = [f"--preset={options.preset}", *(f"--set={setting}" for setting in options.set)]
    with tempfile.TemporaryDirectory() as scratch:
        model, scores = Path(scratch, "model.jgdn"), Path(scratch, "scores.csv")
        for seed in range(3):
            train = run("train", options.folder / "BATADAL_dataset03.csv", "-o", model, "--seed", seed, *settings)
            detect = run("detect", model, options.folder / "BATADAL_test_dataset.csv", "-o", scores)
            precision = precision_on_test_file(pd.read_csv(scores)["score"].to_numpy())
            print(f"seed {seed}: average precision {precision:.3f}, train {train:.1f} s, detect {detect:.1f} s")


if __name__ == "__main__":
    main()
