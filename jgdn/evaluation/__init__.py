"""Judging detectors against labels: measures, baselines, and the papers' experiments."""

from jgdn.evaluation.causes import CauseCounts, count_causes
from jgdn.evaluation.drawing import draw
from jgdn.evaluation.evaluating import evaluate, evaluate_files
from jgdn.evaluation.experiments import Experiment, run_experiment
from jgdn.evaluation.hindsight import Best, best_threshold, gdn_best_threshold, gdn_test_scores, point_adjusted
from jgdn.evaluation.metrics import Counts, Figures, average_precision, measure
from jgdn.evaluation.page import to_markdown
from jgdn.evaluation.published import PAPERS
from jgdn.evaluation.report import Report, Spread
from jgdn.evaluation.tables import blocks_of
from jgdn.evaluation.volume import Volume, volume_under_surface

__all__ = [
    "PAPERS",
    "Best",
    "CauseCounts",
    "Counts",
    "Experiment",
    "Figures",
    "Report",
    "Spread",
    "Volume",
    "average_precision",
    "best_threshold",
    "blocks_of",
    "count_causes",
    "draw",
    "evaluate",
    "evaluate_files",
    "gdn_best_threshold",
    "gdn_test_scores",
    "measure",
    "point_adjusted",
    "run_experiment",
    "to_markdown",
    "volume_under_surface",
]
