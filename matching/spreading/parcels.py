"""The files that pass between the worker that has a job and those that help it.

They are pickles, so workers trust the data folder, as they do for the secret key. No upload is ever stored among them.
The database says when a file is whole, so none is looked for before it exists: a network drive would remember the miss.
"""

import pickle
from importlib.metadata import version
from pathlib import Path
from typing import Any

FUNCTION = "function"
_VERSION = version("matchwell").encode() + b"\n"


def chunks_file(folder: Path, number: int) -> Path:
    return folder / f"{number}.chunks"


def results_file(folder: Path, number: int) -> Path:
    return folder / f"{number}.results"


def write(path: Path, content: object) -> None:
    with path.open("wb") as file:
        file.write(_VERSION)
        pickle.dump(content, file, pickle.HIGHEST_PROTOCOL)


def read(path: Path) -> Any:
    with path.open("rb") as file:
        if file.readline() != _VERSION:
            raise pickle.UnpicklingError(f"{path} is from another version of Matchwell, which may score differently.")
        return pickle.load(file)
