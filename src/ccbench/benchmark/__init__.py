"""The workflow's side: config, plan, jobs, claims and report. Nothing here imports Snakemake."""
