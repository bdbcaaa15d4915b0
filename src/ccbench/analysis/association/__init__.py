"""`ccbench.associate`."""
