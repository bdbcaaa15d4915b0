import os
import sys
from pathlib import Path

from ccbench.benchmark.config.layers import Layer, combine
from ccbench.benchmark.plan.workflow import Plan
from ccbench.errors import InputError


def config_layers():
    """The files are read again here, since Snakemake passes over a repeated key and forgets each key's source."""
    given = workflow.config_settings
    if workflow.modifier.skip_configfile:
        return [Layer("the module's config", config)]
    paths = [path for path in [Path("ccbench.yaml")] if path.is_file() and not given.replace_workflow_config]
    layers = [*map(Layer.read, paths)]
    if config != given.overwrite_config:
        return [*layers, Layer("the workflow's config", config)]
    return [*layers, *map(Layer.read, given.configfiles or []), Layer("--config", given.config or {})]


def make_plan():
    defaults = Layer.read(Path(workflow.source_path("../../config/config.yaml")))
    settings, notes = combine(defaults, config_layers())
    # A module's `prefix` moves the results. Jobs are told of it, so their paths must not be prefixed again.
    outdir = workflow.modifier.path_modifier.replace_prefix(settings.outdir)
    # A cluster job reads this file again, and need not repeat the slow checks.
    plan = Plan(settings.model_copy(update={"outdir": outdir}), thorough=workflow.is_main_process)
    for note in [*notes, *plan.notes] if workflow.is_main_process else []:
        print(f"ccbench: note: {note}", file=sys.stderr)
    return plan


sys.path.append(os.getcwd())  # as in a job, so that both find the same files behind a plug-in
try:
    PLAN = make_plan()
except (InputError, OSError) as error:
    sys.exit(f"ccbench: error in the config: {error}")
