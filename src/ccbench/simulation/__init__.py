"""Simulated datasets with a known truth, and the bias theory."""
