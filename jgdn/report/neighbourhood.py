"""The suspects' part of the graph."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from jgdn.report.figures import ALARM, EXPECTED, FAINT, INK, MISLED, PLAIN, shortened
from jgdn.scoring import Suspect

VERDICT_COLOURS = {"wrong": ALARM, "misled": MISLED, "unusual": INK}
_LINKS = {"attention": (EXPECTED, "solid"), "relation": (FAINT, "dashed")}
_LONGEST_NAME = 19
# Where the lines begin and end, between the two columns of names.
_FROM, _TO = 0.33, 0.67


def draw_neighbourhood(axes: Axes, suspects: Sequence[Suspect]) -> None:
    """Each suspect, right, with a line from each neighbour that the model relied on for it."""
    colours = {suspect.sensor: VERDICT_COLOURS[suspect.verdict] for suspect in suspects}
    sizes = np.array([max(len(suspect.neighbours), 1) + 1 for suspect in suspects])
    for suspect, top, size in zip(suspects, sizes.cumsum() - sizes, sizes, strict=True):
        middle, name = top + size / 2, shortened(suspect.sensor, _LONGEST_NAME)
        axes.plot(_TO, middle, "o", color=colours[suspect.sensor], zorder=3)
        axes.text(_TO + 0.025, middle, name, color=colours[suspect.sensor], va="center", fontsize=8, **PLAIN)
        for height, neighbour in enumerate(suspect.neighbours, top + 1):
            colour, dashes = _LINKS[neighbour.link]
            width, name = 0.5 + 3 * abs(neighbour.weight), shortened(neighbour.sensor, _LONGEST_NAME)
            axes.plot([_FROM + 0.1, _TO], [height, middle], color=colour, linestyle=dashes, linewidth=width)
            axes.text(_FROM + 0.09, height, f"{neighbour.weight:.2f}", color=colour, ha="right", va="center", size=8)
            axes.text(
                _FROM, height, name, c=colours.get(neighbour.sensor, INK), ha="right", va="center", size=8, **PLAIN
            )
    used = {neighbour.link for suspect in suspects for neighbour in suspect.neighbours}
    for link in sorted(used):
        axes.plot([], [], color=_LINKS[link][0], linestyle=_LINKS[link][1], label=link)
    if used:
        axes.legend(loc="upper center", ncols=2, frameon=False, fontsize=8, borderaxespad=0)
    axes.set(xlim=(0, 1), ylim=(sizes.sum(), -0.08 * sizes.sum()))
    axes.set_axis_off()
