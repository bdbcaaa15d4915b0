"""Numerical building blocks. Nothing here knows of methods, files or simulations."""
