"""What the reports' figures share."""

import io
import warnings
from collections.abc import Callable
from functools import wraps

from matplotlib.figure import Figure

from ccbench.reports.figures.style import house_style

EVIDENCE_COLOURS = {"shared": "#0072B2", "specific": "#BB0033"}


def png(figure: Figure) -> bytes:
    image = io.BytesIO()
    with house_style(), warnings.catch_warnings():
        # A label in a script that the font lacks still stands in the page's text and tables.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(image, format="png", dpi=120, pil_kwargs={"compress_level": 3})
    return image.getvalue()


class Canvas(Figure):
    """A figure that a notebook shows, with or without pyplot."""

    _repr_png_ = png


def styled[**P](draw: Callable[P, Figure]) -> Callable[P, Figure]:
    @wraps(draw)
    def drawn(*args: P.args, **kwargs: P.kwargs) -> Figure:
        with house_style():
            return draw(*args, **kwargs)

    return drawn


def as_png[**P](draw: Callable[P, Figure]) -> Callable[P, bytes]:
    """Draw in the house style, and return the image."""
    return wraps(draw)(lambda *args, **kwargs: png(styled(draw)(*args, **kwargs)))


def shortened(label: object, length: int = 24) -> str:
    text = str(label)
    return text if len(text) <= length else text[: length - 1] + "…"
