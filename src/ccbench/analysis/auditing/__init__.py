"""`ccbench.audit`."""
