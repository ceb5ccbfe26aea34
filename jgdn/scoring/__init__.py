"""From raw rows to scores, alarms and incidents."""

from jgdn.scoring.blocks import Blocks, block_medians, start_blocks
from jgdn.scoring.calibration import calibrate_errors, calibrate_threshold, uncalibrated
from jgdn.scoring.deviation import Calibration, ScoringConfig, combine, deviations
from jgdn.scoring.incidents import Incident, Suspect, find_incidents, rank_sensors
from jgdn.scoring.preprocessing import Chunk, Prepared, Scaling, fit_scaling, prepare, start_preprocessing
from jgdn.scoring.scorer import Scorer, Scores, ScoringState, score_chunk, start_scoring

__all__ = [
    "Blocks",
    "Calibration",
    "Chunk",
    "Incident",
    "Prepared",
    "Scaling",
    "Scorer",
    "Scores",
    "ScoringConfig",
    "ScoringState",
    "Suspect",
    "block_medians",
    "calibrate_errors",
    "calibrate_threshold",
    "combine",
    "deviations",
    "find_incidents",
    "fit_scaling",
    "prepare",
    "rank_sensors",
    "score_chunk",
    "start_blocks",
    "start_preprocessing",
    "start_scoring",
    "uncalibrated",
]
