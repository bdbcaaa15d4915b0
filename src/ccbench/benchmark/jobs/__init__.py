"""One module per kind of job. Each has `run(spec, layout)`."""
