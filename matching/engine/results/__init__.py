"""What a run gives its user, and what lasts to the next."""
