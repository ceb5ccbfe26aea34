"""Simulated plant data of any size, with labelled faults and their true causes."""

import dataclasses
from collections.abc import Sequence

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float

from jgdn.data.plant import INSTRUMENTS, run_plant, sensor_names
from jgdn.errors import InputError

FAULT_KINDS = ("stuck", "offset", "drift", "broken_relation", "replay")

_TAGS = [tag for tag, _, _ in INSTRUMENTS]
# The instrument that each kind of fault strikes.
_VICTIMS = dict(zip(FAULT_KINDS, ("INFLOW", "LEVEL", "PRESSURE", "OUTFLOW", "SPEED"), strict=True))
_LEAST_ROWS_PER_FAULT = 40


@dataclasses.dataclass(frozen=True)
class Fault:
    """`end_row` is included. `sensor` is the true cause."""

    kind: str
    sensor: str
    start_row: int
    end_row: int

    @property
    def rows(self) -> slice:
        return slice(self.start_row, self.end_row + 1)


@dataclasses.dataclass(frozen=True)
class Simulation:
    values: Float[np.ndarray, "time sensor"]
    sensors: list[str]
    faults: list[Fault]

    @property
    def labels(self) -> Bool[np.ndarray, " time"]:
        labels = np.zeros(len(self.values), bool)
        for fault in self.faults:
            labels[fault.rows] = True
        return labels

    def to_frame(self, start: str = "2024-01-01") -> pd.DataFrame:
        """As a plant would export it: a time every ten seconds, the sensors, and a label."""
        frame = pd.DataFrame(self.values, columns=self.sensors)
        frame.insert(0, "time", pd.date_range(start, periods=len(frame), freq="10s"))
        return frame.assign(label=self.labels.astype(np.int8))


def simulate(rows: int, sensors: int = 24, faults: Sequence[str] = (), seed: int = 0, plant: int = 0) -> Simulation:
    """One run of a simulated plant, with one fault for each kind in `faults`, spread evenly.

    Runs with the same `plant` and `sensors` come from the same plant, and `seed` tells them apart.

    >>> run = simulate(rows=400, sensors=10, faults=["stuck"])
    >>> run.values.shape, [(fault.start_row, fault.end_row) for fault in run.faults]
    ((400, 10), [(200, 299)])
    """
    if unknown := set(faults) - set(FAULT_KINDS):
        raise InputError(f"There is no fault {unknown.pop()!r}. The kinds are {', '.join(FAULT_KINDS)}.")
    if sensors < 1 or rows < max(1, _LEAST_ROWS_PER_FAULT * len(faults)):
        raise InputError(f"A simulation needs a sensor, a row, and {_LEAST_ROWS_PER_FAULT} rows for each fault.")
    if "broken_relation" in faults and sensors <= _TAGS.index("OUTFLOW"):
        raise InputError("A broken relation needs at least 4 sensors, so that a pump's flow is among them.")
    chance, names = np.random.default_rng([plant, seed, 1]), sensor_names(sensors)
    planted = []
    for number, kind in enumerate(faults):
        room = rows // len(faults)
        start = number * room + room // 2
        victims = names[_TAGS.index(_VICTIMS[kind]) :: len(_TAGS)] or names[:1]
        planted.append(Fault(kind, victims[(seed + number) % len(victims)], start, start + min(room // 4, 120) - 1))

    pump_health = np.ones((rows, -(-sensors // len(_TAGS))), np.float32)
    for fault in planted:
        if fault.kind == "broken_relation":
            pump_health[fault.rows, names.index(fault.sensor) // len(_TAGS)] = 0.65
    values = np.ascontiguousarray(run_plant(np.random.default_rng(plant), chance, pump_health)[:, :sensors])
    for fault in planted:
        _falsify(values[:, names.index(fault.sensor)], fault)
    return Simulation(values, names, planted)


def _falsify(readings: Float[np.ndarray, " time"], fault: Fault) -> None:
    """Faults of an instrument change what is recorded. A broken relation is in the plant itself."""
    length, spread = fault.end_row - fault.start_row + 1, readings[: fault.start_row].std()
    match fault.kind:
        case "stuck":
            readings[fault.rows] = readings[fault.start_row - 1]
        case "offset":
            readings[fault.rows] += 3 * spread
        case "drift":
            readings[fault.rows] += np.linspace(0, 4 * spread, length + 1)[1:]
        case "replay":
            start = fault.start_row - 3 * length // 2
            readings[fault.rows] = readings[start : start + length]
