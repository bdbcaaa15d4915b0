"""One study, saved in many ways, gives one result or a refusal."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

from ccbench import InputError
from ccbench.data.preparation import prepare

N_SAMPLES, N_GENES = 10, 64
DRAWS = 120


def study(rng, counts):
    """Genes x samples, the groups and a covariate."""
    group = np.arange(N_SAMPLES) % 2
    logs = rng.normal(8, 1.5, (N_GENES, 1)) + rng.normal(0, 0.3, (N_GENES, N_SAMPLES))
    logs[:5] += group
    values = np.round(2**logs) if counts else logs.round(2)
    values[[3, 40], [0, N_SAMPLES - 1]] = np.nan
    return values, np.array(["base", "case"])[group], rng.normal(7, 1, N_SAMPLES).round(1)


class Dialect:
    """Random habits of saving a table. `doubtful` lists those that leave a second reading."""

    def __init__(self, rng):
        self.rng, self.habits, self.doubtful = rng, [], []

    def has(self, habit, chance=0.2, doubtful=False):
        if found := self.rng.random() < chance:
            (self.doubtful if doubtful else self.habits).append(habit)
        return found

    def pick(self, *choices):
        self.habits.append(choices[self.rng.integers(len(choices))])
        return self.habits[-1]

    def matrix(self, values, ids):
        genes = [f"g{number}" for number in range(N_GENES)]
        if self.has("-999", 0.05, doubtful=True):
            values = np.nan_to_num(values, nan=-999)
        if not ids[0].isdigit():
            ids = list(map(self.pick("{}", "{}", "/runs/{}.bam", "{}_Aligned.out.bam").format, ids))
        if self.has("samples in rows"):
            return pd.DataFrame(values.T, ids, genes).reset_index(names="sample")
        table = pd.DataFrame(values, genes, ids).reset_index(names=self.pick("gene", "ID", "Protein IDs"))
        if self.has("Length"):
            table.insert(1, "Length", self.rng.integers(200, 9000, N_GENES))
        if self.has("unknown annotation"):
            table["sites"] = self.rng.choice(["4", "4;5", "12"], N_GENES)
        if self.has("descriptions"):
            notes = self.rng.choice(["5' end, long", 'a "b" c', '3" tail', "two\nlines", "x; y"], N_GENES)
            table.insert(self.pick(1, table.shape[1]), "about", notes)
        return table

    def sheet(self, ids, group, quality):
        table = pd.DataFrame({self.pick("sample", "Sample ID", "mouse"): ids, "group": group, "rin": quality})
        if self.has("IDs last"):
            table = table.iloc[:, ::-1]
        if self.has("run order", 0.15, doubtful=ids[0].isdigit()):
            table["run"] = self.rng.permutation(N_SAMPLES) + 1
        return table.iloc[self.rng.permutation(N_SAMPLES)].reset_index(drop=True)

    def save(self, table, stem, has_numbered_samples):
        form = self.pick("txt", "txt", "txt", "txt", "txt", "txt", "txt.gz", "parquet", "frame", "xlsx")
        path = stem.with_suffix(f".{form}")
        if form == "frame":
            return table
        if form == "parquet":
            table.to_parquet(path)
        elif form == "xlsx":
            table.to_excel(path, index=False, startrow=self.pick(0, 3), startcol=self.pick(0, 2))
        else:
            content = self.text(table, has_numbered_samples).encode(self.pick("utf-8", "utf-8-sig"))
            path.write_bytes(gzip.compress(content) if form.endswith("gz") else content)
        return path

    def text(self, table, has_numbered_samples):
        delimiter, missing = self.pick("\t", ",", ";"), self.pick("", "NA", "NaN", "#N/A")
        mark = "," if delimiter != "," and self.has("decimal comma", 0.3) else "."
        grouping = "," * self.has("thousands", 0.05, doubtful=True)

        def cell(value):
            if not isinstance(value, float):
                return value
            digits = f"{value:{grouping}g}".translate(str.maketrans(".,", ",." if mark == "," else ".,"))
            return missing if np.isnan(value) else digits

        header, rows = list(table), [list(map(cell, row)) for row in table.to_numpy(dtype=object)]
        if self.has("row numbers", doubtful=has_numbered_samples):
            header, rows = ["", *header], [[number, *row] for number, row in enumerate(rows, 1)]
        if header[0] in ("", "gene") and self.has("short header", 0.4):
            header = header[1:]
        elif self.has("# before the header", 0.1):
            header[0] = f"#{header[0]}" if header[0] in ("sample", "ID") else header[0]
        if self.has("rows end in a delimiter"):
            rows = [[*row, ""] for row in rows]
        if self.has("empty rows"):
            rows.insert(3, [""] * self.pick(0, len(rows[0])))
        above = self.pick([], [], [["My study"], []], [["# saved today"]], [["#note"] * len(header)])
        text = io.StringIO()
        quoting = self.pick(csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
        writer = csv.writer(
            text, delimiter=delimiter, lineterminator=self.pick("\n", "\r\n"), quoting=quoting
        )
        writer.writerows([*above, header, *rows])
        return text.getvalue()


def analysed(matrix, sheet):
    prepared = prepare(matrix, sheet, test="group", adjust="rin")
    study = prepared.study
    return list(prepared.genes), np.column_stack([study.expression, study.tested, prepared.sheet["rin"]])


@pytest.mark.parametrize("counts", [False, True])
def test_every_dialect_gives_the_same_study_or_a_refusal(tmp_path, counts):
    rng = np.random.default_rng(int(counts))
    values, group, quality = study(rng, counts)
    names = [f"s{number}" for number in range(N_SAMPLES)]
    obs = pd.DataFrame({"group": group, "rin": quality}, names)
    genes, expected = analysed(pd.DataFrame(values, [f"g{n}" for n in range(N_GENES)], names), obs)
    for draw in range(DRAWS // 2):
        dialect = Dialect(rng)
        ids = [dialect.pick("s{}", "{}", "0{}", "A-{}")] * N_SAMPLES
        ids = [pattern.format(number) for number, pattern in enumerate(ids, 1)]
        tables = {"m": dialect.matrix(values, ids), "s": dialect.sheet(ids, group, quality)}
        saved = [
            dialect.save(table, tmp_path / f"{name}{draw}", ids[0] == "1") for name, table in tables.items()
        ]
        try:
            found = analysed(*saved)
        except InputError as error:
            assert dialect.doubtful and "--" in str(error), (draw, dialect.habits, error)
        else:
            assert found[0] == genes, (draw, dialect.habits)
            np.testing.assert_allclose(found[1], expected, rtol=1e-12, err_msg=str((draw, dialect.habits)))


@pytest.mark.parametrize("counts", [False, True])
def test_prepare_gives_the_same_study_for_anndata_and_data_frames(counts):
    anndata = pytest.importorskip("anndata")
    values, group, quality = study(np.random.default_rng(int(counts)), counts)
    matrix = pd.DataFrame(values).rename(index="g{}".format, columns="s{}".format)
    obs = pd.DataFrame({"group": group, "rin": quality}, matrix.columns)
    actual, expected = analysed(anndata.AnnData(matrix.T, obs), None), analysed(matrix, obs)
    assert actual[0] == expected[0]
    np.testing.assert_allclose(actual[1], expected[1], rtol=1e-12)
