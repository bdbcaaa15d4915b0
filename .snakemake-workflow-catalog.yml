# For Snakemake's workflow catalog. config/README.md describes the settings.
usage:
  mandatory-flags:
    desc: Install the ccbench package beside Snakemake first, since the workflow imports it.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
