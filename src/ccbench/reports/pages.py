"""Self-contained HTML pages. Templates live in `templates/`, extend `page.html`, and escape all text."""

import base64
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def png_url(image: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(image).decode()


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("ccbench.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["png_url"] = png_url
    return environment.get_template(template).render(**values)
