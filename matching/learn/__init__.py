"""Pages that learn from a table: its profile, discovery, and corrections that flow back into a draft."""
