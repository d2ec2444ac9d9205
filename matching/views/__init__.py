"""The pages that every kind of project shares."""
