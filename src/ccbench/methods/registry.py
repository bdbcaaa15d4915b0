"""The table of methods. Config checks, command help, legends, docs and contract tests all read it.

It imports no method, so reading it costs nothing and adding a row changes no other method's fingerprint.
"""

from ccbench.errors import InputError, unknown
from ccbench.methods.method import Method, Panel
from ccbench.methods.plugins.entry import plugin
from ccbench.methods.plugins.reference import installed, is_reference

DEFAULT_METHOD = "logo-auto"

_DAHL = (
    "Dahl, Guillemot, Mefford, Aschard and Zaitlen (2019), Genetics 211:1179, doi:10.1534/genetics.118.301768"
)
_SVA_2007 = "Leek and Storey (2007), PLoS Genetics 3:e161, doi:10.1371/journal.pgen.0030161"
_SVA_2008 = "Leek and Storey (2008), PNAS 105:18718, doi:10.1073/pnas.0808709105"
_PEER = (
    "Stegle, Parts, Durbin and Winn (2010), PLoS Computational Biology 6:e1000770, "
    "doi:10.1371/journal.pcbi.1000770"
)
_ICE = "Kang, Ye and Eskin (2008), Genetics 180:1909, doi:10.1534/genetics.108.094201"
_ISVA = (
    "Teschendorff, Zhuang and Widschwendter (2011), Bioinformatics 27:1496, doi:10.1093/bioinformatics/btr171"
)
_RUV_2013 = "Gagnon-Bartsch, Jacob and Speed (2013), UC Berkeley Statistics technical report 820"
_VOOM = "Law, Chen, Shi and Smyth (2014), Genome Biology 15:R29, doi:10.1186/gb-2014-15-2-r29"
_LOGO = "ccbench"

