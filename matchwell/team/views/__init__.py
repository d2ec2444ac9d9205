"""A team's pages."""
