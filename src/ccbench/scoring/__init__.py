"""Fitting methods to simulated datasets, and scoring them against the truth."""
