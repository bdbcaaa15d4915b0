"""The errors that users are meant to see. Any other exception is a bug."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The input or a setting cannot be used. The message says why, in the user's terms."""


class FitError(InputError):
    """A method cannot give valid results on these data. A benchmark records it as a failed fit."""


def unknown(kind: str, name: object, allowed: Iterable[str]) -> str:
    """Word the complaint about a name that is not allowed, suggesting the nearest that is."""
    choices = list(allowed)
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(str(name).lower(), by_lower_case, n=1)
    hint = f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
    shown = ", ".join(choices[:40]) + (", ..." if len(choices) > 40 else "")
    return f"unknown {kind} {name!r}.{hint} Allowed: {shown or 'none'}"
