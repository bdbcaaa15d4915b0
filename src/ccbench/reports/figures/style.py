"""The look that all figures share."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from ccbench.io.atomic import replacing

REFERENCE_LINE: dict[str, Any] = {"color": "#444444", "linestyle": ":", "linewidth": 1.1, "zorder": 1}
NOTE_COLOUR = "#555555"

_SETTINGS: Any = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#E8E8E8",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
    "figure.constrained_layout.use": True,
    "figure.titlesize": 11,
    "figure.titleweight": "bold",
    "savefig.dpi": 200,
    "pdf.fonttype": 42,  # journals ask for embedded TrueType
    "svg.hashsalt": "ccbench",
    "text.parse_math": False,  # a label with $ in it is the user's text, not TeX
    "axes.formatter.use_mathtext": False,
}


def house_style() -> AbstractContextManager[None]:
    """Draw and save inside this context. Log axes need plain tick labels, since TeX is off."""
    return matplotlib.rc_context(_SETTINGS)


def save(figure: Figure, path: Path) -> None:
    """Write a finished figure in the format that its suffix names."""
    undated = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}.get(path.suffix)
    # `finish` has settled the layout. With any engine, even "none", each save would draw the figure twice.
    with matplotlib.rc_context({"figure.constrained_layout.use": False}), replacing(path) as temporary:
        figure.set_layout_engine(None)
        figure.savefig(temporary, metadata=undated)
