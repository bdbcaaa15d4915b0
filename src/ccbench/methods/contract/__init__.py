"""What every method promises. The test suite and `ccbench methods --check` both run these checks."""
