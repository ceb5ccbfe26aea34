"""What SWaT and WADI share: iTrust's terms, reading a recording, and putting two together."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from jgdn.data.datasets.attacks import Attack, attacked_run
from jgdn.data.datasets.cache import cached
from jgdn.data.datasets.dataset import LABEL, TIME, Dataset, sensors_of, training_run
from jgdn.data.datasets.reading import read_sensors, report_strays
from jgdn.data.datasets.watermark import is_watermarked
from jgdn.data.labels import anomalous_rows
from jgdn.data.roles import is_label_name, is_row_number, is_time_name
from jgdn.data.table import Table
from jgdn.errors import InputError, listing

ORIGIN = (
    "iTrust supplies these on request, and forbids passing them on: https://itrust.sutd.edu.sg/itrust-labs_datasets/."
)
# Stands in a generated file's name where the real one has the testbed's.
SIMULATED = "simulated"


def read_cached(path: Path, parser: str, parse: Callable[[Path], pd.DataFrame]) -> pd.DataFrame:
    return report_strays(cached(path, parser, parse), path)


def read_recording(table: Table, times: pd.Series, others: Sequence[int], tag: Callable[[str], str]) -> pd.DataFrame:
    """The time, the tags and any label. `others` are columns that hold no tag, and `tag` gives a tag's usual name."""
    labels = [position for position, name in enumerate(table.names) if is_label_name(name)]
    positions = [
        position
        for position, name in enumerate(table.names)
        if position not in (*others, *labels) and not (is_time_name(name) or is_row_number(name, table.frame[position]))
    ]
    tags = [tag(table.names[position]) for position in positions]
    if repeated := [name for name, count in Counter(tags).items() if count > 1]:
        raise InputError(f"{table.source} has several columns for {listing(repeated)}. Use the file unedited.")
    if not tags:
        raise InputError(f"{table.source} has no column of readings. Use the file unedited.")
    # The controllers work in single precision, and it halves a gigabyte.
    run = read_sensors(table, dict(zip(tags, positions, strict=True)), np.float32)
    run.insert(0, TIME, times if times.dt.tz is None else times.dt.tz_convert(None))
    if labels:
        run[LABEL] = anomalous_rows(table, labels[0])
    return run.reset_index(drop=True)


def rows_with(table: Table, position: int) -> Table:
    """Without the filler rows, which lack this column. The others keep their numbers, for messages."""
    present = table.frame[position].notna()
    if not present.any():
        raise InputError(f"{table.source}, column {table.names[position]!r} is empty. Use the file unedited.")
    return table if present.all() else table.holding(table.frame[present])


def assemble(
    testbed: str, variant: str, files: Sequence[str], train: pd.DataFrame, test: pd.DataFrame, attacks: Sequence[Attack]
) -> Dataset:
    """`files` are where the two runs came from."""
    source, sensors = " and ".join(files), sensors_of(train)
    if not len(train) or not len(test):
        raise InputError(
            f"{source}: no rows are from the {'test' if len(train) else 'normal'} period. Use whole files."
        )
    if unshared := sorted(set(sensors) ^ set(sensors_of(test))):
        raise InputError(f"{source}: only one of the two has {listing(unshared)}. Use both files unedited.")
    simulated = is_watermarked(train[sensors[0]])
    if simulated != is_watermarked(test[sensors[0]]):
        raise InputError(f"{source}: one is simulated and the other is not. Move the simulated file away.")

    name = f"{SIMULATED} {variant}" if simulated else f"{testbed} {variant}"
    notes = [f"{name}: read {source}."]
    if simulated:
        notes.append("These readings are simulated. Figures from them say nothing about a real plant.")
    origin = "the label column" if LABEL in test else "the listed times of the attacks"
    notes.append(f"Labels come from {origin}, and causes from the list of attacks (model-transcribed).")
    if empty := [sensor for sensor in sensors if not train[sensor].count()]:
        notes.append(f"{len(sensors) - len(empty)} sensors have readings in training. Empty: {listing(empty, 10)}.")
    run = attacked_run("attacks", test[[TIME, *sensors, *test.columns.intersection([LABEL])]], attacks)
    return Dataset(name, [training_run(train)], [run], notes=tuple(notes), simulated=simulated)
