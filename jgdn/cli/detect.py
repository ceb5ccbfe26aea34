"""`jgdn detect`."""

import dataclasses
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from jgdn.cli import folders
from jgdn.cli.assignments import ReadingAssignments, Shelved, parse_assignments
from jgdn.cli.compile_cache import reuse_compiled_code
from jgdn.cli.printing import say, show_table
from jgdn.errors import InputError, listing
from jgdn.files import check_destination, write_atomically

if TYPE_CHECKING:
    from jgdn.detector import Result

_INCIDENTS_SHOWN = 10


def detect(
    model: Annotated[Path, Argument(help="A model from `jgdn train`.")],
    data: Annotated[Path, Argument(help="The file to score, or a data set's folder.")],
    output: Annotated[Path, Option("--output", "-o", metavar="SCORES", help="The .csv or .parquet file to write.")],
    incidents: Annotated[Path | None, Option(metavar="FILE.json", help="Also write every incident here.")] = None,
    shelve: Shelved = None,
    assignments: ReadingAssignments = None,
    series: folders.Series = None,
) -> None:
    """Score every row of a file, and raise alarms."""
    for destination in filter(None, (output, incidents)):
        check_destination(destination, folders.data_files([model, data]))
    if incidents and incidents.resolve() == output.resolve():
        raise InputError(f"{output} is named for both the scores and the incidents. Give each its own file.")

    reuse_compiled_code()
    from jgdn.data import write_table
    from jgdn.detector import load

    detector, settings = load(model), parse_assignments(assignments)
    in_folder = folders.is_folder([data], series)
    source = folders.only_test_run(folders.dataset_in(data, series, detector.schema.step)) if in_folder else data
    result = detector.score(source, shelved=shelve or (), **settings)
    frame = result.to_frame()
    write_table(frame, output)
    if incidents:
        with write_atomically(incidents) as file:
            file.write(json.dumps([dataclasses.asdict(incident) for incident in result.incidents], indent=1).encode())
    say(
        f"Wrote {output}: {len(frame):,} rows, {frame.score.count():,} scored, {frame.alarm.astype(int).sum():,} "
        f"in alarm, at a threshold of {result.threshold:.4g}. Incidents: {len(result.incidents):,}."
    )
    if result.left_out:
        say(f"Rows with no score because they are late, repeated or without a time: {result.left_out:,}.")
    _show_incidents(result)
    _show_new_normals(result)
    if result.silences:
        spans = [
            f"{it.sensor} ({_when(result, it.start_row)} to {_when(result, it.end_row)})" for it in result.silences
        ]
        say(f"Sensors that fell silent: {listing(spans, _INCIDENTS_SHOWN)}.")


def _show_incidents(result: "Result") -> None:
    strongest = sorted(result.incidents, key=lambda incident: -incident.peak_score)[:_INCIDENTS_SHOWN]
    rows = []
    for incident in sorted(strongest, key=lambda incident: incident.start_row):
        first, suspect = incident.start_row, incident.suspects[0]
        figures = f"{incident.peak_score:.3g}", suspect.sensor, f"{suspect.observed:.5g}", f"{suspect.expected:.5g}"
        rows.append((_when(result, first), incident.end_row - first + 1, *figures))
    if rows:
        show_table(("Start", "Rows", "Peak", "Top suspect", "Observed", "Expected"), rows)
    if len(rows) < len(result.incidents):
        say(f"These are the {len(rows)} strongest. --incidents FILE.json writes them all.")


def _show_new_normals(result: "Result") -> None:
    changes = result.new_normals
    if not changes:
        return
    longest = sorted(changes, key=lambda change: change.start_row - change.end_row)[:_INCIDENTS_SHOWN]
    say(f"Changes that lasted, and no longer alarm: {len(changes):,}. Check these sensors.")
    show_table(
        ("New normal from", "Until", "Sensor", "Reads"),
        [
            (_when(result, change.start_row), _when(result, change.end_row), change.sensor, f"{change.reading:.5g}")
            for change in changes
            if change in longest
        ],
    )
    if len(longest) < len(changes):
        say(f"These are the {len(longest)} longest. In Python, `result.new_normals` has them all.")


def _when(result: "Result", row: int) -> object:
    return f"row {row}" if result.time is None else result.time.iloc[row]
