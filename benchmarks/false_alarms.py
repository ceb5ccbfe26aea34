"""False alarms on fresh, fault-free simulated data, beside the rate asked for: `python -m benchmarks.false_alarms`."""

import logging

import numpy as np

import jgdn
from jgdn.cli.compile_cache import reuse_compiled_code
from jgdn.data import simulate
from jgdn.runs import runs_of

PLANTS, SENSORS, ROWS_PER_DAY = 10, 16, 8640
TRAINING_DAYS, FRESH_DAYS = (2, 14), 30
RATES = [("false_alarm_share", share) for share in (0.02, 0.005, 0.001)]
RATES += [("false_alarms_per_day", count) for count in (10, 1, 0.3)]


def ratio(detector: jgdn.Detector, fresh: np.ndarray, name: str, asked: float) -> float:
    alarm = detector.with_alarms(**{name: asked}).score(fresh).alarm
    return float(alarm.mean() if name == "false_alarm_share" else len(runs_of(alarm)) / FRESH_DAYS) / asked


def main() -> None:
    reuse_compiled_code()
    logging.disable(logging.WARNING)
    ratios = np.empty((len(RATES), len(TRAINING_DAYS), PLANTS))
    for plant in range(PLANTS):
        fresh = simulate(FRESH_DAYS * ROWS_PER_DAY, SENSORS, seed=1, plant=plant).values
        for column, days in enumerate(TRAINING_DAYS):
            detector = jgdn.fit(simulate(days * ROWS_PER_DAY, SENSORS, plant=plant).to_frame())
            ratios[:, column, plant] = [ratio(detector, fresh, *rate) for rate in RATES]
    for (name, asked), row in zip(RATES, ratios, strict=True):
        cells = (
            f"{np.median(one):.2f}; {one.min():.2f} to {one.max():.2f}; {(abs(np.log2(one + 1e-9)) <= 1).sum()}"
            for one in row
        )
        print(f"| `{name}` {asked:g} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
