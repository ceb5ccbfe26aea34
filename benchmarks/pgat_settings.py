"""Varies, one at a time, the settings that the PGAT paper leaves open. Uses no test rows and no labels.

The measure is the forecast error on noisy validation windows with clean targets, in scaled units.
"""

import argparse
from pathlib import Path
from typing import Any

import jax
import numpy as np

import jgdn
from jgdn.data.datasets import load_dataset

# Cut down from the paper's settings so that a dozen models train in minutes on two cores.
_SMALL: dict[str, Any] = {"window": 24, "gru_width": 48, "hidden_dim": 48, "batch_size": 32, "epochs": 8}
_CENTRE = {
    "forecast_weight": 0.8,
    "epsilon": 0.01,
    "perturb_probability": 0.5,
    "kl_weight": 0.01,
    "game_weight": 0.01,
    "reconstruction_share": 0.1,
}
_OTHERS = {
    "forecast_weight": (0.5, 0.95),
    "epsilon": (0.003, 0.05),
    "perturb_probability": (0.2, 1.0),
    "kl_weight": (0.1,),
    "game_weight": (0.1,),
    "reconstruction_share": (0.03, 0.3),
}
_NOISE = 0.1


def noisy_validation_error(detector: jgdn.Detector, train: np.ndarray) -> float:
    scaling, window = detector.scorer.scaling, detector.module.config.window
    rows = ((train - scaling.low) / scaling.span)[int(0.8 * len(train)) :].astype(np.float32)
    noisy = rows + np.random.default_rng(0).normal(0, _NOISE, rows.shape).astype(np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(noisy[:-1], window, axis=0).swapaxes(1, 2)
    forecast = jax.jit(detector.module.forecast)(detector.variables, windows)
    return float(np.sqrt(np.mean((np.asarray(forecast) - rows[window:]) ** 2)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the Server Machine Dataset: train/, test/ and test_label/")
    parser.add_argument("--machine", default="machine-1-2")
    options = parser.parse_args()
    train = load_dataset("smd", options.folder, only=[options.machine])[0].train[0].to_numpy()
    defaults = {name: getattr(jgdn.models.PGATConfig, name) for name in _CENTRE}
    for change in [{}, *({name: value} for name, values in _OTHERS.items() for value in values), defaults]:
        settings: dict[str, Any] = _SMALL | _CENTRE | change
        detector = jgdn.fit(train, "pgat-bigru-nra", seed=0, progress=False, **settings)
        print(f"{change or 'centre'}: RMSE {noisy_validation_error(detector, train):.4f}", flush=True)
