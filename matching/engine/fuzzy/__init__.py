"""Fuzzy lookup and fuzzy grouping: short compositions of the engine's standardiser, comparer and gram index."""
