"""Knowledge bases: domains, composites and matching rules."""
