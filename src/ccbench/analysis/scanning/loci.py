"""Hotspots in the user's terms, for `scan` and `factors`."""

import pandas as pd

from ccbench.data.genotypes import Genotypes
from ccbench.errors import InputError
from ccbench.methods.qtl.hotspots import Hotspots
from ccbench.stats.linalg import Array

MOST_LOCI = 30  # more suggest population structure
STRUCTURE = (
    "Population structure and relatedness also make markers go with broad patterns. They are not "
    "modelled, and need covariates, such as genotype principal components."
)


def hotspot_table(genotypes: Genotypes, hotspots: Hotspots, peaks: Array) -> pd.DataFrame:
    ids = genotypes.ids
    return pd.DataFrame(
        {"marker": ids[hotspots.markers], "genes": hotspots.targets, "peak": ids[peaks], "p": hotspots.p}
    )


def loci(hotspots: pd.DataFrame) -> pd.DataFrame:
    """A row per locus: its peak, the peak's targets, and its number of markers."""
    grouped = hotspots.groupby("peak", sort=False)["genes"]
    return grouped.agg(genes="first", markers="size").reset_index()


def named(found: pd.DataFrame, most: int) -> str:
    """The first loci, for a sentence."""
    names = [
        f"{peak} ({genes:,} genes)" for peak, genes in zip(found["peak"][:most], found["genes"], strict=False)
    ]
    return ", ".join(names) + (f" and {len(found) - most:,} more" if len(found) > most else "")


def structure_warnings(hotspots: pd.DataFrame) -> list[str]:
    count = hotspots["peak"].nunique()
    return [f"{count:,} unlinked hotspots are suspiciously many. {STRUCTURE}"] * (count > MOST_LOCI)


def no_markers(genotypes: Genotypes) -> InputError:
    return InputError(f"none of the {len(genotypes.ids):,} markers can be tested: {untestable(genotypes)}")


def untestable(genotypes: Genotypes) -> str:
    return (
        f"each has a minor allele frequency under {genotypes.markers.least_frequency:g} (--maf), is called "
        "in under half of the samples, or is constant given the covariates"
    )
