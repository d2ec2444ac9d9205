#!/usr/bin/env python
"""Django's own commands, on the same data folder as `matchwell serve`."""

from django.core.management import execute_from_command_line

from matchwell import data_folder
from matchwell.startup import start_django

if __name__ == "__main__":
    data_folder.prepare()
    start_django()
    execute_from_command_line()
