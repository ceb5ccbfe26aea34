"""Plots over time, from envelopes. The x axis counts bins, so a gap in time takes no room."""

from typing import Any

import numpy as np
from jaxtyping import Bool, Float
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm

from jgdn.detector.model_file import ModelContents
from jgdn.report.envelope import Envelope
from jgdn.report.figures import ALARM, EXPECTED, FAINT, INK, PLAIN, Plot, shortened
from jgdn.report.neighbourhood import VERDICT_COLOURS, draw_neighbourhood
from jgdn.runs import runs_of
from jgdn.scoring import Incident

_WIDTH = 11.0
_MOST_SENSORS = 60
_LONGEST_NAME = 22
# In inches. The score and the heat map share their sides, so that they line up.
_LEFT, _RIGHT, _BELOW, _ABOVE = 1.6, 0.75, 0.5, 0.3


def draw_scores(overview: Envelope, threshold: float) -> Plot:
    plot, axes = _wide_plot(2.2)
    _trace(axes, overview.low["score"], overview.high["score"], c=INK, lw=0.9, label="score")
    axes.axhline(threshold, color=ALARM, linestyle="--", linewidth=1, label=f"threshold, {threshold:.3g}")
    _shade(axes, overview.high["alarm"], label="alarm")
    if np.nanmax(overview.high["score"], initial=0) > 20 * threshold > 0:
        axes.set_yscale("symlog", linthresh=10 ** np.ceil(np.log10(threshold)), linscale=1.5)
        axes.set_ylim(bottom=np.nanmin(overview.low["score"], initial=0))
        axes.yaxis.set_major_formatter("{x:,.6g}")
    axes.set_ylabel("Score")
    _legend(axes)
    _time_axis(axes, overview, ticks=7)
    return plot


def draw_heat_map(overview: Envelope, model: ModelContents) -> Plot:
    """Of many sensors, the strangest get a row each, and the rest share one."""
    heat, names = overview.high["sensor_scores"].T, [shortened(name, _LONGEST_NAME) for name in model.schema.sensors]
    if len(heat) > _MOST_SENSORS:
        order = np.argsort(-np.fmax(heat, 0).max(1), kind="stable")
        shown, others = np.sort(order[: _MOST_SENSORS - 1]), order[_MOST_SENSORS - 1 :]
        heat = np.vstack([heat[shown], np.fmax.reduce(heat[others])])
        names = [*(names[sensor] for sensor in shown), f"{len(others):,} others"]
    height = max(0.15 * len(heat), 1)
    plot, axes = _wide_plot(height)
    norm = PowerNorm(0.7, 0, 2 * max(model.threshold, 1e-6))
    image = axes.imshow(heat, "Reds", norm, aspect="auto", interpolation="none")
    axes.set_facecolor("#d9dee3")
    axes.set_yticks(range(len(names)), names, fontsize=8, **PLAIN)
    beside = axes.inset_axes((1.012, 1 - min(1.5 / height, 1), 0.012, min(1.5 / height, 1)))
    plot.colorbar(image, beside, extend="max").ax.tick_params(labelsize=8)
    _time_axis(axes, overview, ticks=7)
    return plot


def draw_incident(excerpt: Envelope, incident: Incident) -> Plot:
    """`excerpt` has the suspects' columns."""
    count = len(incident.suspects)
    height = 0.9 + 1.25 * max(count, 2)
    plot = Plot(figsize=(_WIDTH, height))
    edges = {"bottom": _BELOW / height, "top": 1 - 0.4 / height}
    column = plot.subplots(count, squeeze=False, gridspec_kw=edges | {"left": 0.07, "right": 0.58, "hspace": 0.4})[:, 0]
    rows = np.array([moment.row for moment in excerpt.moments])
    ends = np.abs(rows[:, None] - [incident.start_row, incident.end_row]).argmin(0)
    within = (np.arange(len(rows)) >= ends.min()) & (np.arange(len(rows)) <= ends.max())
    for place, (axes, suspect) in enumerate(zip(column, incident.suspects, strict=True)):
        for name, colour, width in (("expected", EXPECTED, 1.7), ("observed", INK, 0.9)):
            _trace(axes, excerpt.low[name][:, place], excerpt.high[name][:, place], c=colour, lw=width, label=name)
        _shade(axes, within, label="incident")
        colour = VERDICT_COLOURS[suspect.verdict]
        axes.set_title(shortened(suspect.sensor, 34), loc="left", y=1, pad=4, fontsize=10, color=colour, **PLAIN)
        axes.locator_params("y", nbins=3)
        axes.yaxis.set_major_formatter("{x:.12g}")
        _time_axis(axes, excerpt, ticks=5 * (place == count - 1))
    _legend(column[0])
    draw_neighbourhood(plot.add_axes((0.61, 0.02, 0.38, 0.96)), incident.suspects)
    return plot


def _wide_plot(inner_height: float) -> tuple[Plot, Axes]:
    height = inner_height + _BELOW + _ABOVE
    plot = Plot(figsize=(_WIDTH, height))
    return plot, plot.add_axes((_LEFT / _WIDTH, _BELOW / height, 1 - (_LEFT + _RIGHT) / _WIDTH, inner_height / height))


def _trace(axes: Axes, low: Float[np.ndarray, " bin"], high: Float[np.ndarray, " bin"], **style: Any) -> None:
    """One line through both ends of each bin. A bin between two holes gets a dot, as no line would show it."""
    known = np.pad(~np.isnan(low), 1)
    alone = known[1:-1] & ~known[:-2] & ~known[2:]
    points = np.stack([np.ones(len(low), bool), high > low], axis=1)
    places, values = np.nonzero(points)[0], np.stack([low, high], axis=1)[points]
    dots = {"marker": ".", "markersize": 3, "markevery": alone[places].tolist()} if alone.any() else {}
    axes.plot(places, values, **dots, **style)


def _shade(axes: Axes, flags: Bool[np.ndarray, " bin"], label: str) -> None:
    spans = [(first - 0.5, last + 1 - first) for first, last in runs_of(flags).tolist()]
    axes.broken_barh(spans, (0, 1), transform=axes.get_xaxis_transform(), color=ALARM, alpha=0.13, label=label)


def _legend(axes: Axes) -> None:
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, frameon=False, fontsize=8, borderaxespad=0)


def _time_axis(axes: Axes, envelope: Envelope, ticks: int) -> None:
    moments = envelope.moments
    places = np.unique(np.linspace(0, len(moments) - 1, ticks).round().astype(int))
    axes.set_xticks(places, [shortened(str(moments[at]), 32).replace(" ", "\n", 1) for at in places], **PLAIN)
    axes.set_xlim(-0.5, len(moments) - 0.5)
    axes.tick_params(labelsize=8, color=FAINT)
    axes.spines[["top", "right"]].set_visible(False)
