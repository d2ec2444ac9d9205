"""Share chunks of work among threads, and tell the caller how far along it is."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Any, Self

from tabular.errors import InputError

# Called with the stage and the share of the whole job that is done. To cancel the job, raise from it.
Progress = Callable[[str, float], None]
# Does what `Work.spread` says, with the help of other processes.
Spreader = Callable[[Callable[[Any], Any], Iterable[Any], "Work"], Iterator[Any]]


@dataclass(frozen=True)
class Work:
    """A stretch of a job. Results come back in the order of their chunks, so threads never change an outcome."""

    progress: Progress = lambda stage, share: None
    threads: int | None = None
    spreader: Spreader | None = None
    stage: str = ""
    start: float = 0.0
    end: float = 1.0

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads < 1:
            raise InputError(f"The number of threads must be at least 1, not {self.threads}.")

    @property
    def thread_count(self) -> int:
        return self.threads or os.process_cpu_count() or 1

    def part(self, start: float, end: float, stage: str | None = None) -> Self:
        """The stretch between two shares of this one, which is announced as begun."""
        part = replace(self, stage=stage or self.stage, start=self._at(start), end=self._at(end))
        part.report(0)
        return part

    def report(self, share: float) -> None:
        self.progress(self.stage, self._at(share))

    def map[Chunk, Result](self, function: Callable[[Chunk], Result], chunks: Iterable[Chunk]) -> Iterator[Result]:
        """Chunks are drawn as threads come free. Where their number is not known, their maker reports the progress."""
        total = len(chunks) if isinstance(chunks, Sized) else 0
        if total == 1:
            yield from map(function, chunks)
            return
        pool = ThreadPoolExecutor(self.thread_count)
        try:
            # Only a few chunks run ahead, which bounds both the results held and the wait after a cancel.
            submitted = (pool.submit(function, chunk) for chunk in chunks)
            ahead = deque(islice(submitted, 4 * self.thread_count))
            for done in count(1):
                if not ahead:
                    break
                yield ahead.popleft().result()
                ahead.extend(islice(submitted, 1))
                if total:
                    self.report(done / total)
        finally:
            pool.shutdown(cancel_futures=True)

    def spread[Chunk, Result](self, function: Callable[[Chunk], Result], chunks: Iterable[Chunk]) -> Iterator[Result]:
        """As `map`, for results that add up to a set: they come in any order, and some may come twice.

        Other machines may take chunks, so the function, the chunks and the results must all pickle.
        """
        return self.spreader(function, chunks, self) if self.spreader else self.map(function, chunks)

    def run[Chunk](self, function: Callable[[Chunk], None], chunks: Iterable[Chunk]) -> None:
        deque(self.map(function, chunks), maxlen=0)

    def both[First, Second](self, first: Callable[[], First], second: Callable[[], Second]) -> tuple[First, Second]:
        """Two steps that each use one core, side by side. The first's error comes first."""
        if self.thread_count == 1:
            return first(), second()
        with ThreadPoolExecutor(1) as pool:
            other = pool.submit(second)
            return first(), other.result()

    def _at(self, share: float) -> float:
        return self.start + share * (self.end - self.start)


def slices(total: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]
