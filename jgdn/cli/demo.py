"""`jgdn demo`."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from jgdn.cli.compile_cache import reuse_compiled_code
from jgdn.cli.detect import write_outputs
from jgdn.cli.findings import show_findings
from jgdn.cli.printing import say, show_table
from jgdn.errors import InputError

if TYPE_CHECKING:
    from jgdn.data import Fault
    from jgdn.detector import Findings

_FILES = ("train.csv", "test.csv", "model.jgdn", "scores.csv", "incidents.json", "report.html")
_MARK = "about-this-demo.txt"
_ABOUT = "Simulated data from `jgdn demo`. Running it again replaces the files in this folder.\n"
_SENSORS, _TRAIN_ROWS, _TEST_ROWS, _EPOCHS = 24, 12_000, 3_000, 30


def demo(
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder for its files.")] = Path(
        "jgdn-demo"
    ),
) -> None:
    """Simulate a plant, train on it, and find the faults planted in a second run."""
    train_file, test_file, model_file, scores_file, incidents_file, report_file = _claim(output)
    reuse_compiled_code()
    from jgdn.data import FAULT_KINDS, simulate, write_table
    from jgdn.detector import fit

    faulty = simulate(_TEST_ROWS, _SENSORS, FAULT_KINDS, seed=1)
    write_table(simulate(_TRAIN_ROWS, _SENSORS).to_frame().drop(columns="label"), train_file)
    write_table(faulty.to_frame(start="2024-01-03"), test_file)
    detector = fit(train_file, progress=True, epochs=_EPOCHS)
    detector.save(model_file)
    result = dataclasses.replace(detector.score(test_file), source="A simulated plant")
    findings = write_outputs([result], scores_file, incidents_file, report_file)

    say(f"A simulated plant with {_SENSORS} sensors, and {len(faulty.faults)} faults planted in {_TEST_ROWS:,} rows:")
    show_table(
        ("Planted", "In", "Rows", "First alarm", "Top suspect"),
        [
            (fault.kind.replace("_", " "), fault.sensor, f"{fault.start_row}-{fault.end_row}", *_found(fault, findings))
            for fault in faulty.faults
        ],
    )
    elsewhere = result.alarm & ~faulty.labels
    say(f"Alarms outside the faults, recoveries included: {elsewhere.sum()} of {(~faulty.labels).sum():,} rows.")
    show_findings(findings, scores_file)
    say(f"Open {report_file} for the plots. Then try: jgdn detect {model_file} {test_file} -o {scores_file}")


def _claim(folder: Path) -> list[Path]:
    """The demo's names are common ones, so it replaces such files only in a folder that it has marked."""
    paths, mark = [folder / name for name in _FILES], folder / _MARK
    if not (mark.is_file() and mark.read_bytes() == _ABOUT.encode()):
        if taken := [path for path in (*paths, mark) if path.exists()]:
            raise InputError(f"{taken[0]} exists, and the demo would replace it. Name another folder with -o.")
        folder.mkdir(parents=True, exist_ok=True)
        mark.write_bytes(_ABOUT.encode())
    return paths


def _found(fault: "Fault", findings: "Findings") -> tuple[str, str]:
    for incident in findings.incidents:
        if incident.start_row <= fault.end_row and incident.end_row >= fault.start_row:
            return f"row {incident.start_row}", incident.suspects[0].sensor
    return "missed", ""