# fmt: off
METHODS = {
    "none": Method(
        "none:no_factors", "No correction", "least squares on x and the known covariates", "",
        "#888888", "x", uses_k=False, supervised=False, gives_factors=False, cost=1, panels=("audit",)),
    "pca": Method(
        "pca:unsupervised", "PCA", "leading principal components",
        "Alter, Brown and Botstein (2000), PNAS 97:10101, doi:10.1073/pnas.97.18.10101",
        "#56B4E9", "o", supervised=False, cost=3, panels=("audit", "stability")),
    "pca-supervised": Method(
        "pca:supervised", "PCA, supervised", "principal components of the residuals on x", _DAHL,
        "#0072B2", "o", cost=3, panels=("audit",)),
    "sva": Method(
        "sva:reweighted", "SVA", "iteratively reweighted surrogate variables", _SVA_2008,
        "#E69F00", "s", panels=("audit", "stability")),
    "sva-two-step": Method(
        "sva_two_step:supervised", "SVA, two-step", "two-step surrogate variables, given x", _SVA_2007,
        "#997700", "p"),
    "sva-unsupervised": Method(
        "sva_two_step:unsupervised", "SVA, unsupervised", "two-step surrogate variables, without x",
        _SVA_2007, "#C9B44C", "s", supervised=False),
    "smartsva": Method(
        "smartsva:smartsva", "SmartSVA", "reweighted SVA, run until its weights settle",
        "Chen et al. (2017), BMC Genomics 18:413, doi:10.1186/s12864-017-3808-1",
        "#D55E00", "D", panels=("small audit", "stability")),
    "peer": Method(
        "peer:unsupervised", "PEER", "variational Bayesian factor analysis", _PEER,
        "#44AA99", "^", supervised=False, cost=60),
    "peer-supervised": Method(
        "peer:supervised", "PEER, supervised", "PEER with x as a known covariate", _PEER,
        "#117733", "^", cost=60),
    "leapp": Method(
        "leapp:leapp", "LEAPP", "rotation, then a regression that treats effects as outliers",
        "Sun, Zhang and Owen (2012), Annals of Applied Statistics 6:1664, doi:10.1214/12-AOAS561",
        "#AA4499", "v", two_step=False, gives_factors=False, gives_se=False, multi_level=False,
        least_samples=20),
    "ice": Method(
        "ice:maximum_likelihood", "ICE (ML)", "mixed model with an expression kernel, likelihood ratio test",
        _ICE, "#332288", "<", two_step=False, uses_k=False, gives_factors=False, gives_se=False,
        least_samples=10),
    "ice-reml": Method(
        "ice:restricted_likelihood", "ICE (REML)", "mixed model with an expression kernel, Wald test", _ICE,
        "#9988DD", ">", two_step=False, uses_k=False, gives_factors=False),
    "isva": Method(
        "isva:isva", "ISVA", "independent surrogate variables", _ISVA,
        "#009E73", "h", panels=("stability",)),
    "isva-selected": Method(
        "isva_selected:isva_selected", "ISVA, selected", "ISVA's factors that track a known confounder",
        _ISVA, "#225555", "H", needs="confounders"),
    "sva-selected": Method(
        "sva_selected:sva_selected", "SVA*", "SVA's factors that track a known confounder", _ISVA,
        "#EE8866", "d", needs="confounders"),
    "cate": Method(
        "cate:cate", "cate", "factor analysis, robust regression and an empirical null",
        "Wang, Zhao, Hastie and Owen (2017), Annals of Statistics 45:1863, doi:10.1214/16-AOS1511",
        "#999933", "P", two_step=False, multi_level=False, least_samples=14, panels=("audit", "stability")),
    "bcconf": Method(
        "bcconf:bcconf", "BCconf", "bias-corrected regression of effects on loadings",
        "McKennan and Nicolae (2019), Biometrika 106:823, doi:10.1093/biomet/asz037",
        "#663333", "X", two_step=False, multi_level=False),
    "ruv2": Method(
        "ruv:ruv2", "RUV-2", "principal components of negative-control genes",
        "Gagnon-Bartsch and Speed (2012), Biostatistics 13:539, doi:10.1093/biostatistics/kxr034",
        "#77AADD", "1", supervised=False, needs="controls"),
    "ruv4": Method(
        "ruv:ruv4", "RUV-4", "residual factors, tied to x through negative-control genes", _RUV_2013,
        "#004488", "2", needs="controls"),
    "ruvinv": Method(
        "ruv_inverse:ruvinv", "RUV-inv", "RUV-4 with every residual direction; no K to choose", _RUV_2013,
        "#33BBEE", "4", two_step=False, uses_k=False, gives_factors=False, needs="controls", cost=8),
    "ruvrinv": Method(
        "ruv_inverse:ruvrinv", "RUV-rinv", "RUV-inv with a ridge, for fewer control genes", _RUV_2013,
        "#226688", "4", two_step=False, gives_factors=False, needs="controls", cost=8),
    "lfmm": Method(
        "lfmm:lfmm", "LFMM2", "latent factors with a ridge on the effects, and genomic control",
        "Caye, Jumentier, Lepeule and François (2019), Molecular Biology and Evolution 36:852, "
        "doi:10.1093/molbev/msz008",
        "#66AA00", "8", two_step=False, allows_for_holes=True, cost=3,
        least_samples=14),
    "dsva": Method(
        "dsva:dsva", "dSVA", "residual factors, tied to x by least squares across genes",
        "Lee, Sun, Wright and Zou (2017), Biometrika 104:303, doi:10.1093/biomet/asx018",
        "#A65628", "d", cost=3),
    "mouthwash": Method(
        "mouthwash:mouthwash", "MOUTHWASH", "empirical Bayes effects, fitted with the confounding; no p",
        "Gerard and Stephens (2020), Biostatistics 21:15, doi:10.1093/biostatistics/kxy029",
        "#6A3D9A", "X", two_step=False, gives_factors=False, gives_se=False, gives_p=False, multi_level=False,
        least_samples=20),
    "voom": Method(
        "voom:voom", "voom", "limma's moderated test of weighted log counts, with no correction", _VOOM,
        "#555555", "s", two_step=False, uses_k=False, supervised=False, gives_factors=False, needs="counts",
        panels=("audit",)),
    "voom-svaseq": Method(
        "voom:voom_svaseq", "voom + svaseq", "voom, given SVA's factors of the log counts",
        f"Leek (2014), Nucleic Acids Research 42:e161, doi:10.1093/nar/gku864; {_VOOM}",
        "#CC9944", "D", two_step=False, needs="counts", cost=40),
    "logo": Method(
        "logo:logo", "logo", "leave-one-gene-out regression; no K to choose", _LOGO,
        "#BB0033", "*", two_step=False, uses_k=False, gives_factors=False, allows_for_holes=True,
        panels=("audit",)),
    "logo-total": Method(
        "logo:logo_total", "logo-total",
        "any association with x, with logo's power where x is unrelated to broad patterns", _LOGO,
        "#DD5577", "*", two_step=False, uses_k=False, gives_factors=False, allows_for_holes=True,
        reading="total"),
    "logo-auto": Method(
        "logo:logo_auto", "logo-auto", "the specific and the total reading, with a rule for which leads",
        _LOGO, "#770022", "*", two_step=False, uses_k=False, allows_for_holes=True,
        panels=("audit", "stability")),
    "logo-dense": Method(
        "logo:logo_dense", "logo-dense", "logo for a randomised x to which most genes respond", _LOGO,
        "#EE88AA", "*", two_step=False, uses_k=False, gives_factors=False, allows_for_holes=True,
        caution="logo-dense is valid only if the tested variable was randomised."),
}
# fmt: on


def largest_k(n_samples: int, n_genes: int, design_columns: int) -> int:
    """The most factors that leave each gene a residual. `design_columns` counts the intercept and x too."""
    return max(0, min(n_samples - design_columns, n_genes) - 1)


def panel(name: Panel) -> tuple[str, ...]:
    """The methods that a command runs unasked."""
    return tuple(key for key, method in METHODS.items() if name in method.panels)


def lookup(name: str) -> Method:
    """Return the entry of a method or a plug-in, or an error that suggests the nearest name."""
    if name in METHODS:
        return METHODS[name]
    if is_reference(name) or name.lower() in installed():
        return plugin(name)
    raise InputError(unknown("method", name, [*METHODS, *installed()]))
