"""Unattended runs: read the source afresh, check it, run the project, check the result, and write it."""
