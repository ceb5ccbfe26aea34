"""How each figure is headed and written in a table."""

import numpy as np

from jgdn.evaluation.report import Spread, Summary, figure

ROWS = {
    "average_precision": "Average\nprecision",
    "vus_pr": "VUS-PR",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "composite_f1": "Composite\nF1",
}
ALARMS = {
    "events_found": "Events\nfound",
    "delay": "Delay,\nrows",
    "false_alarms": "False\nalarms",
    "false_alarms_per_day": "False alarms\na day",
    "normal_rows_flagged": "Normal rows\nflagged, %",
    "batadal_score": "Score S",
}
CAUSES = {
    "explained_events_found": "Found events\nwith causes",
    "top_3": "A cause in\nthe top 3",
    "hit_rate_100": "HitRate\n100%",
    "hit_rate_150": "HitRate\n150%",
}
HINDSIGHT = {
    "best_f1": "Best\nF1",
    "point_adjusted_f1": "Adjusted F1,\nown threshold",
    "best_adjusted_f1": "Adjusted F1,\nbest threshold",
    "gdn_protocol_f1": "Best F1, GDN's\ntest statistics",
}
HEADINGS = ROWS | ALARMS | CAUSES | HINDSIGHT
_COUNTED = "events_found", "delay", "false_alarms", "explained_events_found"
NO_FIGURE = "-"


def figure_cell(summary: Summary, method: str, name: str) -> str:
    spread = figure(summary, method, name)
    if name == "normal_rows_flagged":
        return spread_cell(Spread(100 * spread.mean, 100 * spread.std), 2)
    return spread_cell(spread, int(name == "delay" or not np.isnan(spread.std)) if name in _COUNTED else 3)


def spread_cell(spread: Spread, decimals: int) -> str:
    if np.isnan(spread.mean):
        return NO_FIGURE
    return f"{spread.mean:,.{decimals}f}" + f" ±{spread.std:,.{decimals}f}" * (not np.isnan(spread.std))
