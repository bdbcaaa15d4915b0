"""Laying out a result's summary for a terminal."""

import textwrap
from collections.abc import Iterable


def paragraphs(lines: Iterable[str], warnings: Iterable[str] = ()) -> str:
    """Wrap each line but indented commands, and set each warning apart below them."""
    everything = [*lines, *(part for warning in warnings for part in ("", f"Warning: {warning}"))]
    return "\n".join(
        line if line[:1] == " " else textwrap.fill(line, 100, break_on_hyphens=False) for line in everything
    )
