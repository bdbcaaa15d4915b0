"""`ccbench.scan`."""
