"""A file command while it works."""

import atexit
import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def shown_progress() -> Iterator[Callable[[str, float], None]]:
    """The callback for a job's progress, drawn as a bar on a terminal. Import the engine inside this block."""
    gc.disable()  # Collecting slows the imports by a third, and the job's memory is in arrays, which need none.
    atexit.register(gc.freeze)  # Nor does the exit need a last collection.
    if not sys.stderr.isatty():
        yield lambda stage, share: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting (the first run compiles for a minute or two)", total=1)
        yield lambda stage, share: bar.update(task, description=stage, completed=share)
