"""Figures, pages and terminal text. They show the tables that they are given."""
