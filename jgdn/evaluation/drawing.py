"""The papers' kinds of figure."""

from typing import TYPE_CHECKING, Any

import numpy as np

from jgdn.data import Series, median_shifts
from jgdn.evaluation.columns import HEADINGS
from jgdn.evaluation.experiments import Experiment, Mining
from jgdn.evaluation.page import one_line
from jgdn.evaluation.preparing import block_medians, mine
from jgdn.evaluation.published import PAPERS
from jgdn.evaluation.report import Outcome, Report, figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RUNS_SHOWN, _SENSORS_NAMED, _BLOCKS_SHOWN = 4, 64, 30
# Names come from the user's files, where a dollar sign is no formula.
_PLAIN: dict[str, Any] = {"parse_math": False}


def draw(experiment: Experiment) -> dict[str, "Figure"]:
    """By name: `scores`, and where the experiment has them `sensitivity` and `mining`."""
    report, figures = experiment.report, {}
    if outcomes := [one for one in report.outcomes if one.method == experiment.model and one.seed == 0]:
        figures["scores"] = _scores(report, outcomes)
    if experiment.sweeps:
        figures["sensitivity"] = _sensitivity(report, experiment.sweeps, f"{PAPERS[experiment.paper].protocol}_f1")
    if experiment.mining:
        figures["mining"] = _mining(report, experiment.mining)
    return figures


def _canvas(title: str, rows: int, columns: int, height: float) -> tuple["Figure", Any]:
    from matplotlib.figure import Figure

    canvas = Figure(figsize=(10, 0.8 + height * rows), layout="constrained")
    canvas.suptitle(title, **_PLAIN)
    return canvas, canvas.subplots(rows, columns, squeeze=False).ravel()


def _legend(canvas: "Figure", axes: Any) -> None:
    canvas.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)


def _scores(report: Report, outcomes: list[Outcome]) -> "Figure":
    traces = [pair for one in outcomes for pair in one.traces.items()][:_RUNS_SHOWN]
    canvas, panels = _canvas(f"Scores against labels: {outcomes[0].method} on {report.title}", len(traces), 1, 2.1)
    for axes, (run, trace) in zip(panels, traces, strict=True):
        row, score, threshold, label, alarm = (
            np.array(trace[part], float) for part in ("row", "score", "threshold", "label", "alarm")
        )
        for first, end in zip(row[label > 0], (row + np.diff(row[:2]).sum())[label > 0], strict=True):
            axes.axvspan(first, end, color="#fbd9a5", linewidth=0, antialiased=False)
        axes.fill([], [], color="#fbd9a5", label="Labelled anomalous")
        axes.plot(row, score, linewidth=0.8, label="Score, the largest of each stretch")
        axes.plot(row, threshold, "k--", linewidth=0.8, label="Own threshold")
        axes.plot(row[alarm > 0], score[alarm > 0], ".", color="tab:red", markersize=4, label="Alarm")
        axes.set_yscale("symlog", linthresh=1)
        axes.set_title(run, loc="left", fontsize="medium", **_PLAIN)
        axes.set(ylabel="Score", xmargin=0)
    panels[-1].set_xlabel("Row")
    _legend(canvas, panels[0])
    return canvas


def _sensitivity(report: Report, sweeps: dict[str, dict[float, str]], published: str) -> "Figure":
    groups = report.overall
    canvas, panels = _canvas(f"Sensitivity on {report.title}", len(groups), len(sweeps), 2.6)
    cells = [(group, *sweep) for group in groups for sweep in sweeps.items()]
    for axes, (group, setting, rows) in zip(panels, cells, strict=True):
        for name in "average_precision", "f1", published:
            means, spreads = np.transpose([figure(groups[group], row, name) for row in rows.values()])
            label = one_line(HEADINGS[name]) + (" (uses test labels)" if name == published else "")
            axes.errorbar([f"{value:g}" for value in rows], means, spreads, fmt="o-", markersize=4, label=label)
        axes.set(xlabel=setting, ylim=(0, 1.03))
        axes.set_title(group * (len(groups) > 1), fontsize="medium", **_PLAIN)
        axes.grid(alpha=0.3)
    _legend(canvas, panels[0])
    return canvas


def _mining(report: Report, mining: Mining) -> "Figure":
    problem, settings = mining
    size, limit = settings["block_rows"], settings["max_median_shift"]
    normal, held_out, reasons = mine(problem, settings)
    shifts = median_shifts(normal, held_out, problem.reference(settings))
    names, places = problem.schema.columns, np.arange(len(problem.spans))
    dropped = np.isin(places, list(reasons))
    variance = np.ma.masked_array(normal.values / problem.spans, ~normal.observed).var(0).filled(np.nan)
    title = f"What feature mining saw in the noisy training data of {report.title}"
    canvas, panels = _canvas(title + f", {problem.name}" * (problem.name not in report.title), 3, 1, 2.3)

    for axes, heights in zip(panels, (variance, shifts), strict=False):
        axes.bar(places, heights, color=np.where(dropped, "lightgrey", "tab:blue").tolist())
        axes.plot(
            places[dropped], np.nan_to_num(heights[dropped]), "x", color="tab:red", label="Dropped", clip_on=False
        )
        axes.set_xlim(-1, len(places))
        if len(names) <= _SENSORS_NAMED:
            axes.set_xticks(places, names, rotation=90, fontsize="x-small", **_PLAIN)
    panels[0].set_ylabel("Variance, scaled")
    panels[1].set_ylabel("Shift of the median")
    if limit:
        panels[1].axhline(limit, color="black", linestyle="--", linewidth=0.8, label="Limit")
    panels[1].legend(fontsize="small", ncols=3)

    liveliest = int(np.nan_to_num(variance * ~dropped).argmax())
    _medians(panels[2], normal.columns(places == liveliest).rows(np.arange(len(normal)) < _BLOCKS_SHOWN * size), size)
    panels[2].set_ylabel(f"Sensor {names[liveliest]}", **_PLAIN)
    return canvas


def _medians(axes: Any, sensor: Series, size: int) -> None:
    blocks, latest = block_medians(sensor, size)
    axes.plot(sensor.values, linewidth=0.7, label="Readings")
    axes.plot(np.append(blocks.values, np.nan)[latest], drawstyle="steps-post", label=f"Median of the last {size} rows")
    axes.set_xlabel("Row")
    axes.legend(fontsize="small", ncols=2)
