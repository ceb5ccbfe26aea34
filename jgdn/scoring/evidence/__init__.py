"""The default preset's scoring: several views of each sensor, weighed as evidence. See docs/default.md."""

from jgdn.scoring.evidence.calibration import CHANNELS, Evidence, blank_evidence
from jgdn.scoring.evidence.drift import SAMPLES_TO_ACCEPT
from jgdn.scoring.evidence.fitting import acceptance_rows, fit_channels, fit_relations, with_instruments, with_rests
from jgdn.scoring.evidence.mending import mend
from jgdn.scoring.evidence.weighing import EvidenceState, start_evidence, weigh

__all__ = [
    "CHANNELS",
    "SAMPLES_TO_ACCEPT",
    "Evidence",
    "EvidenceState",
    "acceptance_rows",
    "blank_evidence",
    "fit_channels",
    "fit_relations",
    "mend",
    "start_evidence",
    "weigh",
    "with_instruments",
    "with_rests",
]
