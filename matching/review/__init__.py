"""Reviewing a matching run: its clusters as they stand, and the decisions that change them."""
