"""Reading, writing and simulating sensor data. Nothing here imports JAX."""

from jgdn.data.clock import Clock
from jgdn.data.config import PER_FILE, ReadingConfig
from jgdn.data.glitches import without_glitches
from jgdn.data.lines import Lines
from jgdn.data.mining import MiningConfig, median_shifts, reasons_to_drop
from jgdn.data.noise import add_noise
from jgdn.data.normal import read_training_runs
from jgdn.data.reading import Reading, read_by_schema, read_pieces
from jgdn.data.rows import AmbiguousInput, RowReader
from jgdn.data.schema import Schema, sensor_mask
from jgdn.data.series import Series
from jgdn.data.simulator import FAULT_KINDS, Fault, Simulation, simulate
from jgdn.data.split import SplitConfig, folds, hold_out
from jgdn.data.survey import Survey, spell_interval, survey
from jgdn.data.table import Data
from jgdn.data.writing import table_writer, write_table

__all__ = [
    "FAULT_KINDS",
    "PER_FILE",
    "AmbiguousInput",
    "Clock",
    "Data",
    "Fault",
    "Lines",
    "MiningConfig",
    "Reading",
    "ReadingConfig",
    "RowReader",
    "Schema",
    "Series",
    "Simulation",
    "SplitConfig",
    "Survey",
    "add_noise",
    "folds",
    "hold_out",
    "median_shifts",
    "read_by_schema",
    "read_pieces",
    "read_training_runs",
    "reasons_to_drop",
    "sensor_mask",
    "simulate",
    "spell_interval",
    "survey",
    "table_writer",
    "without_glitches",
    "write_table",
]
