from ccbench.benchmark.store.layout import DATASET_TABLES


rule fit_cache:
    """Make the folder in which jobs cache their fits. `--forceall` reruns this, which empties it."""
    output:
        directory(local(str(LAYOUT.cache))),
    log:
        files([LAYOUT.log("fit", "cache")]),
    localrule: True
    conda:
        "../envs/jobs.yaml"
    shell:
        "mkdir {output:q} 2> {log:q}"


rule fit:
    """Take blocks of replicates through every method."""
    input:
        from_plan(inputs, "fit"),
    output:
        files([LAYOUT.fits("{name}")]),
    log:
        files([LAYOUT.log("fit", "{name}")]),
    conda:
        "../envs/jobs.yaml"
    resources:
        mem_mb=request("mem_mb", "fit"),
        runtime=request("minutes", "fit"),
    params:
        command=from_plan(command, "fit"),
        spec=from_plan(lambda job: job.argument, "fit"),
        message=from_plan(lambda job: job.message, "fit"),
    message:
        "{params.message}"
    shell:
        RUN_JOB


rule dataset:
    """Write one simulated dataset, on request."""
    input:
        from_plan(inputs, "dataset"),
    output:
        files(LAYOUT.dataset_table("{name}", table) for table in DATASET_TABLES),
    log:
        files([LAYOUT.log("dataset", "{name}")]),
    localrule: True
    conda:
        "../envs/jobs.yaml"
    resources:
        local_jobs=1,
    params:
        command=from_plan(command, "dataset"),
        spec=from_plan(lambda job: job.argument, "dataset"),
    message:
        "Writing dataset {wildcards.name}"
    shell:
        RUN_JOB
