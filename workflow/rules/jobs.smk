# Each other job of the plan gets its own rule, named KIND_NAME or KIND, such as `figure_dahl-fig4` or `estimate`.
for job in PLAN.all():
    if job.kind != "fit":

        rule:
            name:
                job.kind if job.name == job.kind else f"{job.kind}_{job.name}"
            input:
                from_plan(inputs, job.kind, job.name),
            output:
                results(job),
            log:
                files([LAYOUT.log(job.kind, job.name)]),
            localrule: job.local
            conda:
                "../envs/jobs.yaml"
            threads: job.threads
            resources:
                mem_mb=request("mem_mb", job.kind, job.name),
                runtime=request("minutes", job.kind, job.name),
                local_jobs=int(job.local),
            params:
                command=from_plan(command, job.kind, job.name),
                spec=from_plan(lambda job: job.argument, job.kind, job.name),
                message=from_plan(lambda job: job.message, job.kind, job.name),
            message:
                "{params.message}"
            shell:
                RUN_JOB
