"""The values that shape a simulated dataset, with what each may be."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal

from annotated_types import Ge, Gt, Le, Lt

from ccbench.errors import InputError

MOST_SAMPLES = 20_000
MOST_GENES = 2_000_000

Share = Annotated[float, Ge(0), Le(1)]
Spread = Annotated[float, Ge(0), Le(100)]


@dataclass(frozen=True)
class Scenario:
    """One cell of an experiment. docs/config.md describes each field and the recipes that read it."""

    samples: Annotated[int, Ge(6), Le(MOST_SAMPLES)]
    genes: Annotated[int, Ge(20), Le(MOST_GENES)]
    recipe: str = "global"  # a key of RECIPE_FIELDS, or a user's own

    # The tested variable
    x: Literal["normal", "genotype", "groups"] = "normal"
    group_fraction: Annotated[float, Gt(0), Le(0.5)] = 0.5  # the smaller group's share of the samples
    pc_rho2: Share = 0.0  # x's squared correlation with a mix of the background's top five PCs

    # Its effects
    sigma_x2: Share = 0.01
    causal_fraction: Share = 0.1
    effects: Literal["random", "positive", "pc1"] = "random"
    programme_rho2: Annotated[float, Gt(0), Le(1)] = (
        1.0  # below 1, x acts through a programme that it only steers
    )

    # Added confounders
    sigma_u2: Share = 0.0
    rho2: Share = 0.0  # the share of x's variance that all the confounders explain together
    confounders: Annotated[int, Ge(1), Le(100)] = 1
    confounder_fraction: Annotated[float, Gt(0), Le(1)] = 1.0
    loadings: Literal["normal", "heavy"] = "normal"
    alignment: Share = 0.0  # the correlation of x's effects with the first confounder's loadings
    confounder_error: Annotated[float, Ge(0), Lt(1)] = (
        0.0  # 1 - the recorded confounder's squared correlation with the true
    )

    # Uneven noise
    sample_noise: Spread = 0.0  # sd of each sample's log scale
    group_noise: Spread = 0.0  # in the smaller group each gene's sd is multiplied by 1 + uniform(0, this)
    outlier: Spread = 0.0  # one sample gains independent noise of this sd

    split: bool = False  # analyse two random halves apart, to see what replicates
    gene_share: Annotated[float, Ge(0), Lt(1)] = 0.0  # recipe `local`: x's share of its one gene's variance
    ratio: Spread = 1.0  # recipe `isva`: a confounder's effect over the phenotype's
    # Recipe `counts`: the sd of log2 changes between two groups, or over two sds of a continuous cause
    effect_sd: Spread = 1.0
    confounder_sd: Spread = 0.0

    def __post_init__(self) -> None:
        if self.background_share < 0:
            through = " / programme_rho2" if self.programme_rho2 < 1 else ""
            raise InputError(
                f"sigma_x2{through} + sigma_u2 must be at most 1, got sigma_x2 = {self.sigma_x2} "
                f"and sigma_u2 = {self.sigma_u2}"
            )
        if self.group_noise and self.x != "groups":
            raise InputError("group_noise needs x: groups")

    @property
    def background_share(self) -> float:
        return round(1 - self.sigma_x2 / self.programme_rho2 - self.sigma_u2, 12)

    def identity(self) -> dict[str, Any]:
        """The values that differ from their defaults, so that a field added later changes no seed."""
        return {f.name: getattr(self, f.name) for f in fields(self) if getattr(self, f.name) != f.default}


# The fields that only some recipes read. All of them read the size, `split` and `confounder_error`.
ALL_FIELDS = {f.name for f in fields(Scenario)}
RECIPE_FIELDS = {
    "local": {"x", "group_fraction", "pc_rho2", "gene_share"},
    "isva": {"ratio"},
    "global": ALL_FIELDS - {"gene_share", "ratio", "effect_sd", "confounder_sd"},
    "counts": {
        *("x", "group_fraction", "pc_rho2", "effect_sd", "causal_fraction", "effects"),
        *("confounder_sd", "rho2", "confounders", "confounder_fraction", "loadings", "alignment"),
    },
}
COMMON_FIELDS = {"samples", "genes", "recipe", "split", "confounder_error"}
