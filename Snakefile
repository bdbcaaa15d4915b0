# Lets `snakemake` run from the checkout's root. The workflow itself is workflow/Snakefile.

workflow.include("workflow/Snakefile", overwrite_default_target=True)
