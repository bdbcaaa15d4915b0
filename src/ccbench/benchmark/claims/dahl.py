"""The claims of Dahl et al. (2019).

Words become numbers by one key throughout. Calibrated: at most 1.5 times nominal. Inflated: at least 1.5 times.
Badly inflated: at least 3 times. About n-fold: n/2 to 2n. Near-oracle power: at least 90% of the oracle's.
"""

from dataclasses import replace
from functools import partial

from ccbench.benchmark.claims.claim import Claim, Measure
from ccbench.scoring.calibrated import LIMIT, NOMINAL

BADLY = 3

theory = partial(Measure, "theory", "value")
local = partial(Measure, "local")
fig3 = partial(Measure, "global")
fig4 = partial(Measure, "correlated")

UNSUPERVISED = "pca peer sva-unsupervised"
OTHER_SUPERVISED = "peer-supervised sva smartsva"
TWO_STEP = f"{UNSUPERVISED} pca-supervised {OTHER_SUPERVISED}"
SMALL_SPARSE = "sigma_x2 == 0.01 and causal_fraction == 0.1"
SMALL_DENSE = "sigma_x2 == 0.01 and causal_fraction == 0.95"
LARGE_SPARSE = "sigma_x2 == 0.25 and causal_fraction == 0.1"
FIG2_SUPERVISED = "pca-supervised peer-supervised sva"

# fmt: off
THEORY = [
    Claim("Dahl S1", "The first PC's weight dwarfs the rest", "far larger", theory("weight_ratio", "share == 1"), low=10),
    Claim("Dahl S1", "It does so more with more confounding", "grows", theory("weight_ratio", "share == 1"), low=0,
          minus=theory("weight_ratio", "share == 0")),
    Claim("Dahl S2", "Equations 6 and 8 track the exact error", "accurate", theory("correlation", "k == 1"), low=0.9),
    Claim("Dahl S2", "They have the right size", "accurate", theory("slope", "k == 1"), low=0.8, high=1.25),
    Claim("Dahl S3", "Supervised PCs inflate t on average", "above 1", theory("mean_t_ratio"), low=1),
    Claim("Dahl S3", "They inflate it for most genes", "most", theory("t_ratio_above_1"), low=0.5),
    Claim("Dahl text", "A like formula holds for K > 1", "suspected", theory("correlation", "k > 1"), low=0.9),
    Claim("Dahl text", "The bias persists as N grows fourfold", "persists", theory("error_kept"), low=0.75,
          note="A standard error would fall to 0.5."),
    Claim("Dahl text", "PCA's false positive rate grows with N", "grows",
          Measure("growth", "inflation", "pca", "samples == samples.max() > samples.min()"), low=0,
          minus=Measure("growth", "inflation", "pca", "samples == samples.min()")),
    Claim("Dahl text", "On a correlated background, one causal gene's bias can be negligible", "can be negligible",
          Measure("one-gene", "inflation", "pca", "gene_share == 0.9"), high=LIMIT,
          revised="It asked for inflation, which the paper does not claim."),
]

FIGURE_2 = [
    Claim("Dahl Fig 2", "No correction is calibrated", "uniform", local("ks_p", "none"), low=0.4, high=0.6),
    Claim("Dahl Fig 2", "PCA is biased for a large effect", "biased", local("too_small", "pca", "gene_share == 0.9"),
          low=0.1, some=("k",)),
    Claim("Dahl Fig 2", "PCA and PEER are not biased for a small effect", "no bias detected",
          local("too_small", "pca peer", "gene_share <= 0.3"), high=0.1),
    Claim("Dahl Fig 2", "PEER is conservative for a large effect", "conservative",
          local("ks_p", "peer", "gene_share == 0.9"), low=0.55, some=("k",)),
    Claim("Dahl Fig 2", "ICE by REML is conservative once there is an effect", "conservative",
          local("ks_p", "ice-reml", "gene_share > 0"), low=0.55),
    Claim("Dahl Fig 2", "ICE by ML is mostly conservative", "mostly conservative",
          local("ks_p", "ice", "gene_share > 0"), low=0.5),
    Claim("Dahl Fig 2", "Unsupervised SVA finds no factors", "K = 0", local("k_used", "sva-unsupervised"), high=0.05),
    Claim("Dahl Fig 2", "All supervised methods are biased", "biased", local("too_small", FIG2_SUPERVISED, "k == 20"), low=0.1),
    Claim("Dahl Fig 2", "Their bias grows with K", "grows", local("ks_statistic", FIG2_SUPERVISED, "k == 20"), low=0,
          minus=local("ks_statistic", FIG2_SUPERVISED, "k == 1")),
    Claim("Dahl Fig 2", "Their bias hardly depends on the effect", "little",
          local("ks_p", FIG2_SUPERVISED, "gene_share == 0.9"), low=-0.15, high=0.15,
          minus=local("ks_p", FIG2_SUPERVISED, "gene_share == 0")),
    Claim("Dahl Fig 2", "Supervised PCA is more biased than supervised PEER and SVA", "most",
          local("ks_statistic", "pca-supervised", "k == 20"), low=0, minus=local("ks_statistic", "peer-supervised sva", "k == 20")),
    Claim("Dahl Fig 2", "SVA is less biased than supervised PEER", "least", local("ks_statistic", "sva", "k == 20"), high=0,
          minus=local("ks_statistic", "peer-supervised", "k == 20")),
]

