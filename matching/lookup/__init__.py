"""Fuzzy lookup as a kind of project."""
