"""The pages of a matching project."""
