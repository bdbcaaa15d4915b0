"""`ccbench methods`: the registry, for people."""

import argparse

from ccbench.analysis.options import method_name
from ccbench.cli.flags import add_command
from ccbench.errors import InputError
from ccbench.methods.plugins.reference import installed
from ccbench.methods.registry import DEFAULT_METHOD, METHODS, Method, lookup

_NEEDS = {"controls": "--controls", "confounders": "--confounders", "counts": "raw counts"}


def register(commands: argparse._SubParsersAction) -> None:
    parser = add_command(commands, "methods", "list the correction methods, or check your own", _run)
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "name", nargs="?", type=method_name, metavar="NAME", help="describe this method and its options"
    )
    either.add_argument(
        "--check", type=method_name, metavar="FILE", help="test a plug-in, such as mine.py:fit or mine.R"
    )


def _run(arguments: argparse.Namespace) -> int:
    if arguments.check is not None:
        return _check(arguments.check)
    print(_describe(arguments.name) if arguments.name else _table())
    return 0


def _check(name: str) -> int:
    """Print a line for each promise. The exit status is 1 if an essential one is broken."""
    from ccbench.methods.contract.checks import ADVISED, ESSENTIAL, valid

    label, broken = lookup(name).label, []
    for check in ESSENTIAL + ADVISED:
        try:
            check(name)
            print(f"ok       {check.__doc__}", flush=True)
        except InputError as error:
            broken.append(check)
            print(f"{'FAILED' if check in ESSENTIAL else 'warning':8} {check.__doc__}: {error}", flush=True)
            if check is valid:
                break
    failed = any(check in ESSENTIAL for check in broken)
    print(f"{label} {'fails' if failed else 'passes'}{', with warnings' if broken and not failed else ''}.")
    return int(failed)


def _features(method: Method) -> dict[str, bool]:
    return {"K": method.uses_k, "factors": method.gives_factors, "F test": method.multi_level}


def _table() -> str:
    rows = [["name", *_features(METHODS[DEFAULT_METHOD]), "what it is"]]
    for name, method in METHODS.items():
        remark = (
            f" (needs {_NEEDS[method.needs]})"
            if method.needs
            else " (the default)" * (name == DEFAULT_METHOD)
        )
        rows.append(
            [name, *("yes" if has else "-" for has in _features(method).values()), method.summary + remark]
        )
    rows += [[name, "yes", "?", "?", f"a plug-in, {target}"] for name, target in installed().items()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]
    return "\n".join([*lines, "", "`ccbench methods NAME` gives a method's source and options."])


def _describe(name: str) -> str:
    from ccbench.methods.options import option_parameters

    method = lookup(name)
    options = [
        f"  --option {key}={'VALUE (required)' if value.default is value.empty else value.default}"
        for key, value in option_parameters(name).items()
    ]
    lines = [f"{method.label}: {method.summary}", method.citation]
    lines += ["Options, with their defaults:", *options] if options else ["It declares no options."]
    return "\n".join(filter(None, lines))
