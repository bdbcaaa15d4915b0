"""The parts around a benchmark figure's panels: title, note, letters, method styles and log axes."""

import textwrap
from string import ascii_lowercase
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from ccbench.reports.figures.style import NOTE_COLOUR
from ccbench.reports.figures.view import Style

SEQUENCE = (
    "#000000",
    "#D55E00",
    "#009E73",
    "#0072B2",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
)  # for what is not a method
_NOTE_LINE_INCHES = 0.15


def panels(
    rows: int,
    columns: int,
    size: tuple[float, float],
    margin: tuple[float, float] = (0.5, 0.9),
    **sharing: Any,
) -> tuple[Figure, Any]:
    """A figure and its 2-D array of axes, each of `size` inches."""
    figure = Figure((max(columns * size[0] + margin[0], 6), rows * size[1] + margin[1]))
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing)


def finish(figure: Figure, title: str, note: str) -> None:
    """Add the title and the note, and settle the layout once for every format."""
    width, height = figure.get_size_inches()
    figure.suptitle(textwrap.fill(title, int(width * 10)), x=0.01, ha="left")
    lines = textwrap.wrap(" ".join([getattr(figure, "key_to_marks", ""), note]).strip(), int(width * 16.5))
    figure.text(0.01, 0.06 / height, "\n".join(lines), color=NOTE_COLOUR, fontsize=8, va="bottom")
    bottom = (len(lines) * _NOTE_LINE_INCHES + 0.08) / height
    ConstrainedLayoutEngine(rect=(0, bottom, 1, 1 - bottom)).execute(figure)
    figure.set_layout_engine("none")


def explain(figure: Figure, text: str) -> None:
    """Say what the figure's marks mean; `finish` puts it at the start of the note."""
    figure.key_to_marks = text  # type: ignore[attr-defined]


def panel_title(axes: Axes, index: int, text: str = "", width: int = 38) -> None:
    letter = ascii_lowercase[index] if index < len(ascii_lowercase) else str(index + 1)
    lines = f"({letter}) {text}".splitlines()
    axes.set_title("\n".join(textwrap.fill(line, width) for line in lines), loc="left")


def line_style(method: Style) -> dict[str, Any]:
    return {
        "color": method.colour,
        "linestyle": method.line,
        "marker": method.marker,
        "markerfacecolor": "white" if method.hollow else method.colour,
        "markersize": 7 if method.marker in "*+123" else 4.2,
        "label": method.label,
    }


def log_scale(axis: Axis, steps: tuple[int, ...] = (1,)) -> None:
    """A log axis with plain numbers for labels."""
    getattr(axis.axes, f"set_{axis.axis_name}scale")("log")  # type: ignore[attr-defined]
    axis.set_major_locator(LogLocator(subs=steps, numticks=12))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_locator(NullLocator())
