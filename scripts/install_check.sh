#!/usr/bin/env bash
# Install ccbench without extras in an empty directory, then run a small benchmark and each data command.
#   scripts/install_check.sh 3.15                    a wheel built from this checkout
#   scripts/install_check.sh 3.14 git+file://$PWD    any other requirement that pip accepts
set -euo pipefail

python_version=${1:?usage: install_check.sh PYTHON_VERSION [REQUIREMENT]}
package=${2:-}
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
if [ -z "$package" ]; then
    uv build --quiet --out-dir "$work_directory/dist" "$(dirname "$0")/.."
    package=$(echo "$work_directory"/dist/*.whl)
fi

cd "$work_directory"
uv venv --quiet --python "$python_version" environment
uv pip install --quiet --compile-bytecode --python environment/bin/python "$package"
PATH=$work_directory/environment/bin:$PATH
run_ccbench() { ccbench "$@" >log 2>&1 || { cat log; exit 1; }; }

run_ccbench init
run_ccbench run --dry-run --profile slurm --configfile paper.yaml
cat >mine.py <<'PYTHON'
from typing import TYPE_CHECKING

import numpy as np
from ccbench.study import Factors

if TYPE_CHECKING:
    from ccbench.study import Study


def fit(study: Study, k: int) -> Factors:
    return Factors(np.linalg.svd(study.centred(), full_matrices=False)[0][:, :k])
PYTHON
cat >small.yaml <<'CONFIG'
run: [correlated]
samples: 30
genes: 200
replicates: 2
methods: [oracle, logo, {name: mine, python: "mine.py:fit"}]
CONFIG
run_ccbench run --configfile small.yaml
run_ccbench run --configfile small.yaml --report snakemake.html
test -s results/figures/dahl-fig4.pdf
grep -q mine results/figures/dahl-fig4.tsv

run_ccbench example --out example
expression=example/simulated_expression.tsv
samples=example/simulated_samples.tsv
python - "$expression" <<'PYTHON'
import sys

import numpy as np
import pandas as pd

sample_ids = pd.read_table(sys.argv[1], index_col=0).columns
rng = np.random.default_rng(0)
dosages = pd.DataFrame(rng.binomial(2, 0.4, (20, len(sample_ids))), columns=sample_ids)
dosages.rename("rs{}".format).to_csv("genotypes.tsv", sep="\t", index_label="marker")
covariates = pd.DataFrame(rng.normal(size=(2, len(sample_ids))), ["pc1", "pc2"], sample_ids)
covariates.to_csv("covariates.tsv", sep="\t", index_label="ID")
PYTHON
run_ccbench associate "$expression" "$samples" --test group --out default
test -s default/results.tsv -a -s default/report.html
run_ccbench associate "$expression" "$samples" --test group --method mine.py --k 3 --out associate
run_ccbench audit "$expression" "$samples" --test group --methods none,pca --k 2 --genes 300 --replicates 5 \
    --cores 2 --out audit
run_ccbench factors "$expression" --covariates covariates.tsv --method peer --k 2 --out factors
run_ccbench scan "$expression" genotypes.tsv --covariates covariates.tsv --threshold 0.001 --out scan
python - <<'PYTHON'
import json
from pathlib import Path

import pandas as pd

assert pd.read_parquet("results/metrics.parquet")["error"].isna().all()
for command, expected in {
    "associate": {"method": "mine.py", "k": 3},
    "audit": {"methods": ["none", "pca"], "k": 2, "genes": 300, "replicates": 5},
    "factors": {"method": "peer", "k": 2},
    "scan": {"threshold": 0.001},
}.items():
    settings = json.loads(Path(command, "run.json").read_text())["settings"]
    assert {name: settings[name] for name in expected} == expected, (command, settings)
assert pd.read_table("default/results.tsv")["p"].between(0, 1).all()
assert list(pd.read_table("factors/covariates.tsv", index_col=0).index) == ["pc1", "pc2", "factor1", "factor2"]
assert len(pd.read_parquet("scan/pairs.parquet")) > 0
PYTHON

# Without anndata, an h5ad file gives exit status 2 and one line that says what to install.
touch matrix.h5ad
exit_status=0
ccbench associate matrix.h5ad matrix.h5ad --test group --out h5ad >log 2>&1 || exit_status=$?
if [ "$exit_status" != 2 ] || [ "$(wc -l <log)" != 1 ] || ! grep -q "pip install anndata" log; then
    cat log
    exit 1
fi
echo "$(basename "$package") works on $(python --version)."
