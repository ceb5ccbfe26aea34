"""Plots, the HTML page, and the learned graph as files."""

from jgdn.report.graph import graph_edges, write_graph
from jgdn.report.page import write_report
from jgdn.report.plots import plot_embeddings, plot_heat_map, plot_incident, plot_scores

__all__ = [
    "graph_edges",
    "plot_embeddings",
    "plot_heat_map",
    "plot_incident",
    "plot_scores",
    "write_graph",
    "write_report",
]
