"""What the audit plants, and which of it the real data resemble."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ccbench.analysis.association.cautions import share_predicted
from ccbench.analysis.auditing.material import tied_components
from ccbench.analysis.options import CALL_Q
from ccbench.methods.logo.readings import DENSE_RATIO as DENSE_RATIO
from ccbench.scoring.calibrated import NOMINAL
from ccbench.simulation.scenario import Scenario
from ccbench.stats.qvalue import null_proportion
from ccbench.stats.regression import f_from_pvalues
from ccbench.study import Fit, Lead, Study

NO_EFFECT, SPARSE, DENSE, PROGRAMME, TIED = "no effect", "sparse", "dense", "programme", "tied to PCs"
AS_IS, IF_CONFOUNDED = "as_is", "if_confounded"
_SPARSE_SHARE = 0.1  # of the genes


class Resemblance(NamedTuple):
    """The scenario that the real data are most like."""

    scenario: str
    reason: str  # a clause that follows "because"
    lead: Lead | None = None  # the broad pattern that goes with x, if there is one

    @property
    def confounder(self) -> Lead | None:
        """That pattern, if it is taken for a confounder."""
        return self.lead if self.scenario == TIED else None


class Setting(NamedTuple):
    scenario: Scenario
    description: str
    part: str


def resemblance(default: Fit | None, plain: Fit, x: str) -> Resemblance:
    """Read the default method's rule on the real x, so that the audit and `associate` tell one story."""
    lead = None if default is None else default.lead
    if default is None or lead is None or lead.reason == "unrelated":
        start = f"{x} goes with no broad pattern, and " if lead else ""
        calls = np.count_nonzero((default or plain).q < CALL_Q)
        if lead is None and calls > _SPARSE_SHARE * plain.p.size:
            return Resemblance(DENSE, f"{calls:,} genes go with {x}")
        if calls:
            return Resemblance(
                SPARSE, f"{start}{calls:,} {'gene stands' if calls == 1 else 'genes stand'} out"
            )
        return Resemblance(NO_EFFECT, f"{start}no gene stands out")
    pattern = f"a pattern that many genes share explains {lead.share:.0%} of {x}"
    if lead.reason == "processing":
        return Resemblance(TIED, f"{pattern}, and follows {lead.column} as well or better", lead)
    if lead.reading == "specific":
        return Resemblance(TIED, f"{pattern}, too little to be sure that it is the effect of {x}", lead)
    if default.diagnostics["dense_ratio"] > DENSE_RATIO:
        return Resemblance(DENSE, f"the bulk of the genes goes with {x}", lead)
    return Resemblance(PROGRAMME, pattern, lead)


def settings(study: Study, plain: Fit, like: Resemblance) -> dict[str, Setting]:
    """Signals scale with 1 / samples, to keep power mid-range. A broad real one is matched in size."""
    weak = min(4 / study.n_samples, 0.1)
    base = Scenario(study.n_samples, study.n_genes, sigma_x2=weak, causal_fraction=_SPARSE_SHARE)
    broad = {DENSE: replace(base, causal_fraction=0.9), PROGRAMME: replace(base, programme_rho2=0.5)}
    if like.scenario in broad:
        steered = like.lead.share if like.lead and like.scenario == PROGRAMME else 1.0
        fraction, variance = _real_signal(study, plain)
        share = max(variance / (1 + variance / steered), min(weak, steered / 2))
        broad[like.scenario] = replace(base, sigma_x2=share, causal_fraction=fraction, programme_rho2=steered)

    def responding(scenario: Scenario) -> str:
        genes, share = scenario.causal_fraction, scenario.sigma_x2
        return f"{genes:.0%} of genes respond, and x explains {share:.1%} of all variance."

    def as_sparse(description: str, part: str = IF_CONFOUNDED, **changes: Any) -> Setting:
        return Setting(replace(base, **changes), f"As sparse, with {description}.", part)

    programme = (
        f"They follow a programme, of whose variance x explains {broad[PROGRAMME].programme_rho2:.0%}."
    )
    table = {
        NO_EFFECT: Setting(replace(base, sigma_x2=0.0, causal_fraction=0.0), "No gene responds to x.", AS_IS),
        SPARSE: Setting(base, responding(base), AS_IS),
        DENSE: Setting(broad[DENSE], responding(broad[DENSE]), AS_IS),
        PROGRAMME: Setting(broad[PROGRAMME], f"{responding(broad[PROGRAMME])} {programme}", AS_IS),
    }
    tie = like.lead.share if like.lead else max(share_predicted(study, tied_components(study)), 0)
    source = "your data's own pattern" if like.confounder else "a mix of the leading principal components"
    table[TIED] = as_sparse(
        f"{source} explaining {tie:.0%} of x, or as nearly as its values allow",
        AS_IS if like.confounder else IF_CONFOUNDED,
        pc_rho2=round(tie, 2),
    )
    for strength, share in (("weak", weak), ("strong", min(10 * weak, 0.4))):
        for rho2 in (0.3, 0.9):
            table[f"{strength} confounder, rho2={rho2}"] = as_sparse(
                f"a confounder that explains {share:.1%} of all variance and {rho2:.0%} of x",
                sigma_u2=share,
                rho2=rho2,
            )
    return table


def _real_signal(study: Study, plain: Fit) -> tuple[float, float]:
    """The share of genes that respond, and the variance that x adds, in units of the noise.

    Normal effects multiply the F statistics by a constant: here, one that gives as many small p as there are.
    """
    fraction = float(np.clip(1 - (null_proportion(plain.p) or 0), _SPARSE_SHARE, 0.9))
    power = np.clip(NOMINAL + (np.mean(plain.p < NOMINAL) - NOMINAL) / fraction, NOMINAL, 0.8)
    needed, typical = f_from_pvalues(np.array([NOMINAL, power]), plain.df_tested, study.residual_df)
    return fraction, float(fraction * (needed / typical - 1) * plain.df_tested / study.n_samples)