FIGURE_3 = [
    Claim("Dahl Fig 3a", "Unsupervised methods and supervised PCA are badly inflated at K ≥ 10", "badly inflated",
          fig3("inflation", f"{UNSUPERVISED} pca-supervised", f"{SMALL_SPARSE} and k >= 10"), low=BADLY),
    Claim("Dahl Fig 3a", "The other supervised methods, ICE and LEAPP are calibrated at K ≥ 10", "calibrated",
          fig3("inflation", f"{OTHER_SUPERVISED} leapp ice ice-reml", f"{SMALL_SPARSE} and not k < 10"), high=LIMIT),
    Claim("Dahl Fig 3d", "Those, apart from ICE, have near-oracle power", "similar",
          fig3("tpr", f"{OTHER_SUPERVISED} leapp", f"{SMALL_SPARSE} and k >= 10"), low=0,
          minus=fig3("tpr", "oracle", f"{SMALL_SPARSE} and k >= 10"), times=0.9),
    Claim("Dahl Fig 3d", "ICE does not", "lower", fig3("tpr", "ice ice-reml", SMALL_SPARSE), high=0,
          minus=fig3("tpr", "oracle", f"{SMALL_SPARSE} and k == 10"), times=0.9),
    Claim("Dahl Fig 3b", "A dense effect inflates SVA and SmartSVA", "about 10-fold",
          fig3("inflation", "sva smartsva", f"{SMALL_DENSE} and k == 10"), low=5, high=20),
    Claim("Dahl Fig 3e", "LEAPP loses nearly all power to a dense effect", "essentially all",
          fig3("tpr", "leapp", f"{SMALL_DENSE} and k == 10"), high=0,
          minus=fig3("tpr", "oracle", f"{SMALL_DENSE} and k == 10"), times=0.2),
    Claim("Dahl Fig 3b", "Supervised PEER stays calibrated under a dense effect", "calibrated",
          fig3("inflation", "peer-supervised", f"{SMALL_DENSE} and k == 10"), high=LIMIT),
    Claim("Dahl Fig 3e", "It keeps near-oracle power", "near-oracle", fig3("tpr", "peer-supervised", f"{SMALL_DENSE} and k == 10"),
          low=0, minus=fig3("tpr", "oracle", f"{SMALL_DENSE} and k == 10"), times=0.9),
    Claim("Dahl Fig 3c", "A large effect inflates supervised PEER", "about 5-fold",
          fig3("inflation", "peer-supervised", f"{LARGE_SPARSE} and k == 10"), low=2.5, high=10),
    Claim("Dahl Fig 3", "The oracle is calibrated", "calibrated", fig3("inflation", "oracle"), high=LIMIT),
    Claim("Dahl Fig 3", "ICE makes almost no false calls", "essentially 0", fig3("inflation", "ice ice-reml"), high=0.1),
    Claim("Dahl S4", "At q < 0.01, too, unsupervised methods and supervised PCA fail", "the same story",
          fig3("fdp", f"{UNSUPERVISED} pca-supervised", f"{SMALL_SPARSE} and k >= 10", "q=0.01"), low=0.01 * BADLY),
    Claim("Dahl S5", "At p < 0.001, too", "the same story",
          fig3("inflation", f"{UNSUPERVISED} pca-supervised", f"{SMALL_SPARSE} and k >= 10", "p=0.001"), low=BADLY),
    Claim("Dahl text", "SmartSVA's false positive rate is close to that of SVA with 50 rounds", "very similar",
          Measure("sva-rounds", "inflation", "smartsva"), low=-1, high=1, minus=Measure("sva-rounds", "inflation", "sva-50")),
    Claim("Dahl text", "So is its power", "very similar",
          Measure("sva-rounds", "tpr", "smartsva"), low=-0.03, high=0.03, minus=Measure("sva-rounds", "tpr", "sva-50")),
]

