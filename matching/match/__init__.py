"""Matching as a kind of project."""
