"""Spreading one large job over many workers. docs/workers.md describes it."""
