"""Applying a knowledge base to a table's values, and learning from them: cleansing, discovery and profiling."""
