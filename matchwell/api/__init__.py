"""The jobs as Python functions. The commands call these too."""
