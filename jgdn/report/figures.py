"""Matplotlib figures that need no screen, and in which users' text stays text."""

import io
import warnings
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from jgdn.errors import printable

INK, EXPECTED, ALARM, MISLED, FAINT = "#1f2933", "#1a8cff", "#d1342c", "#c77700", "#7b8794"
# For any text that a user wrote: a dollar sign would otherwise begin TeX.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}


class Plot(Figure):
    """A figure that a notebook shows with no set-up."""

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def to_svg(self) -> str:
        """Text stays text, so that the viewer's fonts supply any letter that Matplotlib's lack."""
        settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "jgdn", "path.simplify": False}
        with mpl.rc_context(settings), warnings.catch_warnings(), io.StringIO() as text:
            warnings.filterwarnings("ignore", "Glyph .* missing from font|Matplotlib currently does not support")
            self.savefig(text, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
            return text.getvalue()


def shortened(name: str, most: int) -> str:
    """Long tags tend to differ at their ends."""
    name = printable(name)
    return name if len(name) <= most else f"{name[: most // 3]}…{name[most // 3 + 1 - most :]}"
