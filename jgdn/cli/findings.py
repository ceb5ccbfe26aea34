"""Printing what a scored file shows."""

from pathlib import Path
from typing import TYPE_CHECKING

from jgdn.cli.printing import say, show_table
from jgdn.errors import listing

if TYPE_CHECKING:
    from jgdn.detector import Findings
    from jgdn.scoring import Incident, NewNormal

_MOST_SHOWN = 10


def show_findings(findings: "Findings", scores: Path) -> None:
    say(
        f"Wrote {scores}: {findings.rows:,} rows, {findings.rows_scored:,} scored, {findings.rows_in_alarm:,} "
        f"in alarm, at a threshold of {findings.model.threshold:.4g}. Incidents: {len(findings.incidents):,}."
    )
    if findings.left_out:
        say(f"Rows with no score because they are late, repeated or without a time: {findings.left_out:,}.")
    if findings.incidents:
        _show_incidents(findings.incidents)
    if findings.new_normals:
        _show_new_normals(findings.new_normals)
    if spans := [f"{it.sensor} ({it.start} to {it.end})" for it in findings.silences]:
        say(f"Sensors that fell silent: {listing(spans, _MOST_SHOWN)}.")


def _show_incidents(incidents: list["Incident"]) -> None:
    shown = sorted(incidents, key=lambda incident: incident.urgency, reverse=True)[:_MOST_SHOWN]
    rows = []
    for incident in sorted(shown, key=lambda incident: incident.start_row):
        first = incident.suspects[0]
        misled = [suspect.sensor for suspect in incident.suspects if suspect.misled_by == first.sensor]
        notes = [incident.state] * (incident.status != "over") + [f"misleads {listing(misled)}"] * bool(misled)
        figures = f"{incident.peak_score:.4g}", first.sensor, *first.spelled
        rows.append((incident.start, incident.rows, *figures, "; ".join(notes)))
    show_table(("Start", "Rows", "Peak", "Top suspect", "Observed", "Expected", "Notes"), rows)
    if len(rows) < len(incidents):
        say(f"These are the {len(rows)} most urgent. --incidents FILE.json writes them all.")


def _show_new_normals(changes: list["NewNormal"]) -> None:
    longest = sorted(changes, key=lambda change: -change.rows)[:_MOST_SHOWN]
    say(f"Changes that lasted, and no longer alarm: {len(changes):,}. Check these sensors.")
    show_table(
        ("New normal from", "Until", "Sensor", "Reads"),
        [(change.start, change.end, change.sensor, f"{change.reading:.5g}") for change in changes if change in longest],
    )
    if len(longest) < len(changes):
        say(f"These are the {len(longest)} longest. --report FILE.html lists more.")
