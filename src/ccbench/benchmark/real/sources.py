"""Where the public data sets come from. Importing this must stay cheap."""

# ruff: noqa: E501  # checksums

import os
from pathlib import Path
from typing import NamedTuple


class Source(NamedTuple):
    """Files of a GitHub repository, at one commit."""

    shape: tuple[int, int]  # the samples and genes that they come to
    repository: str
    commit: str
    checksums: dict[str, str]  # SHA-256, by the file's path in the repository

    def address(self, file: str) -> str:
        return f"https://raw.githubusercontent.com/{self.repository}/{self.commit}/{file}"


SOURCES = {
    "affy_latin_square": Source(
        (24, 12626),
        "bioc/DEDS",
        "12b89aa15f83af90c5af51fcf37e32b4975d984d",
        {
            "data/affySpikeIn.RData": "db823474204d9c9a5c4a541e6c57089ff8fca006097a6774970a3657867f28f7",
        },
    ),
    "breast_scanb": Source(
        (400, 10000),
        "LanyingWei/cosinet",
        "842601cd35ad4ef6a9a6a35db6e08bd66d264155",
        {
            "data/exprBC.rda": "ac5238c37532c5aebb6d26a5d558a1aa4d5f96c2c427611ff7eee605bb12f53c",
            "data/samplesBC.rda": "f8f8758a70908221633413d29294579588ff6e4abcc97287df0f2d055745d814",
        },
    ),
    "breast_sotiriou2003": Source(
        (99, 7650),
        "llaarraa/cartHD",
        "18a0d4756c99f0697193410f785d32bf879482a9",
        {
            "data/sotiriou03.data.GE.rda": "37595bde9f610fc4bbdbe12e01eae5455e61535d4b14810f91096ac1d97036f5",
            "data/sotiriou03.descr.rda": "20a65b926c3c8cd3d9c08903c966de0955bbf2a3d55418470a362fb051ffaf1a",
            "data/sotiriou03.geneID.rda": "ce875edab7805a8e90ca62381f4c17bb6b58b77ebd1b98dd428bd7364af841f0",
        },
    ),
    "breast_tcga": Source(
        (115, 14961),
        "a-thind/PathAnalyser",
        "bc131d703c770c1150a570d383bb358c1a30e4d2",
        {
            "data/ER_TCGA_RNAseq.rda": "7f8924df31f74703548ff39a86203e52010fd5b4748726b1fff8fb129b279289",
            "data/HER2_TCGA_RNAseq.rda": "daa02e9f0051c864e6b5cd4e7c3c99ce075de448a5632471ba677dfd31061ae0",
            "inst/extdata/Sample_labels.txt": "92353b73a812dd70943025256451f2962313a23e0820edd4401e6567be63f71f",
        },
    ),
    "lcl_montgomery_pickrell": Source(
        (129, 12984),
        "bioc/tweeDEseqCountData",
        "25ac306fbf1a9073ef84aa66dcf3f47e9315dfaf",
        {
            "data/montgomery.rda": "4817c003fec8f3c7a9167e13a48362536c803c96bfc7c19e76230bba48f0c9c9",
            "data/pickrell.rda": "4245c2b456dcb1b4e63240059e7bded1393dcec0f5452959f19dc511749bd613",
            "data/annotEnsembl63.rda": "cf6c9f30a2d02921bdfcb2ce5bdcac161c869e5d2a2a1df492cfdf0cc3e62ad0",
            "data/hkGenes.rda": "6b92e0a2dd882e08934db209303b97c84e7150c7c284690c8afe76fcfa7bd17e",
        },
    ),
    "lcl_sex_date": Source(
        (24, 8793),
        "genomicsclass/GSE5859Subset",
        "8ada5f4f64c4a267da87744607890879d6ed5f08",
        {
            "data/GSE5859Subset.rda": "7f698dc16415a35b96041978fcb957c274b976f9b672bc4dc9772543128036f5",
        },
    ),
    "methyl27k_hnscc": Source(
        (182, 1000),
        "cran/RefFreeEWAS",
        "cf44701b7b60234f5c52b3eb56bfc0ed6ee784e7",
        {
            "data/HNSCC.RData": "f8703944068b4c1b8a3993d1c3f9a50a74d13c9216c98a39a06cd919b16ea1c1",
        },
    ),
    "mirna_sarcoma": Source(
        (54, 1033),
        "LXQin/PRECISION.seq",
        "9e6ee339221f7b8d0aaf8dce0729b6a5b00afaf0",
        {
            "data/precision.data.RData": "78247afb7eb7229d0525279ef1b1849c394dc3b0f4b73fe29acd734166e3cd38",
        },
    ),
    "yeast_brem": Source(
        (109, 5493),
        "PMBio/peer",
        "40bc4b2cd92459ce42f44dfe279717436395f3f6",
        {
            "examples/brem_data/expression.csv": "5dfa7831f611217ece407ee476e428378721cd71e97c7725edace27ac44f1b66",
            "examples/brem_data/genotype.csv": "fe6d99047433c8417091ffecfc892613b6aa7b1574777d4381ab28fefa6aa29e",
        },
    ),
    "yeast_snf2": Source(
        (96, 6887),
        "bartongroup/profDGE48",
        "5ff79149b1eb06629f6dea059c586ebd34086106",
        {
            "Preprocessed_data/WT_countdata.tar.gz": "11b33cf3fb8bd9b7c229c81ec00f3ab502f61a1715d0f59821b9bc7a7eb625ac",
            "Preprocessed_data/Snf2_countdata.tar.gz": "8cafcaa7052a760cbec9196605f1e588c58c76f772db064ace599c0bf07d727a",
            "Bad_replicate_identification/exclude.lst": "57d5e5a7512388b7df2255095b0cb0938438658256262e29b60cd12056214a5e",
        },
    ),
}
# A set whose truth is replication in another needs that one's files too.
REPLICATED_IN = {"breast_tcga": ["breast_scanb"]}
WITH_GENOTYPES = ("yeast_brem",)
WITH_SYMBOLS = ("breast_sotiriou2003", "lcl_montgomery_pickrell", "lcl_sex_date")  # beside other IDs


def download_folder(name: str) -> Path:
    return Path(os.environ.get("CCBENCH_DATA") or "resources").expanduser() / name
