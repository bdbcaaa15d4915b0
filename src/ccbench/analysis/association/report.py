"""The HTML report of an association analysis."""

from importlib.metadata import version

import pandas as pd

from ccbench.analysis.association import figures
from ccbench.analysis.association.explanation import pattern_correlations
from ccbench.analysis.association.findings import Findings
from ccbench.analysis.options import CALL_Q
from ccbench.methods.registry import lookup
from ccbench.reports.figures.own_data.canvas import png
from ccbench.reports.pages import render

_TOP_GENES = 25
_PATTERN_GENES = 15
_SHOWN = r"^(effect|se|delta_beta)(_|$)|^(mean|p|q|evidence|total_q|specific_q|stability)$"
_TWO_READINGS = (
    "Each gene was tested twice. The specific reading asks whether it goes with {x} beyond every broad "
    "pattern of genes, by a leave-one-gene-out regression across genes that builds on LEAPP (Sun, Zhang and "
    "Owen 2012, doi:10.1214/12-AOAS561) and cate (Wang, Zhao, Hastie and Owen 2017, doi:10.1214/16-AOS1511). "
    "The total reading asks whether it goes with {x} at all, given the covariates. Unless the genes were "
    "standardised, variances were moderated (Smyth 2004, doi:10.2202/1544-6115.1027). By ccbench's fixed "
    "rule, the {reading} reading is reported."
)


def association_report(result: Findings) -> str:
    drawn = {name: draw(result) for name, draw in figures.FIGURES.items()}
    tests = figures.tests(result)
    first = next(iter(tests.values()))
    lost = first[(first["uncorrected_q"] < CALL_Q) & (first["q"] >= CALL_Q)].nsmallest(10, "uncorrected_p")
    if result.fit.lead is not None:
        lost = first[first["evidence"] == "shared"].nsmallest(
            10 * (result.fit.lead.reading != "total"), "total_p"
        )
    return render(
        "associate.html",
        result=result,
        tested=result.prepared.tested,
        method=result.settings["method"],
        call_q=CALL_Q,
        sizes=figures,
        images={name: figure and png(figure) for name, figure in drawn.items()},
        pattern_genes=_pattern_genes(result) if drawn["pattern"] else {},
        top={name: _shown(rows.head(_TOP_GENES), _SHOWN) for name, rows in tests.items()},
        lost=_shown(lost, f"{_SHOWN}|^{'total' if result.fit.lead else 'uncorrected'}_(effect|q)"),
        methods_paragraph=_methods_paragraph(result),
    )


def _shown(rows: pd.DataFrame, columns: str) -> pd.DataFrame:
    shown = rows.filter(regex=columns).dropna(axis=1, how="all")
    return (
        shown if (rows["name"] == rows.index.astype(str)).all() else pd.concat([rows["name"], shown], axis=1)
    )


def _pattern_genes(result: Findings) -> dict[str, pd.Series]:
    """The genes that follow the pattern most closely, in each direction, with their correlations."""
    assert result.fit.lead is not None
    correlations = pattern_correlations(result.prepared.study, result.fit.lead.score)
    genes = pd.Series(correlations, figures.gene_names(result)[result.prepared.kept])
    return {"Rise with it": genes.nlargest(_PATTERN_GENES), "Fall with it": genes.nsmallest(_PATTERN_GENES)}


def _methods_paragraph(result: Findings) -> str:
    prepared, settings, lead = result.prepared, result.settings, result.fit.lead
    assert prepared.tested is not None
    method = lookup(settings["method"])
    sentences = [*prepared.describe(), *prepared.processing]
    if lead is not None:
        sentences.append(_TWO_READINGS.format(x=prepared.tested.name, reading=lead.reading))
    elif settings["method"] == "none":
        sentences.append("Each gene was tested by least squares, with no correction for hidden confounders.")
    else:
        about = "; ".join(filter(None, [method.summary, method.citation]))
        sentences.append(f"Genes were tested with {method.label} ({about}).")
    if method.uses_k and result.fit.k_used is not None:
        rule = {"auto": "a random-matrix bound"}.get(settings["k"], f"the {settings['k']} rule")
        chosen = f", with K chosen by {rule}" if isinstance(settings["k"], str) else ""
        sentences.append(f"It used {result.fit.k_used} factors{chosen}.")
    if settings["options"]:
        sentences.append(f"Its options were {', '.join(f'{a}={b}' for a, b in settings['options'].items())}.")
    storey = " (Storey and Tibshirani 2003, doi:10.1073/pnas.1530509100)" * (result.fit.own_q is None)
    sentences.append(
        f"Genes were called at a q-value below {CALL_Q}{storey}. "
        f"The analysis used ccbench {version('ccbench')} with seed {settings['seed']}."
    )
    return " ".join(sentences)
