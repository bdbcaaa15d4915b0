import numpy as np
import pandas as pd
import pytest

from ccbench import InputError
from ccbench.data.inputs import load_matrix
from ccbench.io.options import ReadOptions

RNG = np.random.default_rng(0)
LOGS = RNG.normal(8, 2, (300, 1)) + RNG.normal(0, 0.4, (300, 12))
LOW = 2 ** (RNG.normal(3, 3, (300, 1)) + RNG.normal(0, 0.4, (300, 12)))
READS = RNG.poisson(LOW * RNG.uniform(0.3, 3, 12)).astype(float)
BETA = RNG.beta(0.4, 0.6, (300, 12))
SCATTERED = RNG.random((300, 12)) < 0.08
KINDS = {
    "logs": [LOGS, LOGS + 20, LOGS - 8, np.log2(READS + 1), np.log2(READS + 0.5), np.log2(READS / 10 + 0.01)],
    "counts": [READS, READS // 10, np.round(2**LOGS)],
    "intensities": [LOW, READS / READS.sum(axis=0) * 1e6, 2**LOGS - 15, np.round(2 ** (LOGS + 12))],
    "fractions": [LOW / LOW.sum(axis=0), 100 * READS / READS.sum(axis=0), 0.8 * LOW / LOW.sum(axis=0)],
    "beta": [BETA, BETA**8],
    "percentages": [100 * BETA, np.round(100 * BETA)],
    "residuals": [LOW - 10],
}
EACH = [(kind, number) for kind, matrices in KINDS.items() for number in range(len(matrices))]


def frame(values):
    return pd.DataFrame(values.copy(), [f"g{n}" for n in range(len(values))], [f"s{n}" for n in range(12)])


def load(matrix, **options):
    return load_matrix(matrix, ReadOptions(**options), [f"s{n}" for n in range(12)])


@pytest.mark.parametrize(("kind", "number"), EACH)
def test_sound_data_pass_unchanged(kind, number):
    loaded = load_matrix(frame(KINDS[kind][number]))
    assert loaded.kind == kind
    np.testing.assert_array_equal(loaded.matrix.T, KINDS[kind][number])


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (LOGS, -999), (LOGS, 9999), (LOGS, -9), (LOGS, 99), (LOGS - 8, -99), (LOGS + 14, 0), (LOGS, -1e30),
        (READS, -1), (READS, -9), (LOW, -999), (LOW, -1), (BETA, -1), (BETA, 9), (100 * BETA, 999),
        (LOGS, 0), (2**LOGS, 0), (2 ** (LOGS - 3), 0), (np.round(2**LOGS), 0),
    ],
)  # fmt: skip
def test_a_code_for_missing_is_refused_until_it_is_declared(values, code):
    coded = frame(np.where(SCATTERED, code, values))
    with pytest.raises(InputError, match="--missing"):
        load(coded)
    np.testing.assert_array_equal(load(coded, missing=code).matrix.T, np.where(SCATTERED, np.nan, values))


def test_one_declared_code_does_not_hide_another():
    coded = frame(np.where(SCATTERED, -999, LOGS))
    coded.iloc[7, 7] = 9999
    with pytest.raises(InputError, match="--missing=9999"):
        load(coded, missing=-999)
    assert load(coded, missing=[-999, "none"], kind="logs").matrix[7, 7] == 9999


@pytest.mark.parametrize("how_many", [1, 6])
@pytest.mark.parametrize(
    ("usual", "other"),
    [(LOGS, 2**LOGS), (2**LOGS, LOGS), (READS, np.log2(READS + 1)), (BETA, 100 * BETA), (100 * BETA, BETA)],
)
def test_samples_on_another_scale_are_refused(usual, other, how_many):
    with pytest.raises(InputError, match=r"sample .* another scale"):
        load(frame(np.where(np.arange(12) < how_many, other, usual)))


@pytest.mark.parametrize("values", [LOGS, LOGS + 20, np.log2(READS + 1), BETA, LOW / LOW.sum(axis=0)])
@pytest.mark.parametrize("turned", [False, True])
def test_sample_metadata_among_the_genes_is_refused(values, turned):
    matrix = frame(values)
    matrix.loc["age"], matrix.loc["days"] = np.arange(55, 79, 2), np.arange(100, 3700, 300)
    with pytest.raises(InputError, match="'days', 'age' is on another scale"):
        load(matrix.T if turned else matrix)
    np.testing.assert_array_equal(
        load(matrix.T if turned else matrix, ignore=["age", "days"]).matrix.T, values
    )


@pytest.mark.parametrize("values", [LOGS, READS, LOW])
def test_numeric_annotation_is_not_taken_for_a_sample(values):
    matrix = frame(values).assign(bases=np.random.default_rng(1).integers(300, 3000, 300))
    with pytest.raises(InputError, match="'bases'"):
        load_matrix(matrix)
    assert (
        load_matrix(matrix, ReadOptions(ignore="bases")).matrix.shape
        == load(matrix).matrix.shape
        == (12, 300)
    )


def test_a_shallow_library_stays_and_a_failed_one_goes():
    rng = np.random.default_rng(2)
    reads = rng.poisson(LOW * [0.1, 0.003, *[1] * 10]).astype(float)
    assert list(load(frame(reads)).sheet.index[:2]) == ["s0", "s2"]


def test_a_stated_kind_is_checked():
    with pytest.raises(InputError, match="not genotype dosages"):
        load(frame(np.round(3 * BETA)), kind="dosages")
    with pytest.raises(InputError, match="Did you mean 'counts'"):
        ReadOptions(kind="count")


def test_the_zeros_of_shallow_sequencing_are_measurements():
    reads = np.random.default_rng(3).poisson(LOW / 10)
    values = reads / reads.sum(axis=0) * 1e6
    np.testing.assert_array_equal(load(frame(values)).matrix.T, values)
