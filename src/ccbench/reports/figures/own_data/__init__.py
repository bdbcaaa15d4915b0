"""Figures for the reports on a user's own data. Each function returns a PNG image."""
