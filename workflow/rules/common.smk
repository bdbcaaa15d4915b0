import atexit
from contextlib import chdir
from importlib.metadata import distribution

from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

from ccbench.benchmark.plan.progress import Progress
from ccbench.benchmark.store.reachable import PACKAGE

LAYOUT = PLAN.layout
PROGRESS = Progress(PLAN)
# The spec goes in on standard input, since an argument holds at most 128 kB.
RUN_JOB = "printf %s {params.spec:q} | {params.command:q} 2> {log:q}"


def files(paths):
    """Jobs open these by name, so no storage provider or prefix may move them."""
    return [local(str(path)) for path in paths]


def results(job):
    """A job's outputs, with those marked that `snakemake --report` shows."""
    outputs = files(job.outputs)
    for number, path in enumerate(outputs):
        if path.endswith(".png"):
            outputs[number] = report(path, caption="../report/figure.rst", category="Figures")
        elif path == str(LAYOUT.claims):
            outputs[number] = report(path, caption="../report/claims.rst", category="Claims")
    return outputs


def from_plan(read, kind, name=None):
    """A function of the wildcards that gives `read` of the planned job."""

    def of_wildcards(wildcards):
        try:
            return read(PLAN.job(kind, name or wildcards.name))
        except InputError as error:
            raise WorkflowError(str(error)) from None

    return of_wildcards


def request(field, kind, name=None):
    """A job's memory or time, which grows with each attempt."""
    first = from_plan(lambda job: getattr(job.resources, field), kind, name)
    return lambda wildcards, attempt: first(wildcards) * attempt


def is_executing():
    return workflow.executor_plugin is not None and not workflow.dryrun


def inputs(job):
    if not job.key:
        return files(job.inputs)
    if not workflow.is_main_process:
        return files([*job.inputs, LAYOUT.trigger(job.kind, job.name)])
    trigger = PROGRESS.trigger(job, is_executing())
    # Snakemake lists a folder only once, and may have done so before this trigger was written.
    workflow.iocache.exists_local[str(trigger)] = True
    return files([*job.inputs, trigger])


def command(job):
    arguments = [job.kind, str(LAYOUT.outdir), *([job.name, job.key] if job.key else [])]
    if DeploymentMethod.CONDA not in workflow.deployment_settings.deployment_method:
        return [sys.executable, "-m", "ccbench.benchmark", *arguments]
    # The environment supplies Python and the libraries. ccbench must be the one that made the plan.
    homes = [str(PACKAGE.parent), str(distribution("snakemake").locate_file(""))]
    start = (
        f"import sys; sys.path += {homes!r}; from ccbench.benchmark.__main__ import main; main(*sys.argv[1:])"
    )
    return ["python", "-c", start, *arguments]


def say_how_it_ended(folder):
    with chdir(folder):
        if is_executing() and (line := PROGRESS.closing_line()):
            print(line, file=sys.stderr)


if workflow.is_main_process:
    # Snakemake has more to say after `onsuccess`, and skips it in a module or with nothing to do.
    atexit.register(say_how_it_ended, os.getcwd())
    # Snakemake takes `local-cores` but does not enforce it.
    if workflow.resource_settings.local_cores:
        workflow.register_resource("local_jobs", workflow.resource_settings.local_cores)


wildcard_constraints:
    name=r"[^/]+",
