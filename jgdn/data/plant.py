"""The physics of the simulated plant: lines of tanks, each filled through a valve and drained by a pump.

A PI controller moves the valve to hold the level. The pump follows a demand that the whole line shares, and
part of its flow feeds the next tank. A dosing pump switches on and off to hold the water's conductivity.
"""

import numpy as np
from jaxtyping import Float

# Tag, usual size in its unit, and measurement noise as a share of that size.
INSTRUMENTS = (
    ("LEVEL", 1000.0, 0.001),
    ("INFLOW", 40.0, 0.003),
    ("VALVE", 100.0, 0.001),
    ("OUTFLOW", 40.0, 0.003),
    ("SPEED", 3000.0, 0.001),
    ("PRESSURE", 6.0, 0.002),
    ("CONDUCTIVITY", 500.0, 0.002),
    ("DOSING", 1.0, 0.0),
)
_TANKS_IN_LINE = 3
_SETTLING_ROWS = 300


def sensor_names(sensors: int) -> list[str]:
    kinds = len(INSTRUMENTS)
    return [f"T{index // kinds + 1}_{INSTRUMENTS[index % kinds][0]}" for index in range(sensors)]


def run_plant(
    design: np.random.Generator, chance: np.random.Generator, pump_health: Float[np.ndarray, "time tank"]
) -> Float[np.ndarray, "time sensor"]:
    """Readings of every instrument of every tank. `design` draws the plant, and `chance` this run of it."""
    rows, tanks = pump_health.shape
    line, first_in_line = np.arange(tanks) // _TANKS_IN_LINE, np.arange(tanks) % _TANKS_IN_LINE == 0
    periods = design.uniform((90, 330), (150, 600), (line[-1] + 1, 2)).T[:, line]
    set_point, area, share, supply = design.uniform((0.45, 10, 0.85, 0.9), (0.6, 20, 1.1, 1.1), (tanks, 4)).T
    phases = chance.uniform(0, 2 * np.pi, (2, line[-1] + 1))[:, line]
    carried, upstream = np.where(first_in_line, 0, 0.3), np.arange(tanks) - 1

    level, valve, integral, speed, conductivity = set_point.copy(), *np.full((4, tanks), 0.5)
    wander, outflow, dosing = np.zeros((3, tanks))
    readings = np.empty((rows, tanks, len(INSTRUMENTS)), np.float32)
    for row in range(-_SETTLING_ROWS, rows):
        wander = 0.97 * wander + chance.uniform(-0.01, 0.01, tanks)
        cycles = np.sin(2 * np.pi * row / periods + phases)
        speed += 0.3 * (share * (0.6 + 0.14 * cycles[0] + 0.08 * cycles[1]) + wander - speed)
        inflow = supply * valve + carried * outflow[upstream]
        outflow = pump_health[max(row, 0)] * speed * (0.8 + 0.4 * level)
        level = (level + (inflow - outflow) / area).clip(0, 1)
        integral = (integral + 0.08 * (set_point - level)).clip(0, 1)
        valve += 0.4 * ((integral + 2.5 * (set_point - level)).clip(0, 1) - valve)
        dosing = (conductivity < 0.45) | ((conductivity < 0.55) & (dosing > 0))
        conductivity += 0.02 * dosing - 0.025 * inflow * conductivity
        if row >= 0:
            pressure = 0.3 * level + speed**2 - 0.3 * outflow**2
            readings[row].T[:] = level, inflow, valve, outflow, speed, pressure, conductivity, dosing

    sizes, noise = np.array([instrument[1:] for instrument in INSTRUMENTS], np.float32).T
    readings += chance.standard_normal(readings.shape, np.float32) * noise
    readings *= sizes
    return readings.reshape(rows, -1)
