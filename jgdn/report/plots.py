"""The report's plots, for a result that is in memory. Each is a Matplotlib figure."""

import numpy as np

from jgdn.detector import Result
from jgdn.detector.model_file import ModelContents
from jgdn.report import drawing
from jgdn.report.embeddings import draw_embeddings
from jgdn.report.figures import Plot
from jgdn.report.recording import columns_of, margin_of, new_excerpt, new_overview
from jgdn.scoring import Incident


def plot_scores(result: Result) -> Plot:
    """The score over time, with its threshold and the alarms."""
    return drawing.draw_scores(new_overview().add(result.stretch), result.threshold)


def plot_heat_map(result: Result) -> Plot:
    """Each sensor's score over time."""
    return drawing.draw_heat_map(new_overview().add(result.stretch), result.model)


def plot_incident(result: Result, incident: Incident) -> Plot:
    """Each suspect's readings against what was expected, and the suspects' part of the graph."""
    stretch, margin = result.stretch, margin_of(result.model)
    within = np.flatnonzero((stretch.rows >= incident.start_row) & (stretch.rows <= incident.end_row))
    excerpt = new_excerpt().narrow(columns_of(incident, result.model.schema.sensors))
    return drawing.draw_incident(excerpt.add(stretch[max(within[0] - margin, 0) : within[-1] + 1 + margin]), incident)


def plot_embeddings(detector: ModelContents) -> Plot:
    """The sensors' embeddings, laid out in a plane by t-SNE."""
    return draw_embeddings(detector, ())
