"""The planner of each section that `run` may name. It adds that section's jobs."""

from collections.abc import Callable

from ccbench.benchmark.plan.job_list import JobList
from ccbench.benchmark.plan.qtl import plan_qtl
from ccbench.benchmark.plan.theory import plan_theory
from ccbench.benchmark.real.plan import plan_real
from ccbench.benchmark.studies.plan import plan_studies

PLANNERS: dict[str, Callable[[JobList], None]] = {
    "theory": plan_theory,
    "qtl-scan": plan_qtl,
    "studies": plan_studies,
    "real": plan_real,
}
