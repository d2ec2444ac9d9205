"""The pages of a lookup, and of stored indexes."""
