"""Fitting, scoring, saving and loading: the parts below, put in order."""

from jgdn.detector.detector import Detector, load
from jgdn.detector.findings import Findings
from jgdn.detector.fitting import fit, fit_many, fit_recipe
from jgdn.detector.official_weights import from_official_gdn
from jgdn.detector.presets import PRESETS, Recipe
from jgdn.detector.result import Result
from jgdn.detector.stream import Stream
from jgdn.detector.tick import Tick

__all__ = [
    "PRESETS",
    "Detector",
    "Findings",
    "Recipe",
    "Result",
    "Stream",
    "Tick",
    "fit",
    "fit_many",
    "fit_recipe",
    "from_official_gdn",
    "load",
]
