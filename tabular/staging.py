"""Replacing files so that a failed write leaves the earlier ones whole."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import polars as pl

from tabular.errors import InputError


@contextmanager
def staged(folder: Path, stale: Iterable[str] = ()) -> Iterator[Path]:
    """Gives an empty folder. On success its files replace their namesakes in `folder`, and the stale ones go."""
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        with ExitStack() as cleanup:
            cleanup.callback(_remove_if_empty, created)
            folder.mkdir(parents=True, exist_ok=True)
            stage = Path(tempfile.mkdtemp(prefix=".matchwell-", dir=folder))
            cleanup.callback(shutil.rmtree, stage, ignore_errors=True)
            yield stage
            _swap(stage, folder, stale)
    except (OSError, pl.exceptions.ComputeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Could not write to '{folder}': {cause}. Nothing there was changed.") from error


def _swap(stage: Path, folder: Path, stale: Iterable[str]) -> None:
    new = sorted(path.name for path in stage.iterdir())
    old = [name for name in sorted({*new, *stale}) if (folder / name).is_file()]
    for name in set(new).intersection(old):
        shutil.copymode(folder / name, stage / name)  # A result that its owner made private stays private.
    if len(new) == 1 and set(old) <= set(new):
        (stage / new[0]).replace(folder / new[0])
        return
    # Not inside the stage: should even the way back fail, the earlier files must outlive the clean-up.
    earlier = Path(tempfile.mkdtemp(prefix=".matchwell-earlier-", dir=folder))
    moves = [(folder / name, earlier / name) for name in old] + [(stage / name, folder / name) for name in new]
    with ExitStack() as undo:
        undo.callback(earlier.rmdir)
        for source, target in moves:
            source.replace(target)
            undo.callback(target.replace, source)
        undo.pop_all()
    shutil.rmtree(earlier, ignore_errors=True)


def _remove_if_empty(folders: list[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
