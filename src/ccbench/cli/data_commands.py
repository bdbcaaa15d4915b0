"""Commands that analyse a user's own data. Each is the Python function of the same name."""

import argparse
import sys
from collections.abc import Mapping
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import NamedTuple

import ccbench
from ccbench.analysis.association.options import AssociateOptions
from ccbench.analysis.auditing.options import AuditOptions
from ccbench.analysis.factoring.options import FactorsOptions
from ccbench.analysis.scanning.options import ScanOptions
from ccbench.benchmark.real.sources import SOURCES
from ccbench.cli.flags import add_command, add_flags, given


class _Command(NamedTuple):
    summary: str
    options: type
    files: Mapping[str, str]  # the function's arguments after the matrix, with their help; "--" if optional
    writes: tuple[str, ...]  # whatever its options


_MATRIX = "TSV or CSV (or .gz), Parquet, Excel, h5ad, GCT, GEO series matrix, BED, featureCounts"
_SHEET = {"samples": "the sample sheet, joined by sample ID"}
_COVARIATES = {"--covariates": "known covariates; all are used unless --adjust names some"}
_POSITIONS = {"--positions": "a table of genes, markers or both: ID, chr, and pos or start and end"}
_GENOTYPES = "a table of dosages with a row per marker, or PLINK's .bed file"
_COMMANDS = {
    "associate": _Command(
        "test each gene against a variable, corrected for hidden confounders",
        AssociateOptions,
        _SHEET,
        ("results.tsv", "report.html"),
    ),
    "audit": _Command(
        "find out which methods are calibrated and powerful on your data",
        AuditOptions,
        _SHEET,
        ("audit.tsv", "verdicts.tsv", "report.html"),
    ),
    "factors": _Command(
        "estimate hidden factors with no tested variable, for QTL mapping",
        FactorsOptions,
        _COVARIATES | {"--genotypes": f"{_GENOTYPES}; the factors then keep trans hotspots"},
        ("covariates.tsv",),
    ),
    "scan": _Command(
        "map cis and trans QTLs, with no number of factors to choose",
        ScanOptions,
        {"genotypes": _GENOTYPES} | _COVARIATES | _POSITIONS,
        ("pairs.parquet", "hotspots.tsv", "report.html"),
    ),
}


def register(commands: argparse._SubParsersAction) -> None:
    for name, command in _COMMANDS.items():
        parser = add_command(commands, name, command.summary, partial(_analyse, name))
        for file, about in {"expression": _MATRIX, **command.files}.items():
            parser.add_argument(file, type=Path, metavar="FILE" if "-" in file else file.upper(), help=about)
        _add_out(parser)
        add_flags(parser, command.options)
    parser = add_command(commands, "example", "write a study to try the commands on", _example)
    about = f"a public study to download, in place of the simulated one: {', '.join(SOURCES)}"
    parser.add_argument("name", nargs="?", type=str.lower, choices=SOURCES, metavar="NAME", help=about)
    _add_out(parser)


def _add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write to")


def _analyse(name: str, arguments: argparse.Namespace) -> None:
    from ccbench.io.outputs import check_folder

    command = _COMMANDS[name]
    files = (file.removeprefix("--") for file in ("expression", *command.files))
    chosen = {file: getattr(arguments, file) for file in files} | given(arguments, command.options)
    if any(each.name == "progress" for each in fields(command.options)):
        chosen["progress"] = True
    # Fail before the work, not after it.
    inputs = [value for value in chosen.values() if isinstance(value, Path)]
    check_folder(arguments.out, name, inputs, command.writes)
    result = getattr(ccbench, name)(**chosen)
    written = result.write(arguments.out)
    _show(f"{result}\n\nWrote {', '.join(map(str, written))}")


def _example(arguments: argparse.Namespace) -> None:
    from ccbench.cli.example import write_example

    written = ", ".join(map(str, write_example(arguments.out, arguments.name)))
    _show(f"Wrote {arguments.name or 'a simulated study'}: {written}")


def _show(text: str) -> None:
    """Print, even where the terminal cannot encode a user's labels."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
