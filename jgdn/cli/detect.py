"""`jgdn detect`."""

import dataclasses
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from jgdn.cli import folders
from jgdn.cli.assignments import ReadingAssignments, Shelved, parse_assignments
from jgdn.cli.compile_cache import reuse_compiled_code
from jgdn.cli.findings import show_findings
from jgdn.errors import InputError
from jgdn.files import check_destination, write_atomically

if TYPE_CHECKING:
    from jgdn.detector import Findings, Result


def detect(
    model: Annotated[Path, Argument(help="A model from `jgdn train`.")],
    data: Annotated[Path, Argument(help="The file to score, or a data set's folder.")],
    output: Annotated[Path, Option("--output", "-o", metavar="SCORES", help="The .csv or .parquet file to write.")],
    incidents: Annotated[Path | None, Option(metavar="FILE.json", help="Also write every incident here.")] = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also write a page with plots here.")] = None,
    shelve: Shelved = None,
    assignments: ReadingAssignments = None,
    series: folders.Series = None,
) -> None:
    """Score every row of a file, raise alarms, and name their causes."""
    destinations = [path for path in (output, incidents, report) if path]
    for number, destination in enumerate(destinations):
        check_destination(destination, folders.data_files([model, data]))
        if destination.resolve() in map(Path.resolve, destinations[:number]):
            raise InputError(f"{destination} is named for two outputs. Give each its own file.")

    reuse_compiled_code()
    from jgdn.detector import load

    detector, settings = load(model), parse_assignments(assignments)
    in_folder = folders.is_folder([data], series)
    source = folders.only_test_run(folders.dataset_in(data, series, detector.schema.step)) if in_folder else data
    pieces = detector.score_in_pieces(source, shelved=shelve or (), **settings)
    show_findings(write_outputs(pieces, output, incidents, report), output)


def write_outputs(pieces: "Iterable[Result]", scores: Path, incidents: Path | None, report: Path | None) -> "Findings":
    from jgdn.data import table_writer
    from jgdn.detector import Findings

    def written() -> "Iterator[Result]":
        with table_writer(scores) as write:
            for piece in pieces:
                write(piece.to_frame(), piece.first_row)
                yield piece

    if report:
        from jgdn.report import write_report

        findings = write_report(written(), report)
    else:
        findings = Findings(written(), neighbours=bool(incidents))
    if incidents:
        with write_atomically(incidents) as file:
            entries = [dataclasses.asdict(incident) for incident in findings.incidents]
            file.write(json.dumps(entries, indent=1, default=str).encode())
    return findings
