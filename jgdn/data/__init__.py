"""Reading, writing and simulating sensor data. Nothing here imports JAX."""

from jgdn.data.columns import ReadingConfig
from jgdn.data.schema import Reading, Schema, read_by_schema, read_training_runs
from jgdn.data.series import Series
from jgdn.data.simulator import FAULT_KINDS, Fault, Simulation, simulate
from jgdn.data.table import Data
from jgdn.data.writing import write_table

__all__ = [
    "FAULT_KINDS",
    "Data",
    "Fault",
    "Reading",
    "ReadingConfig",
    "Schema",
    "Series",
    "Simulation",
    "read_by_schema",
    "read_training_runs",
    "simulate",
    "write_table",
]
