"""Projects, their runs and their review."""
