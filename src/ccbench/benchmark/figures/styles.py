"""How each entry of a list of methods is labelled and drawn."""

from dataclasses import replace

from ccbench.benchmark.config import MethodEntry
from ccbench.reports.figures.view import Style

_HELP = {"controls": " (given null genes)", "confounders": " (given confounders)"}


def styles(entries: list[MethodEntry], colours: dict[str, str]) -> list[Style]:
    """Versions of one method share its colour."""
    result = []
    for index, entry in enumerate(entries):
        method = entry.about
        unsupervised = method.uses_k and not method.supervised
        style = Style(
            entry.id,
            _label(entry),
            colours.get(entry.id, colours.get(entry.name, method.colour)),
            method.marker,
            "--" if unsupervised else "-",
            unsupervised,
            next((other.id for other in entries if _is_twin(entry, other)), ""),
        )
        if repeat := [earlier.method for earlier in entries[:index]].count(entry.method):
            marker = "s^vDo".replace(method.marker, "")[(repeat - 1) % 4]
            style = replace(style, marker=marker, line=("-.", ":")[(repeat - 1) % 2], hollow=True)
        result.append(style)
    return result


def _label(entry: MethodEntry) -> str:
    method = entry.about
    parts = [entry.label or method.label]
    if not entry.label:
        parts += [
            key.replace("_", " ") if value is True else f"{key} = {value}"
            for key, value in entry.options.items()
        ]
    if entry.k is not None and method.uses_k and not (entry.label and str(entry.k) in entry.label):
        parts.append(f"K {'=' if isinstance(entry.k, int) else 'by'} {entry.k}")
    return ", ".join(parts) + _HELP.get(method.needs or "", "")


def _is_twin(entry: MethodEntry, plain: MethodEntry) -> bool:
    alike = (entry.method, entry.k) == (plain.method, plain.k) and entry.options != plain.options
    return alike and entry.options == {**plain.options, "genomic_control": True}
