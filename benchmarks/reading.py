"""Time and memory for reading a large, clean file, beside pyarrow alone. Each reading gets a new process."""

import argparse
import collections
import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

import pyarrow.csv
import pyarrow.parquet

from jgdn.bench import peak_megabytes, timed
from jgdn.data import ReadingConfig, Schema, read_pieces, read_training_runs, simulate, table_writer

_SIMULATED_ROWS = 60_000
_SIDES = {
    "pyarrow": lambda path, _: (pyarrow.csv.read_csv if path.suffix == ".csv" else pyarrow.parquet.read_table)(path),
    "whole": lambda path, _: read_training_runs([path], ReadingConfig()),
    "in pieces": lambda path, schema: collections.deque(read_pieces(path, schema, ReadingConfig()), maxlen=0),
}


def make_file(path: Path, rows: int, sensors: int) -> Schema:
    """A short run again and again, with times that go on, since simulating takes longer than reading."""
    frame = simulate(min(rows, _SIMULATED_ROWS), sensors).to_frame()
    frame, step = frame.round(dict.fromkeys(frame.columns[1:], 5)), frame.time[1] - frame.time[0]
    with table_writer(path) as write:
        for first in range(0, rows, len(frame)):
            write(frame.assign(time=frame.time + first * step)[: rows - first], first)
    return read_training_runs([frame[:100]], ReadingConfig())[0]


def measure(side: str, path: Path, schema: Schema) -> tuple[float, float]:
    return timed(lambda: _SIDES[side](path, schema))[0], peak_megabytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[120_000, 1_200_000])
    parser.add_argument("--sensors", type=int, default=127)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--format", choices=["csv", "parquet"], default="csv")
    options = parser.parse_args()
    header = ["Rows", "File, MB", "Array, MB", *(f"{side}, {unit}" for unit in ("s", "peak MB") for side in _SIDES)]
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with pool, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"simulated.{options.format}")
        for rows in options.rows:
            schema = pool.submit(make_file, path, rows, options.sensors).result()
            runs = [
                [pool.submit(measure, side, path, schema).result() for side in _SIDES] for _ in range(options.rounds)
            ]
            seconds, memory = (
                [median(run[kind] for run in side) for side in zip(*runs, strict=True)] for kind in (0, 1)
            )
            cells = [f"{size:,.0f}" for size in (rows, path.stat().st_size / 1e6, rows * options.sensors * 8 / 1e6)]
            cells += [f"{time:.2f}" for time in seconds] + [f"{size:,.0f}" for size in memory]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
