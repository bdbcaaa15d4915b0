"""Run the packaged workflow in any folder."""

import os
import sys
from pathlib import Path
from typing import NoReturn

from platformdirs import AppDirs

from ccbench.benchmark.bundle import FOLDER, SNAKEFILE
from ccbench.errors import InputError

_SLURM = FOLDER / "workflow/profiles/slurm"
_WHOLE_CONFIG = """\
# This file replaces the built-in config, so what you delete here is gone.
replace: true

"""


def _slurm_profile(*folders: str) -> Path | None:
    """The user's own profile named slurm, in these folders or where Snakemake also looks."""
    standard = AppDirs("snakemake", "snakemake")
    for folder in (*folders, standard.user_config_dir, standard.site_config_dir):
        path = Path(folder) / "slurm"
        if any(path.glob("config*.yaml")) or any(path.glob("profile*.yaml")):
            return path.absolute()
    return None


def run_workflow(arguments: list[str]) -> NoReturn:
    """Become Snakemake, so that signals reach it. A `slurm` profile of the user's wins over ours."""
    arguments = [
        part for word in arguments for part in (word.split("=", 1) if word == "--profile=slurm" else [word])
    ]
    pairs = zip(["", *arguments], arguments, strict=False)
    arguments = [
        str(_slurm_profile(".") or _SLURM) if pair == ("--profile", "slurm") else pair[1] for pair in pairs
    ]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", "--snakefile", SNAKEFILE, *arguments])


def write_editable_copies(destination: Path) -> list[Path]:
    copies = {
        destination / "ccbench.yaml": _WHOLE_CONFIG.encode() + (FOLDER / "config/config.yaml").read_bytes(),
        destination / "paper.yaml": (FOLDER / "config/paper.yaml").read_bytes(),
    }
    if not _slurm_profile():  # a copy of ours would hide it
        copies[destination / "slurm/config.yaml"] = (_SLURM / "config.yaml").read_bytes()
    for path in copies:
        if path.exists():
            raise InputError(f"{path} exists already, so nothing was written")
    for path, contents in copies.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
    return list(copies)
