"""From links and decisions to clusters."""
