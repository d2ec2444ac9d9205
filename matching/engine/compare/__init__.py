"""How two rows score under a rule."""