FIGURE_4 = [
    Claim("Dahl Fig 4", "Supervised PCA is badly inflated even at ρ = 0", "badly inflated",
          fig4("inflation", "pca-supervised", "rho2 == 0"), low=BADLY),
    Claim("Dahl Fig 4", "Unsupervised methods are inflated by a weak confounder", "inflated",
          fig4("inflation", UNSUPERVISED, "sigma_u2 == 0.01"), low=LIMIT),
    Claim("Dahl Fig 4", "They are less so as it grows", "diminishes", fig4("inflation", UNSUPERVISED, "sigma_u2 == 0.1 and rho2 > 0"),
          high=0, minus=fig4("inflation", UNSUPERVISED, "sigma_u2 == 0.01 and rho2 > 0")),
    Claim("Dahl Fig 4", "No correction can be less inflated than every factor method", "can be", fig4("inflation", "none"), high=0,
          minus=fig4("inflation", TWO_STEP), some=("sigma_u2", "rho2")),
    Claim("Dahl Fig 4", "ICE is always calibrated", "calibrated", fig4("inflation", "ice ice-reml"), high=LIMIT),
    Claim("Dahl Fig 4", "LEAPP is at most about 3-fold inflated", "about 3-fold at most", fig4("inflation", "leapp"), high=6),
    Claim("Dahl Fig 4", "LEAPP often has more power than ICE", "often", fig4("tpr", "leapp"), low=0,
          minus=fig4("tpr", "ice ice-reml"), some=("rho2",)),
    Claim("Dahl S6", "At q < 0.01, too, SVA and supervised PCA fail once ρ > 0", "the same story",
          fig4("fdp", "pca-supervised sva", "rho2 > 0.3", "q=0.01"), low=0.01 * BADLY),
    Claim("Dahl S7", "At p < 0.001, too", "the same story", fig4("inflation", "pca-supervised sva", "rho2 > 0.3", "p=0.001"), low=BADLY),
    Claim("Dahl S8", "Two-step methods take 1 to 5 minutes, ICE about 10, and LEAPP about 2 hours", "as stated", None,
          note="This is about the original programs, which the workflow does not run. Figure S8 times ours."),
]


