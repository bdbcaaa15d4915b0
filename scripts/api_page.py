"""Write docs/api.md from the docstrings, the options' declarations and the comments on fields."""

import inspect
import re
from dataclasses import Field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, get_type_hints

import ccbench
from ccbench.analysis.association.result import Association
from ccbench.analysis.auditing.result import Audit
from ccbench.analysis.factoring.steps import Covariates
from ccbench.analysis.result import Result
from ccbench.analysis.scanning.result import Scan
from ccbench.io.options import ReadOptions
from ccbench.methods.fitting import fit
from ccbench.study import Factors, Fit, Study

PAGE = Path(__file__).parents[1] / "docs/api.md"
COMMANDS = (ccbench.associate, ccbench.audit, ccbench.scan, ccbench.factors)
# Each class, with the members that users may rely on.
RESULTS = {
    Result: "table headline notes warnings settings write",
    Association: "factors normalised corrected pattern stability_runs fit plot",
    Audit: "verdicts resembles recommended verdict scenarios",
    Scan: "hotspots cis",
    Covariates: "factors hotspots",
}
ARRAYS = {Study: "", Factors: "values", Fit: "effect se statistic p q own_q df factors readings contrasts"}
INTRODUCTION = """# Python API

`scripts/api_page.py` writes this page from the docstrings, and the tests run its examples. Options are
keywords, named as on the command line; `None` stands for the default.
Lists take the place of `A,B`, and `options` is a dict.
"""


def prose(thing: Any) -> str:
    """A docstring as Markdown. Its examples, and its aligned lists of arguments, keep their layout."""
    paragraphs = inspect.getdoc(inspect.unwrap(thing)).split("\n\n")
    return "\n\n".join(
        f"```pycon\n{text}\n```"
        if text.startswith(">>>")
        else f"```text\n{text}\n```"
        if re.match(r"\w+  ", text)
        else text
        for text in paragraphs
    )


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def options(declared: list[Field]) -> str:
    rows = []
    for each in declared:
        flag = each.metadata["flag"]
        choices = f": {', '.join(flag.choices)}" if flag.choices else ""
        default = "" if each.default in (None, ()) else f"`{each.default!r}`"
        rows.append([f"`{each.name}`", default, flag.help + choices])
    return table(["option", "default", "meaning"], rows)


def arguments(function: Any, hidden: tuple[str, ...] = ("self",)) -> str:
    parameters = inspect.signature(inspect.unwrap(function)).parameters.values()
    plain = [each.replace(annotation=each.empty) for each in parameters if each.name not in hidden]
    return str(inspect.Signature(plain))


def command(function: Any, earlier: dict[str, str]) -> str:
    """`earlier` says where each option was first listed, by its name and help."""
    declared = [each for each in fields(get_type_hints(inspect.unwrap(function))["asked"]) if each.metadata]
    new, known = [], {}
    for each in declared:
        if (key := each.name + each.metadata["flag"].help) in earlier:
            known.setdefault(earlier[key], []).append(f"`{each.name}`")
        else:
            earlier[key] = function.__name__
            new.append(each)
    also = [f"As in `{name}`: {', '.join(names)}." for name, names in known.items() if name]
    return "\n\n".join(
        [
            f"### `ccbench.{function.__name__}{arguments(function, ('asked',))[:-1]}, **options)`",
            prose(function),
            *([options(new)] if new else []),
            " ".join([*also, "It also takes the [reading options](#reading-options)."]),
        ]
    )


def member(owner: type, name: str) -> list[str]:
    value = inspect.getattr_static(owner, name, None)
    if inspect.isfunction(value):
        return [f"`{name}{arguments(value)}`", inspect.getdoc(value)]
    if isinstance(value, property | cached_property):
        return [f"`{name}`", inspect.getdoc(getattr(owner, name))]
    source = "".join(inspect.getsource(each) for each in owner.__mro__ if "ccbench" in each.__module__)
    return [f"`{name}`", re.search(rf"^    {name}: .*  # (.*)", source, re.MULTILINE)[1]]


def described(owner: type, members: str, heading: str) -> str:
    rows = [member(owner, name) for name in members.split()]
    return "\n\n".join(
        [f"### `{heading}`", prose(owner), *([table(["member", "meaning"], rows)] if rows else [])]
    )


def page() -> str:
    reading = list(fields(ReadOptions))
    earlier = {each.name + each.metadata["flag"].help: "" for each in reading}
    parts = [
        INTRODUCTION + "\n## Commands",
        *(command(function, earlier) for function in COMMANDS),
        "### Reading options",
        "Each overrides a guess; [input.md](input.md) describes the guesses.",
        options(reading),
        "## Results",
        *(described(owner, members, owner.__name__) for owner, members in RESULTS.items()),
        "## Errors",
        *(
            described(owner, "", f"ccbench.{owner.__name__}")
            for owner in (ccbench.InputError, ccbench.FitError)
        ),
        "## Methods on arrays",
        "These read, filter and transform nothing. [Plug-ins](plugins.md) use the same classes.",
        f"### `ccbench.methods.fitting.fit{arguments(fit)}`",
        prose(fit),
        *(described(owner, members, f"ccbench.study.{owner.__name__}") for owner, members in ARRAYS.items()),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
