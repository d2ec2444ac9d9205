#!/usr/bin/env python
"""Django's own commands, on the same data folder as `matchwell serve`."""

import sys

from django.core.management import execute_from_command_line

from matchwell import data_folder
from matchwell.startup import start_django
from tabular.errors import InputError

if __name__ == "__main__":
    try:
        data_folder.prepare()
        start_django()
    except InputError as error:
        sys.exit(str(error))
    execute_from_command_line()
