"""From raw rows to scores, alarms and incidents."""

from jgdn.scoring.alarms import AlarmRule, AlarmState, follow_alarms
from jgdn.scoring.blame import blame
from jgdn.scoring.blocks import Blocks, BlockState, block_medians, start_blocks
from jgdn.scoring.config import LIMITS, AlarmConfig, ScoringConfig
from jgdn.scoring.deviation import Calibration, calibrate_errors, combine, deviations, uncalibrated
from jgdn.scoring.incidents import Incident, IncidentFinder, Neighbour, Suspect, rank_by_evidence, rank_sensors
from jgdn.scoring.new_normals import NewNormal, NewNormalFinder
from jgdn.scoring.preprocessing import Chunk, Prepared, Scaling, fit_scaling, prepare, start_preprocessing
from jgdn.scoring.relating import group_sensors, relate
from jgdn.scoring.scorer import Scorer, Scores, ScoringState, score_chunk, start_scoring
from jgdn.scoring.silence import Silence, SilenceFinder, usual_silence
from jgdn.scoring.spells import Period, Spell
from jgdn.scoring.stretch import Moment, Recent, Stretch
from jgdn.scoring.thresholds import fit_alarm_rule

__all__ = [
    "LIMITS",
    "AlarmConfig",
    "AlarmRule",
    "AlarmState",
    "BlockState",
    "Blocks",
    "Calibration",
    "Chunk",
    "Incident",
    "IncidentFinder",
    "Moment",
    "Neighbour",
    "NewNormal",
    "NewNormalFinder",
    "Period",
    "Prepared",
    "Recent",
    "Scaling",
    "Scorer",
    "Scores",
    "ScoringConfig",
    "ScoringState",
    "Silence",
    "SilenceFinder",
    "Spell",
    "Stretch",
    "Suspect",
    "blame",
    "block_medians",
    "calibrate_errors",
    "combine",
    "deviations",
    "fit_alarm_rule",
    "fit_scaling",
    "follow_alarms",
    "group_sensors",
    "prepare",
    "rank_by_evidence",
    "rank_sensors",
    "relate",
    "score_chunk",
    "start_blocks",
    "start_preprocessing",
    "start_scoring",
    "uncalibrated",
    "usual_silence",
]
