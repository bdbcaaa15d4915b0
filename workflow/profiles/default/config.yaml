# Loaded for every run, under `--profile slurm` too, where its keys win. Keep here only what suits both.
cores: all
scheduler: greedy
rerun-incomplete: true
show-failed-logs: true
quiet: [reason, host]  # not `rules`, which hides failed jobs too
# Slurm's executor forgets its jobs, and waits for ever, once a round of status checks has used up its attempts.
# These stand here so that they hold under your own cluster profile too.
slurm-status-attempts: 1000000
max-status-checks-per-second: 0.5
