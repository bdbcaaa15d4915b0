"""A request to fit one method. Importing this must stay cheap."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

K = int | str  # a number of factors, "auto", or the name of a rule for choosing it


@dataclass(frozen=True)
class Call:
    """With `leading`, a two-step method estimates `k` factors and adjusts for only the first `leading`."""

    method: str
    k: K = "auto"
    options: Mapping[str, Any] = field(default_factory=dict)
    label: str = ""  # its name in tables, where that is not the method's
    leading: int | None = None

    @property
    def name(self) -> str:
        return self.label or self.method
