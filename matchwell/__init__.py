"""Matchwell: knowledge-base matching, fuzzy lookup and fuzzy grouping."""
