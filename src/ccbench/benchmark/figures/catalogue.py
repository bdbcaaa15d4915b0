"""The figures that no config defines. `kind` is the function that makes one, in its source's module.

The plan reads this, so it names those functions rather than import them, and pandas and matplotlib with them.
"""

from typing import NamedTuple


class Entry(NamedTuple):
    kind: str
    title: str
    caption: str


OVERVIEW = Entry(
    "overview",
    "Each method's worst error rate, and its power",
    "A good method stays near the nominal level in its worst setting, and finds the most. "
    "The worst of many noisy means overstates a little, so judge each method against the oracle.",
)
SCOREBOARD = Entry(
    "scoreboard",
    "Real studies with a known answer",
    "A good method is dark on the left and pale on the right. Only known-batch is told the recorded batch. "
    "Genes whose truth is unknown are not counted. scoreboard.tsv has the Monte Carlo errors.",
)
THEORY = {
    "dahl-fig1": Entry(
        "collider",
        "Dahl Figure 1: a principal component is a collider",
        "x acts on one gene, and every gene feeds the top PC. "
        "Adjusting for that PC links x to all the other genes.",
    ),
    "dahl-s1": Entry(
        "weights",
        "Dahl Figure S1: the first PC carries the bias",
        "Each PC's expected weight in equation 6. The first holds half, and the more confounded the data, "
        "the further the second falls below it.",
    ),
    "dahl-s2": Entry(
        "errors",
        "Dahl Figure S2: the bias formulas against the exact error",
        "Each point is a null gene's error from adjusting for one PC. "
        "Points on the dotted line are predicted exactly.",
    ),
    "dahl-s3": Entry(
        "ratios",
        "Dahl Figure S3: supervised PCs inflate t statistics",
        "x has no effect, yet almost every gene lies to the right of 1 (equation 9), and further as K grows.",
    ),
    "dahl-s10": Entry(
        "spectrum",
        "Dahl Figure S10: the background's spectrum",
        "Each PC's share of the variance. A smooth decay with no gap means that no K is the right one.",
    ),
    "theory-k": Entry(
        "extension",
        "The bias formula beyond one PC",
        "Equation 8 summed over the top K PCs, against the exact error given K PCs. "
        "A perfect formula would give 1 in both panels.",
    ),
    "theory-n": Entry(
        "persistence",
        "The bias persists as samples are added",
        "One causal gene with a = 1, and one PC. The standard error keeps falling; "
        "see whether the bias does.",
    ),
}
QTL = Entry(
    "scores",
    "QTL mapping: cis effects and a trans hotspot from one run",
    "Factors gain cis power and remove the hotspot; K = 0 is no correction. The scan has no K. "
    "In the lower row, neighbouring genes are correlated and a marker affects two of them, which Dahl et al. "
    "expect to inflate false positives in cis windows: see the last column.",
)
STUDY = {
    "fig1": Entry(
        "components",
        "ISVA Figure 1",
        "The significant components' shares of variance, and what each goes with. "
        "Compare the components of the confounders with that of the tested variable, in the first column.",
    ),
    "fig3": Entry(
        "chips",
        "ISVA Figures 3 and 4",
        "For SVA and ISVA, the two factors that best follow the chips "
        "(or whichever known confounder has most levels). "
        "Tight groups at different heights mean that a factor has captured it.",
    ),
    "heatmaps": Entry(
        "associations",
        "Factors against the sample sheet",
        "A dark cell in the first column is a factor that carries the tested variable: "
        "adjusting for it removes signal.",
    ),
}
