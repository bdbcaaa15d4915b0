#!/usr/bin/env bash
# Start a one-node Slurm on loopback, run a small benchmark through it, and check it against a local run.
# Needs root and Debian's slurmctld, slurmd, slurm-client and munge. Its configuration, key, ports and state are its own, so an
# existing Slurm or MUNGE is left alone. Run it from the checkout's root: uv run scripts/slurm_check.sh
set -euo pipefail

[ "$(id -u)" = 0 ] || { echo "This check starts Slurm's daemons, so it needs root." >&2; exit 1; }
for program in slurmctld slurmd srun munged mungekey ccbench; do
    command -v "$program" >/dev/null || { echo "$program is not on the PATH." >&2; exit 1; }
done

folder=$(mktemp -d /tmp/ccbench-slurm.XXXXXX)
chmod 755 "$folder"  # MUNGE insists that everyone can reach its socket
export SLURM_CONF=$folder/slurm.conf
daemons=()
stop() {
    status=$?
    [ "${#daemons[@]}" -lt 3 ] || timeout 10 scancel --user root 2>/dev/null || true
    [ "${#daemons[@]}" = 0 ] || kill "${daemons[@]}" 2>/dev/null || true
    wait
    [ "$status" = 0 ] || find "$folder" -name "*.log" -size +0 -exec tail -n 20 {} + >&2
    rm -rf "$folder"
}
trap stop EXIT

read -r controller_port node_port < <(python -c '
import socket
servers = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(server.getsockname()[1] for server in servers))')
host=$(hostname -s)
mkdir "$folder"/{state,spool,run,bin}
# Inside a job Snakemake clears every SLURM_ variable before it calls srun, so this one brings its own.
printf '#!/bin/sh\nSLURM_CONF=%s exec %s "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$folder/bin/srun"
chmod +x "$folder/bin/srun"
PATH=$folder/bin:$PATH
cat >"$SLURM_CONF" <<CONF
ClusterName=ccbench
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$folder/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000
PartitionName=main Nodes=ALL Default=YES State=UP
CONF

wait_until() {
    for _ in $(seq 60); do eval "$1" && return; sleep 0.5; done
    echo "Gave up waiting until: $1" >&2
    return 1
}
mungekey --create --keyfile "$folder/munge.key"
munged --foreground --key-file "$folder/munge.key" --socket "$folder/munge.socket" \
    --pid-file "$folder/munged.pid" --seed-file "$folder/munged.seed" 2>"$folder/munged.log" &
daemons+=($!)
wait_until '[ -S "$folder/munge.socket" ]'
slurmctld -D -c >"$folder/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D >"$folder/slurmd.log" 2>&1 &
daemons+=($!)
wait_until '[ "$(sinfo --noheader --format %T 2>/dev/null)" = idle ]'

cd "$folder/run"
cat >mine.py <<'PYTHON'
import numpy as np
from ccbench.study import Factors


def fit(study, k):
    return Factors(np.linalg.svd(study.centred(), full_matrices=False)[0][:, :k])
PYTHON
echo 'fit <- function(Y, x, covariates, k) list(factors = prcomp(Y, scale. = TRUE)$x[, 1:k])' >theirs.R
cat >ccbench.yaml <<'CONFIG'
run: [correlated]
samples: 40
genes: 300
replicates: 3
formats: [png]
experiments:
  correlated:
    grid: {k: 3, sigma_u2: 0.05, rho2: [0, 0.5]}
methods:
  - oracle
  - sva
  - isva
  - logo
  - {name: mine, python: "mine.py:fit"}
CONFIG
if command -v Rscript >/dev/null; then echo "  - {name: theirs, r: theirs.R}" >>ccbench.yaml; fi
ccbench run local/figures/dahl-fig4.png local/metrics.parquet --config outdir=local
# The two waits are shortened only to save time here.
timeout 600 ccbench run "on the cluster"/{figures/dahl-fig4.png,metrics.parquet} --profile slurm \
    --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2 --config "outdir=on the cluster"

finished=$(squeue --noheader --states COMPLETED | wc -l)
planned=$(find local/work/fits -name "*.npz" | wc -l)
[ "$finished" = "$planned" ] || { echo "Slurm completed $finished jobs, not the $planned fitting jobs." >&2; exit 1; }
python - <<'PYTHON'
import pandas as pd
import yaml

runs = ("local", "on the cluster")
methods = {each if isinstance(each, str) else each["name"] for each in yaml.safe_load(open("ccbench.yaml"))["methods"]}
local, cluster = (pd.read_parquet(f"{run}/metrics.parquet").drop(columns="seconds") for run in runs)
assert len(local) == 24 * len(methods) and local["error"].isna().all()
pd.testing.assert_frame_equal(local, cluster, check_exact=True)
assert all(set(pd.read_table(f"{run}/figures/dahl-fig4.tsv")["method"]) == methods for run in runs)
print(f"Slurm and a local run agree on all {len(local)} rows of metrics, and Figure 4 shows {sorted(methods)}.")
PYTHON
