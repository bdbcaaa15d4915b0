"""What readers see in place of column names."""

from typing import Any

_SYMBOLS = {
    "k": "K",
    "sigma_x2": "σₓ²",
    "sigma_u2": "σᵤ²",
    "rho2": "ρ²",
    "gene_share": "a",
    "causal_fraction": "causal share",
}
_AXES = {
    "k": "Number of factors, K",
    "sigma_x2": "Variance explained by x, σₓ²",
    "sigma_u2": "Variance from the confounder, σᵤ²",
    "rho2": "Squared correlation of x and confounder, ρ²",
    "causal_fraction": "Share of genes that respond to x",
    "gene_share": "x's share of the causal gene's variance, a",
    "confounder_error": "Error's share of the recorded confounder",
    "ratio": "Confounder's effect over the phenotype's",
    "fpr": "False positive rate",
    "inflation": "Error rate over nominal",
    "tpr_matched": "True positive rate",
    "auc": "Area under the ROC curve",
    "specific_fpr": "Specific reading's false positive rate",
    "specific_tpr": "Specific reading's true positive rate",
    "total_leads": "Share of datasets where the total reading leads",
    "alignment": "Correlation of effects with the confounder's loadings",
    "tpr": "True positive rate",
    "fdp": "False discovery proportion",
    "tpr_confounded": "Share of confounded true genes called",
    "replication_rate": "False replication rate",
    "calls": "Genes called",
    "rmse": "RMSE of the effects",
    "bias": "Mean error of the effects",
    "causal_bias": "Bias of true effects, away from 0",
    "coverage": "Coverage of 95% intervals",
    "k_used": "Factors used",
    "seconds": "CPU seconds per dataset",
}
_AT_THRESHOLD = ("fpr", "tpr", "fdp", "calls", "tpr_confounded", "replication_rate", "inflation")


def metric_label(metric: str, threshold: str, separator: str = " ") -> str:
    if metric == "tpr_matched":
        return f"{axis_label(metric)}{separator}at a true FPR of {threshold[2:]}"
    at = f"{separator}at {threshold_label(threshold)}" if metric.endswith(_AT_THRESHOLD) else ""
    return axis_label(metric) + at


def axis_label(column: str) -> str:
    return _AXES.get(column, column.replace("_", " ").capitalize())


def setting_label(key: str, value: Any) -> str:
    return (
        f"{_SYMBOLS.get(key, key.replace('_', ' '))} = {f'{value:g}' if isinstance(value, float) else value}"
    )


def threshold_label(threshold: str) -> str:
    return threshold.replace("=", " < ")
