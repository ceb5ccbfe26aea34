"""Find and explain anomalies in multivariate sensor data.

Names load on first use, so that importing jgdn does not import JAX.
"""

import importlib
from typing import TYPE_CHECKING, Any

from jgdn.errors import InputError

if TYPE_CHECKING:
    from jgdn.detector import Detector, Result, fit, fit_many, load

__all__ = ["Detector", "InputError", "Result", "fit", "fit_many", "load"]


def __getattr__(name: str) -> Any:
    if name in __all__:
        return getattr(importlib.import_module("jgdn.detector"), name)
    if name in ("bench", "data", "evaluation", "models", "ops", "report", "scoring", "training"):
        return importlib.import_module(f"jgdn.{name}")
    raise AttributeError(f"module 'jgdn' has no attribute {name!r}")
