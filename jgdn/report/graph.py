"""The learned graph, as an edge table and as GraphML."""

from pathlib import Path

import numpy as np
import pandas as pd

from jgdn.data import write_table
from jgdn.detector.model_file import ModelContents
from jgdn.detector.neighbours import attention_before, neighbours_of
from jgdn.errors import printable
from jgdn.files import PathLike, write_atomically


def graph_edges(detector: ModelContents) -> pd.DataFrame:
    """A row for each `source` that a `target` relies on, with the `link` and its `weight`.

    Attention depends on the readings, and is given with every sensor at its training mean.
    """
    sensors = detector.schema.sensors
    (attention,) = attention_before(detector, [np.empty((0, len(sensors)))])
    edges = [
        (neighbour.sensor, target, neighbour.link, neighbour.weight)
        for number, target in enumerate(sensors)
        for neighbour in neighbours_of(detector, number, attention, most=None)
    ]
    return pd.DataFrame(edges, columns=["source", "target", "link", "weight"])


def write_graph(detector: ModelContents, path: PathLike) -> None:
    """As GraphML, CSV or Parquet, by the name's ending."""
    edges = graph_edges(detector)
    if Path(path).suffix.lower() != ".graphml":
        write_table(edges, path)
        return
    import networkx as nx

    graph = nx.from_pandas_edgelist(edges, edge_attr=True, create_using=nx.MultiDiGraph)
    graph.add_nodes_from(detector.schema.sensors)
    with write_atomically(path) as file:
        # XML cannot hold control characters.
        nx.write_graphml(nx.relabel_nodes(graph, printable), file)
