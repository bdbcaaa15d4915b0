"""Testing many markers against every gene. docs/scan.md has the derivation."""
