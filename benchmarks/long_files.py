"""The peak memory of `jgdn detect --report` on a simulated file, and on one ten times as long."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from jgdn.data import FAULT_KINDS, simulate, table_writer, write_table

SENSORS, RUN_ROWS = 51, 45_000


def peak_megabytes(command: str, folder: Path) -> float:
    process = subprocess.Popen([sys.executable, "-m", "jgdn", *command.split()], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--runs", type=int, nargs="+", default=[10, 100], help=f"lengths, in {RUN_ROWS:,} rows")
    options, run = parser.parse_args(), simulate(RUN_ROWS, SENSORS, FAULT_KINDS, seed=1).to_frame()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_table(simulate(RUN_ROWS // 2, SENSORS).to_frame(), folder / "normal.csv")
        peak_megabytes(f"train normal.csv -o m.jgdn --preset {options.preset} --set epochs=2", folder)
        # The first fills the compile cache, as compiling takes memory too.
        for runs in (1, *options.runs):
            with table_writer(folder / "long.csv") as write:
                for first in range(0, runs * RUN_ROWS, RUN_ROWS):
                    write(run.assign(time=run.time + first * pd.Timedelta("10s")), first)
            peak = peak_megabytes("detect m.jgdn long.csv -o scores.csv --report report.html", folder)
            file, report = ((folder / name).stat().st_size / 1e6 for name in ("long.csv", "report.html"))
            print(f"{runs * RUN_ROWS:,} rows, {file:,.0f} MB: peak {peak:,.0f} MB, report {report:.1f} MB", flush=True)


if __name__ == "__main__":
    main()
