"""Options that the commands on a user's data share. Importing this must stay cheap."""

import argparse
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ccbench.methods.call import Call, K
from ccbench.methods.plugins.reference import is_reference
from ccbench.methods.registry import DEFAULT_METHOD
from ccbench.options import option

CALL_Q = 0.05  # a gene is called at this q-value


def method_name(text: str) -> str:
    return text if is_reference(text) else text.lower()


def _number_or_rule(text: str) -> K:
    return int(text) if text.removeprefix("-").isdecimal() else text.lower()


def _named_value(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, got {text!r}")
    return name.strip(), value.strip()


@dataclass(frozen=True, kw_only=True)
class FitOptions:
    """Fitting."""

    k: K = option("auto", "the number of factors, or a rule that chooses it", "N|auto", parse=_number_or_rule)
    seed: int = option(0, "of random steps", "N", parse=int)


@dataclass(frozen=True, kw_only=True)
class MethodOptions(FitOptions):
    """The method."""

    method: str = option(
        DEFAULT_METHOD, "see `ccbench methods`; or FILE.py:FUNCTION or FILE.R", "NAME", parse=method_name
    )
    options: Mapping[str, Any] | tuple[()] = option(
        (),
        "one of the method's own options",
        "NAME=VALUE",
        parse=_named_value,
        action="append",
        name="option",
    )

    @property
    def call(self) -> Call:
        return Call(self.method, self.k, dict(self.options))

    @property
    def record(self) -> dict[str, Any]:
        """For `run.json`."""
        k = self.k if isinstance(self.k, str) else int(self.k)
        return {"method": self.method, "k": k, "seed": int(self.seed), "options": dict(self.options)}
