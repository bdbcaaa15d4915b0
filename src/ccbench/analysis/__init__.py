"""Analyses of a user's own matrix and sample sheet."""
