"""One module for each kind of source. Callers use `tabular.read`, which imports only the one that it needs."""
