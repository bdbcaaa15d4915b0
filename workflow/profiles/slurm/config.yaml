executor: slurm
jobs: 100
latency-wait: 60
retries: 2  # each retry asks for more memory and time
keep-going: true
local-cores: 2  # tables and figures are made on the submitting host
# Works with or without accounting. Where Slurm's MinJobAge is under 200 seconds, use sacct.
slurm-status-command: squeue

# Jobs size their own memory and time. Name your account and partition here, if your cluster needs them:
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
