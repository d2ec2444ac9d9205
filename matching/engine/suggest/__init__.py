"""Rules that write themselves: from a table alone, or with a steward's decisions."""
