"""The jobs that present results: figures, claims and the report."""

from importlib.metadata import version

from ccbench.benchmark.figures.plan import plan_figures
from ccbench.benchmark.plan.grid import Grid
from ccbench.benchmark.plan.job_list import JobList
from ccbench.benchmark.specs.presentation import ClaimsSpec, FigureSpec, Judged, ReportSpec
from ccbench.benchmark.store.fingerprint import PACKAGE, file_fingerprint
from ccbench.scoring.entrants import ENTRANTS
from ccbench.simulation.seeds import digest


def plan_report(jobs: JobList, grids: list[Grid]) -> None:
    config, layout = jobs.config, jobs.layout
    figures = plan_figures(config, grids)
    for figure in figures:
        outputs = [layout.figure(figure.name, suffix) for suffix in (*figure.formats, "tsv")]
        jobs.add(
            "figure", figure.name, figure, _inputs(jobs, figure), outputs, message=f"Drawing {figure.name}"
        )

    studies = {study.name: study.simulated for study in config.studies if config.runs("studies")}
    claims = ClaimsSpec({grid.name: _judged(grid) for grid in grids}, config.runs("theory"), studies)
    inputs = jobs.outputs("experiment") + jobs.outputs("theory") + jobs.outputs("study")
    jobs.add("claims", "claims", claims, inputs, [layout.claims], message="Judging the claims")

    templates = [file_fingerprint(path) for path in sorted(PACKAGE.glob("reports/templates/*.html"))]
    key = digest(templates, version("ccbench"))
    page = ReportSpec(figures, studies, config.model_dump(exclude_defaults=True), key)
    jobs.add("report", "page", page, jobs.targets, [layout.report], message="Writing the report")


def _judged(grid: Grid) -> Judged:
    changed = [entry.id for entry in grid.methods if entry.method != entry.id or entry.options]
    return Judged(grid.fit_k, [name for name in changed if name in ENTRANTS])


def _inputs(jobs: JobList, figure: FigureSpec) -> list[str]:
    if figure.shown:
        return [path for each in figure.shown for path in jobs.of_kind("experiment")[each.experiment].outputs]
    return jobs.of_kind(figure.source)[figure.study or figure.source].outputs
