"""All that is measured on one test run, and the figures of several runs together."""

import dataclasses
from collections.abc import Sequence

import numpy as np
import pandas as pd

from jgdn.evaluation.causes import CauseCounts, count_causes
from jgdn.evaluation.hindsight import Best, best_threshold, gdn_best_threshold, gdn_test_scores, point_adjusted
from jgdn.evaluation.metrics import Counts, measure, share
from jgdn.evaluation.problem import Problem, Run
from jgdn.evaluation.verdict import Verdict
from jgdn.evaluation.volume import volume_under_surface

Record = dict[str, float]

_COUNTS = [field.name for field in dataclasses.fields(Counts)]
# These follow from counts, so runs can be pooled.
_AT_OWN_THRESHOLD = "precision", "recall", "f1", "composite_f1", "normal_rows_flagged", "batadal_score"
_PROTOCOLS = "best", "best_adjusted", "gdn_protocol"
_TRACE_POINTS = 600


def record_of(problem: Problem, run: Run, verdict: Verdict) -> Record:
    labels, score, causes, gdn = run.labels, verdict.score, CauseCounts(), Best()
    if verdict.sensor_scores is not None:
        causes = count_causes(run.events, verdict.alarm, verdict.sensor_scores, problem.schema.columns)
    if verdict.errors is not None:
        scored = problem.normal[0].scored
        gdn = gdn_best_threshold(labels, gdn_test_scores((verdict.errors / problem.spans)[:, scored]))
    bests = best_threshold(labels, score), best_threshold(labels, point_adjusted(labels, score)), gdn
    return {
        **vars(measure(labels, score, verdict.alarm)),
        **causes._asdict(),
        "normal_days": run.normal_days,
        "vus_pr": volume_under_surface(labels, score).pr,
        **{
            f"{protocol}_{name}": value
            for protocol, best in zip(_PROTOCOLS, bests, strict=True)
            for name, value in best._asdict().items()
        },
    }


def figures_of(records: Sequence[Record], pooled: bool) -> dict[str, dict[str, float]]:
    """By section. Events and alarms always add up, and figures over all thresholds are always means over runs.

    The figures at the detector's own threshold are means too, unless the rows of all runs are `pooled`.
    """
    frame = pd.DataFrame(records, dtype=float)
    sums, means = frame.sum(), frame.mean()
    total = Counts(**{name: sums[name] for name in _COUNTS})
    parts = [total] if pooled else [Counts(*row) for row in frame[_COUNTS].itertuples(index=False)]

    def at_own_threshold(name: str) -> float:
        return pd.Series([getattr(part, name) for part in parts]).mean()

    timed = frame.normal_days.notna()
    sections = {
        "deployable": {
            **{name: means[name] for name in ("average_precision", "vus_pr")},
            **{name: at_own_threshold(name) for name in _AT_OWN_THRESHOLD},
            **{name: getattr(total, name) for name in ("events", "events_found", "delay", "false_alarms")},
            "false_alarms_per_day": share(frame.false_alarms[timed].sum(), sums.normal_days),
        },
        "root_cause": {
            "explained_events_found": sums.explained_events_found if sums.explained_events else np.nan,
            "top_3": share(sums.top_3_hits, sums.explained_events_found),
            "hit_rate_100": share(sums.hit_rates_100, sums.explained_events),
            "hit_rate_150": share(sums.hit_rates_150, sums.explained_events),
        },
        "uses_test_data": {
            "point_adjusted_f1": at_own_threshold("point_adjusted_f1"),
            **{f"{protocol}_{name}": means[f"{protocol}_{name}"] for protocol in _PROTOCOLS for name in Best._fields},
        },
    }
    return {section: {name: float(value) for name, value in part.items()} for section, part in sections.items()}


def trace_of(run: Run, verdict: Verdict) -> dict[str, list[float]]:
    """Enough to draw scores against labels: the largest of each over stretches of rows."""
    firsts = np.arange(0, len(run.labels), -(-len(run.labels) // _TRACE_POINTS))
    parts = {"score": verdict.score, "alarm": verdict.alarm, "label": run.labels}
    peaks = {name: np.fmax.reduceat(part.astype(float), firsts).tolist() for name, part in parts.items()}
    return {"row": firsts.tolist(), "threshold": [verdict.threshold] * len(firsts), **peaks}