def _on_rho2(reading: str, tenth: float, middling: str, half: float, replication: str, rho2: float) -> list[Claim]:
    """The claims that name a value of ρ², at the grid values nearest to what it means under one reading."""
    fig5 = partial(Measure, replication, "replication_rate")
    baseline = f"sigma_x2 == 0.01 and rho2 == {rho2}"
    large = f"sigma_x2 == 0.1 and causal_fraction == 0.1 and rho2 == {rho2}"
    dense = f"causal_fraction == 0.9 and rho2 == {rho2}"
    uncorrelated = partial(Measure, "replication", "replication_rate", where="sigma_x2 == 0.1 and rho2 == 0 and sigma_u2 > 0.5")
    claims = [
        Claim("Dahl abstract", "At ρ² near 0.1, all two-step methods are over 10-fold inflated", "over 10-fold",
              fig4("inflation", TWO_STEP, f"rho2 == {tenth}"), low=10, some=("sigma_u2",)),
        Claim("Dahl Fig 4", "SVA and SmartSVA are badly inflated once ρ > 0", "nearly as supervised PCA",
              fig4("inflation", "sva smartsva", f"rho2 >= {tenth}"), low=BADLY, over=("rho2",),
              revised="It asked this of every cell; the paper describes the curves as a whole."),
        Claim("Dahl Fig 4", "So is supervised PEER, with a weak confounder", "nearly as supervised PCA",
              fig4("inflation", "peer-supervised", f"rho2 >= {tenth} and sigma_u2 == 0.01"), low=BADLY),
        Claim("Dahl Fig 4", "It is not with a strong confounder and modest ρ", "the exception",
              fig4("inflation", "peer-supervised", f"rho2 == {tenth} and sigma_u2 == 0.1"), high=BADLY),
        Claim("Dahl Fig 4", "For 0.1 < ρ² < 0.5 and σu² = 3%, LEAPP is less inflated than every two-step method", "best of all",
              fig4("inflation", "leapp", f"sigma_u2 == 0.03 and {middling}"), high=0,
              minus=fig4("inflation", TWO_STEP, f"sigma_u2 == 0.03 and {middling}")),
        Claim("Dahl S9", "In a small study SVA is still inflated, at ρ² = 0.5", "about 10-fold",
              Measure("small-k", "inflation", "sva", f"sigma_u2 == 0.1 and rho2 == {half}"), low=5, high=20, some=("k",),
              revised="It took K = 12, and the paper states no K."),
        Claim("Dahl S9", "It is less inflated than in a large one", "reduced", fig4("inflation", "sva", f"sigma_u2 == 0.1 and rho2 == {half}"),
              low=0, minus=Measure("small", "inflation", "sva", f"sigma_u2 == 0.1 and rho2 == {half}")),
        Claim("Dahl Fig 5", "No correction, SVA and supervised PCA replicate nearly all false positives once σu² > 0.2", "nearly all",
              fig5("none sva pca-supervised", f"{baseline} and sigma_u2 > 0.2"), low=0.8),
        Claim("Dahl Fig 5", "Unsupervised methods do fairly well at baseline", "reasonably well", fig5(UNSUPERVISED, baseline), high=0.25),
        Claim("Dahl Fig 5", "SmartSVA and supervised PEER are calibrated at baseline", "calibrated",
              fig5("smartsva peer-supervised", baseline), high=LIMIT * NOMINAL,
              revised="It allowed 5 times nominal, where the key allows 1.5."),
        Claim("Dahl Fig 5", "Unsupervised methods get worse with a large effect", "worse", fig5(UNSUPERVISED, large), low=0,
              minus=fig5(UNSUPERVISED, baseline), over=("sigma_u2",),
              revised="It asked this at every σu²; the paper describes the panel as a whole."),
        Claim("Dahl Fig 5", "Supervised PEER fails with a large effect and a strong confounder", "miscalibrated",
              fig5("peer-supervised", f"{large} and sigma_u2 > 0.5"), low=LIMIT * NOMINAL,
              revised="It asked for 5 times nominal; the paper says only miscalibrated."),
        Claim("Dahl Fig 5", "With ρ = 0, unsupervised methods do a little better", "slightly better", fig5(UNSUPERVISED, f"{large} and sigma_u2 > 0.5"),
              low=0, minus=uncorrelated(UNSUPERVISED)),
        Claim("Dahl Fig 5", "With a dense effect SmartSVA fails as PEER does", "similarly",
              fig5("smartsva peer-supervised", f"{dense} and sigma_u2 > 0.5"), low=0.05),
    ]
    return [replace(claim, reading=reading) for claim in claims]


# The paper's code takes the square root of ρ² twice, so under its reading a label L stands for √L.
BY_READING = zip(
    _on_rho2("text", 0.129, "0.1 < rho2 < 0.5", 0.514, "replication", 0.25),
    _on_rho2("code", 0.386, "0.32 < rho2 < 0.71", 0.771, "replication-code", 0.5),
    strict=True,
)
FIGURE_5 = [
    Claim("Dahl Fig 5", "With ρ = 0, supervised methods other than PCA are about calibrated", "roughly calibrated",
          Measure("replication", "replication_rate", OTHER_SUPERVISED, "sigma_x2 == 0.1 and rho2 == 0"), high=0.05),
]
# fmt: on

CLAIMS = [
    *THEORY,
    *FIGURE_2,
    *FIGURE_3,
    *FIGURE_4,
    *(claim for pair in BY_READING for claim in pair),
    *FIGURE_5,
]
