"""Load a study that the config lists."""

from dataclasses import dataclass, replace

import pandas as pd

from ccbench.benchmark.real.draws import design_options
from ccbench.benchmark.real.marks import gene_column
from ccbench.benchmark.specs.real import GeneSets, StudySpec
from ccbench.data.preparation import Prepared, prepare
from ccbench.errors import InputError, unknown
from ccbench.io.gene_sets import read_gmt
from ccbench.simulation.chip_study import chip_study
from ccbench.simulation.seeds import generator


@dataclass(frozen=True)
class StudyInputs:
    prepared: Prepared
    symbols: list[str]  # the gene of each tested feature
    gene_sets: dict[str, set[str]]
    roles: dict[str, str]  # "expected" or "confounding", for the sets that the config names


def load_study(spec: StudySpec) -> StudyInputs:
    asked = spec.gene_sets
    if spec.data is None:
        study = chip_study(generator(spec.seed, "study", spec.name))
        sheet = pd.DataFrame(study.variables)
        gene_sets = {name: set(map(str, sites)) for name, sites in study.gene_sets.items()}
        test, *confounders = sheet.columns
        expected, confounding = gene_sets
        asked = replace(asked, expected=[expected], confounding=[confounding])
        prepared = prepare(study.beta, sheet, test=test, confounders=confounders)
    else:
        gene_sets = read_gmt(asked.file) if asked.file else {}
        prepared = prepare(spec.data.matrix, spec.data.samples, **design_options(spec.data))
    design = prepared.study.design
    if design.tested.shape[1] > 1 and not design.contrasts and spec.direction != "both":
        raise InputError(
            "several columns are tested at once, so `direction` must be both; or give a contrast"
        )

    symbols = _symbols(prepared.genes[prepared.kept].astype(str), asked)
    roles = dict.fromkeys(asked.expected, "expected") | dict.fromkeys(asked.confounding, "confounding")
    gene_sets = _chosen_sets(gene_sets, roles)
    members = {name.upper() for names in gene_sets.values() for name in names}
    if gene_sets and not symbols.str.upper().isin(members).any():
        raise InputError(
            "no feature is in any gene set; give a `probe_map` from the matrix's IDs to gene symbols"
        )
    return StudyInputs(prepared, list(symbols), gene_sets, roles)


def _symbols(ids: pd.Index, asked: GeneSets) -> pd.Index:
    if asked.probe_map is None:
        return ids
    return ids.map(gene_column(asked.probe_map, asked.symbol_column, ids).to_dict()).fillna("")


def _chosen_sets(gene_sets: dict[str, set[str]], roles: dict[str, str]) -> dict[str, set[str]]:
    """The named sets, or all. A gene in both an expected and a confounding set is taken out of both."""
    for name in roles.keys() - gene_sets.keys():
        raise InputError(unknown("gene set", name, gene_sets))
    expected, confounding = (
        {gene for name in roles if roles[name] == role for gene in gene_sets[name]}
        for role in ("expected", "confounding")
    )
    return {name: gene_sets[name] - (expected & confounding) for name in roles or gene_sets}
