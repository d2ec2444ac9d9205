"""Fuzzy grouping as a kind of project."""
