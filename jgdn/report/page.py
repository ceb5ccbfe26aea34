"""The report: one HTML file that needs no network and runs no script."""

import base64
from collections.abc import Iterable
from pathlib import PurePath

import jinja2
import numpy as np

from jgdn.detector import Findings, Result
from jgdn.detector.model_file import ModelContents
from jgdn.errors import printable
from jgdn.files import PathLike, write_atomically
from jgdn.report import drawing
from jgdn.report.embeddings import draw_embeddings, unit_embeddings
from jgdn.report.figures import Plot
from jgdn.report.recording import Recording

_MOST_LISTED = 500


def write_report(results: Result | Iterable[Result], path: PathLike) -> Findings:
    """From `Detector.score`, or from `score_in_pieces` in fixed memory. Gives what the page is made of."""
    pieces = [results] if isinstance(results, Result) else results
    recording = Recording()
    findings = Findings(pieces, observer=recording)
    with write_atomically(path) as file:
        file.write(_page(findings, recording).encode())
    return findings


def _page(findings: Findings, recording: Recording) -> str:
    model, overview, excerpts = findings.model, recording.overview, recording.excerpts
    numbered = list(enumerate(findings.incidents, 1))
    urgent = sorted(numbered, key=lambda pair: pair[1].urgency, reverse=True)[:_MOST_LISTED]
    causes = {incident.suspects[0].sensor for incident in findings.incidents if incident.start_row in excerpts}
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("jgdn.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"text": printable, "picture": _picture, "count": "{:,}".format, "figure": "{:.6g}".format}
    return environment.get_template("page.html").render(
        title=PurePath(findings.source).name,
        findings=findings,
        model=model,
        overview=overview,
        unwatched=_unwatched(model),
        most_listed=_MOST_LISTED,
        listed=sorted(urgent, key=lambda pair: pair[0]),
        scores=drawing.draw_scores(overview, model.threshold),
        heat_map=drawing.draw_heat_map(overview, model),
        plots={
            number: drawing.draw_incident(excerpts[incident.start_row], incident)
            for number, incident in numbered
            if incident.start_row in excerpts
        },
        embeddings=None if unit_embeddings(model) is None else draw_embeddings(model, causes),
    )


def _unwatched(model: ModelContents) -> dict[str, str]:
    """Each sensor that has no score, with the reason."""
    flags = zip(model.schema.sensors, model.scorer.shelved, np.asarray(model.scorer.calibration.scored), strict=True)
    return model.schema.dropped | {
        sensor: "shelved" if shelved else "never scored" for sensor, shelved, scored in flags if shelved or not scored
    }


def _picture(plot: Plot) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(plot.to_svg().encode()).decode()
