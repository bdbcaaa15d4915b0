"""Commands that run the benchmark workflow."""

import argparse
from pathlib import Path

from ccbench.cli.launch import run_workflow, write_editable_copies


def register(commands: argparse._SubParsersAction) -> None:
    # With no prefix character, options such as --profile pass through to Snakemake.
    run = commands.add_parser(
        "run",
        help="run the benchmark in this folder; takes Snakemake's arguments",
        prefix_chars="\0",
        add_help=False,
    )
    run.add_argument("arguments", nargs=argparse.REMAINDER)
    run.set_defaults(run=lambda parsed: run_workflow(parsed.arguments))

    about = "write editable copies of the benchmark's config and Slurm profile"
    init = commands.add_parser("init", help=about, description=about)
    init.add_argument("folder", nargs="?", type=Path, default=Path(), help="default: this folder")
    init.set_defaults(run=_init)


def _init(parsed: argparse.Namespace) -> None:
    print("Wrote", ", ".join(map(str, write_editable_copies(parsed.folder))))
    print("`ccbench run` in that folder reads ccbench.yaml. For full size, add `--configfile paper.yaml`.")
