"""The `ccbench` command. Commands import what they need only when they run, so that help is instant."""

import argparse
import sys
from collections.abc import Sequence

from ccbench.cli import data_commands, methods_command, workflow_commands
from ccbench.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="ccbench",
        description="Correct omics data for hidden confounders, and see which method to trust.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    data_commands.register(commands)
    methods_command.register(commands)
    workflow_commands.register(commands)
    parsed = parser.parse_args(arguments)
    try:
        return parsed.run(parsed) or 0
    except BrokenPipeError:  # as when piped to `head`
        return 141
    except (InputError, OSError) as error:
        print(f"ccbench: error: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print(
            "ccbench: error: out of memory. Ask for more, or use fewer samples or features", file=sys.stderr
        )
        return 2
    except KeyboardInterrupt:
        return 130
