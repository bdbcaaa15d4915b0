"""`ccbench.factors`."""
