"""The claims of Teschendorff et al. (2011)."""

from functools import partial

from ccbench.benchmark.claims.claim import Claim, Measure

fig2 = partial(Measure, "isva", threshold="q=0.05")
studies = partial(Measure, "studies", "value")
real = partial(Claim, note="The paper's cohorts are not available; this is the mean over the listed studies.")

# fmt: off
CLAIMS = [
    Claim("ISVA Fig 2A", "At ratio 1, SVA and ISVA call as many genes as LR", "alike", fig2("calls", "sva isva", "ratio == 1"),
          low=-20, high=20, minus=fig2("calls", "none", "ratio == 1")),
    Claim("ISVA Fig 2A", "Their PPV is like LR's", "alike", fig2("ppv", "sva isva", "ratio == 1"),
          low=-0.03, high=0.03, minus=fig2("ppv", "none", "ratio == 1")),
    Claim("ISVA Fig 2A", "Their FNR is like LR's", "alike", fig2("fnr", "sva isva", "ratio == 1"),
          low=-0.1, high=0.1, minus=fig2("fnr", "none", "ratio == 1")),
    Claim("ISVA Fig 2A", "Null p-values fail a KS test in few runs, for all three", "about 0.1",
          fig2("not_uniform", "none sva isva", "ratio == 1"), high=0.2),
    Claim("ISVA Fig 2A", "SVA and ISVA find more of the confounded genes than LR", "outperform",
          fig2("tpr_confounded", "sva isva", "ratio == 1"), low=0, minus=fig2("tpr_confounded", "none", "ratio == 1")),
    Claim("ISVA Fig 2A", "ISVA reconstructs the confounders", "over 0.95", fig2("factor_correlation", "isva", "ratio == 1"), low=0.95),
    Claim("ISVA Fig 2", "It does so much better than SVA, at every ratio", "much better", fig2("factor_correlation", "isva"),
          low=0.05, minus=fig2("factor_correlation", "sva")),
    Claim("ISVA Fig 2B, S2", "At ratios 2 and 4, the PPV is near its nominal level", "near 0.95",
          fig2("ppv", "none sva isva", "ratio > 1"), low=0.9),
    Claim("ISVA Fig 2B, S2", "SVA and ISVA miss far fewer genes than LR", "markedly reduced", fig2("fnr", "sva isva", "ratio > 1"),
          high=-0.1, minus=fig2("fnr", "none", "ratio > 1")),
    Claim("ISVA Fig 2B, S2", "They find far more of the confounded genes", "improved", fig2("tpr_confounded", "sva isva", "ratio > 1"),
          low=0.1, minus=fig2("tpr_confounded", "none", "ratio > 1")),
    Claim("ISVA Fig 2B, S2", "Their null p-values are uniform", "generally", fig2("not_uniform", "sva isva", "ratio > 1"), high=0.2),
    Claim("ISVA Fig 2B, S2", "They do not differ in FNR", "no difference", fig2("fnr", "isva", "ratio > 1"),
          low=-0.03, high=0.03, minus=fig2("fnr", "sva", "ratio > 1")),
    Claim("ISVA Fig 2B, S2", "ISVA's reconstruction is nearly perfect", "close to 1",
          fig2("factor_correlation", "isva", "ratio > 1"), low=0.98),
    real("ISVA Fig 1", "The random matrix bound finds a few components", "7", studies("k"), low=4, high=14),
    real("ISVA Fig 1", "It finds none after shuffling", "0", studies("k_shuffled"), high=0),
    real("ISVA Fig 1", "A confounder's component carries several times the tested variable's variance", "4 to 10 times",
         studies("variance_ratio"), low=4, high=10),
    real("ISVA Table 1", "ISVA's best factor fits a confounder at least as well as SVA's", "11 of 12",
         studies("isva_fits_better"), low=0.75),
    real("ISVA Table 1", "It fits the chips better", "R² higher by 0.04 to 0.40", studies("chip_r2_gain"), low=0),
    real("ISVA Fig 3, 4", "ISVA's second chip factor still fits well", "R² over 0.7", studies("isva_second_r2"), low=0.7),
    real("ISVA Fig 3, 4", "SVA's does not", "R² under 0.7", studies("sva_second_r2"), high=0.7),
    real("ISVA Tables 2, 3", "ISVA's calls are enriched for the expected genes (−log10 p)", "over 6 in all 8", studies("expected_ISVA"), low=3),
    real("ISVA Table 3", "They are not enriched for the confounder's genes", "under 1, except once", studies("confounding_ISVA"), high=1),
    real("ISVA Table 3", "LR's calls are enriched for both kinds", "both", studies("expected_LR confounding_LR"), low=2),
    real("ISVA Table 3", "LR+CFs keeps the confounder's enrichment", "in 3 of 4", studies("confounding_LR+CFs"), low=2),
    real("ISVA Tables 2, 3", "SVA loses the expected enrichment", "in 5 of 8", studies("expected_ISVA"), low=0, minus=studies("expected_SVA")),
    real("ISVA Tables 2, 3", "SVA* recovers it only in part", "in some sets", studies("expected_ISVA"), low=0, minus=studies("expected_SVA*")),
]
# fmt: on
