"""Every command and Python call, from process start to the last byte, beside the least that the job needs.

That is `pyarrow.csv.read_csv` of the file, and the compiled functions on data that is on the device already.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

import pyarrow.csv

import jgdn
from benchmarks.phases import PHASES
from benchmarks.streaming import bare_call
from jgdn.bench.measuring import device_rate
from jgdn.bench.timing import repeated, timed
from jgdn.cli.compile_cache import reuse_compiled_code
from jgdn.data import FAULT_KINDS, read_by_schema, simulate, write_table
from jgdn.detector import PRESETS

PGAT, LIVE_ROWS = "pgat-bigru-nra", 1000


class Size(NamedTuple):
    """PGAT is a hundred times the work, and takes `pgat_rows`: none where it has too many sensors."""

    sensors: int
    rows: int
    pgat_rows: int
    epochs: int


SIZES = {"small": Size(8, 2000, 2000, 5), "wadi": Size(127, 784_571, 8000, 1), "wide": Size(2000, 12_000, 0, 1)}
JOBS = {
    "train": "train normal.csv -o model.jgdn --preset {preset} --set epochs={epochs}",
    "update": "update model.jgdn normal.csv -o newer.jgdn",
    "detect": "detect model.jgdn faulty.csv -o scores.csv",
    "report": "detect model.jgdn faulty.csv -o scores.csv --incidents incidents.json --report report.html",
    "watch": "watch model.jgdn",
    "export": "export model.jgdn -o model.export",
    "inspect": "inspect faulty.csv",
    "fit": "python import jgdn; jgdn.fit('normal.csv', '{preset}', epochs={epochs}).save('fitted.jgdn')",
    "score": "python import jgdn; jgdn.load('model.jgdn').score('faulty.csv').incidents",
    "stream": "python import csv, jgdn; [*map(jgdn.load('model.jgdn').stream().update, csv.DictReader(open(0)))]",
}


def write_files(folder: Path, sensors: int, rows: int) -> Path:
    if not (folder / "live.csv").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_table(simulate(rows, sensors).to_frame(), folder / "normal.csv")
        write_table(faulty := simulate(rows, sensors, FAULT_KINDS, seed=1).to_frame(), folder / "faulty.csv")
        write_table(faulty[:LIVE_ROWS], folder / "live.csv")
    return folder


def run(job: str, folder: Path) -> tuple[float, dict[str, float]]:
    words = job.split(maxsplit=1) if job.startswith("python") else job.split()
    command = [sys.executable, "-m", "benchmarks.phases", "phases.json", *words]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    with (folder / "live.csv").open() as rows:
        seconds, done = timed(
            lambda: subprocess.run(command, cwd=folder, env=environment, stdin=rows, capture_output=True)
        )
    if done.returncode:
        sys.exit(done.stderr.decode())
    return seconds, json.loads((folder / "phases.json").read_text())


def least_seconds(folder: Path, rows: int) -> dict[str, float]:
    """Of each job that has a least. A fit needs its epochs, and to score the rows that calibrate, once."""
    detector = jgdn.load(folder / "model.jgdn")
    reading = timed(lambda: pyarrow.csv.read_csv(folder / "faulty.csv"))[0]
    series = read_by_schema(folder / "normal.csv", detector.schema, detector.recipe.reading).series
    scoring = rows / detector.scorer.config.block_rows / device_rate(detector, series).median
    # A first epoch holds its compiling, and a second on a few rows much padding, so the quicker of the two counts.
    windows = sum(epoch.seconds * epoch.windows_per_second for epoch in detector.history)
    part = series.values[: 2000 * detector.scorer.config.block_rows]
    rate = jgdn.fit(part, detector.recipe.preset, epochs=2).history[-1].windows_per_second
    epochs = min(windows / rate, sum(epoch.seconds for epoch in detector.history))
    training = epochs + scoring * len(detector.normal_scores) / rows
    live = LIVE_ROWS * median(repeated(bare_call(detector, series.values[:1]), 50, 0))
    least = dict.fromkeys(["train", "fit"], reading + training) | dict.fromkeys(["watch", "stream"], live)
    return least | dict.fromkeys(["update", "detect", "report", "score"], reading + scoring) | {"inspect": reading}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, choices in (("size", SIZES), ("preset", PRESETS), ("job", JOBS)):
        parser.add_argument(f"--{name}", nargs="+", choices=list(choices), default=list(choices))
    parser.add_argument("--runs", type=int, default=2, help="the last counts; the first fills the compile cache")
    parser.add_argument("--folder", type=Path, help="keep the simulated files and the models here")
    options = parser.parse_args()
    reuse_compiled_code()
    importing = "python import jax, flax, pandas"
    print("| Size | Preset | Job | Seconds |", " | ".join(PHASES), "| other | Least | Times that |")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.size:
            for preset in options.preset:
                size = SIZES[name]
                if not (rows := size.pgat_rows if preset == PGAT else size.rows):
                    continue
                files = write_files((options.folder or Path(scratch)) / f"{size.sensors}x{rows}", size.sensors, rows)
                (folder := files / preset).mkdir(exist_ok=True)
                for file in files.glob("*.csv"):
                    (folder / file.name).unlink(missing_ok=True)
                    (folder / file.name).hardlink_to(file)
                jobs = dict.fromkeys(["train"] * (not (folder / "model.jgdn").exists()) + options.job)
                lines = {job: JOBS[job].format(preset=preset, epochs=size.epochs) for job in jobs}
                found = {job: [run(line, folder) for _ in range(options.runs)][-1] for job, line in lines.items()}
                least = least_seconds(folder, rows)
                for job, (seconds, phases) in found.items():
                    parts = [phases.get(phase, 0) for phase in PHASES]
                    cells = [f"{part:.1f}" for part in (seconds, *parts, seconds - sum(parts))]
                    cells += [f"{least[job]:.2f}", f"{seconds / least[job]:.1f}"] if least.get(job, 0) > 1 else ["", ""]
                    print(f"| {name} | `{preset}` | {job} |", " | ".join(cells), "|", flush=True)
        print(f"Importing JAX, Flax and pandas: {median(run(importing, folder)[0] for _ in range(3)):.1f} s")


if __name__ == "__main__":
    main()
