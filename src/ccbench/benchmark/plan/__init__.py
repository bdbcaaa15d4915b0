"""From a config to the workflow's jobs."""
