"""The tests against the two null distributions, and what a user should be told about them."""

from ccbench.methods.logo.estimate import Estimate, estimate
from ccbench.stats.linalg import Array
from ccbench.study import Fit, Progress, Study

_DENSE_RATIO_TO_NOTE = 2.0


def logo(study: Study) -> Fit:
    """Test each gene against the spread of the bulk of the genes."""
    result = estimate(study)
    if_dense = (
        "logo takes that for confounding, which costs power. If the tested variable was randomised, "
        "it is a real effect on most genes: use logo-dense, or the default. Technical replicates look like "
        "this too; declare them with --subject."
    )
    return _test(result, result.empirical, progress(result, if_dense))


def logo_dense(study: Study) -> Fit:
    """Test each gene against the spread that a randomised x implies."""
    result = estimate(study)
    if_dense = (
        "logo-dense takes that for a real effect on most genes. Unless the tested variable was randomised "
        "sample by sample, a confounder could be the cause and these p-values would not be valid: use logo."
    )
    if_empty = (
        " Removing factors spreads real effects over all genes, which logo-dense then reports: "
        "give it the uncorrected matrix, or use logo."
    )
    return _test(result, result.model, progress(result, if_dense, if_empty))


def _test(result: Estimate, null: Array, how: Progress) -> Fit:
    return Fit.of(result.estimates(null), progress=how, diagnostics={"dense_ratio": result.dense_ratio})


def progress(result: Estimate, if_dense: str = "", if_empty: str = "") -> Progress:
    notes = []
    if if_dense and result.dense_ratio > _DENSE_RATIO_TO_NOTE:
        notes.append(
            f"The bulk of the genes varies {result.dense_ratio:.1f} times as much with the tested variable "
            f"as noise explains. {if_dense}"
        )
    if n_empty := result.rotation.empty.shape[1]:
        notes.append(
            f"In {n_empty} direction(s) among the samples the genes barely vary, as happens when "
            "samples are duplicated or factors were already removed. Those directions were adjusted for "
            f"as covariates.{if_empty}"
        )
    if result.n_tied:
        notes.append(
            f"{result.n_tied} gene(s) have tied values, such as zero counts, that hide their noise. "
            "Their standard errors were raised, which is cautious for a gene that is truly off in one group."
        )
    return Progress(result.passes, result.converged, notes=tuple(notes))
