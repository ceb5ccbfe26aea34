"""The time that whole commands take on BATADAL's own files (Taormina et al., 2018), both unedited."""

import argparse
import functools
import subprocess
import sys
import tempfile
from pathlib import Path

from jgdn.bench import timed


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
            print(f"seed {seed}: train {train:.1f} s, detect {detect:.1f} s")


if __name__ == "__main__":
    main()
