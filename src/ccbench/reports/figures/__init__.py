"""Figures. They draw the tables that they are given and compute no statistic."""
