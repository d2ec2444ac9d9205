"""The pages of a grouping."""
