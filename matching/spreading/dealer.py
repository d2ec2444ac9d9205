"""The side of the worker that has the job. It works through the chunks, and deals some out in shares as it goes.

It never waits. Once its own chunks are done it does each share that has not come back, whoever has it. So a helper
that is busy, slow or dead, or a request that is lost, costs time and nothing else.
"""

import logging
import pickle
import secrets
import shutil
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from statistics import fmean
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import Error, connection
from kombu.exceptions import OperationalError as BrokerError

from matching import workers
from matching.engine.work import Work, slices
from matching.models import Share
from matching.spreading import parcels

ALONE_SECONDS = 1.0  # A job that compares for less is not worth handing out, nor is a stage of a fifth of this.
SHARE_SECONDS = 0.3  # Long beside the cost of dealing it, and short enough that all finish together.
MOST_CHUNKS_PER_THREAD = 256  # In a share, because the next chunks may be far slower than the last.
OPEN_PER_WORKER = 2
PARTS_OF_A_SHARE = 4
LOOK_SECONDS = 0.1
INVITE_SECONDS = 0.5

logger = logging.getLogger(__name__)


class Spreader:
    """What `Work.spread` calls, for the job that has this folder."""

    def __init__(self, home: Path):
        self.home, self.alone_for = home, ALONE_SECONDS

    def __call__(self, function: Callable[[Any], Any], chunks: Iterable[Any], work: Work) -> Iterator[Any]:
        start, folder = time.monotonic(), self.home / f"shares-{secrets.token_hex(4)}"
        dealer = _Dealer(folder, function, work, start + max(self.alone_for, ALONE_SECONDS / 5))
        try:
            yield from dealer.results(chunks)
        finally:
            dealer.clear_up()
            self.alone_for -= time.monotonic() - start


class _Dealer:
    """Deals one stage's chunks, once the stage has lasted until `begin`."""

    def __init__(self, folder: Path, function: Callable[[Any], Any], work: Work, begin: float):
        self.folder, self.function, self.work = folder, function, work
        self.name = folder.relative_to(settings.DATA_DIR).as_posix()
        self.shares = Share.objects.filter(folder=self.name)
        self.threads = work.thread_count
        self.out: dict[int, list[Any]] = {}  # The chunks of each share that has not come back.
        self.dealt = self.returned = self.others = self.open = 0
        self.arrived: deque[Any] = deque()
        self.chunk_seconds: deque[float] = deque(maxlen=64)
        self.saved_seconds = 1.0  # Work handed out, less the time that took. Slow storage uses it up.
        self.next_look = self.next_invitation = begin

    def results(self, chunks: Iterable[Any]) -> Iterator[Any]:
        for own in chain([self._kept(self._reported(chunks))], self._taken_back()):
            # No result is dropped, even of a share that came back meanwhile: a function may skip what it has met.
            for result in self.work.map(self._timed, own):
                yield result
                yield from self._arrivals()
        yield from self._arrivals()

    def clear_up(self) -> None:
        if not self.dealt:
            return
        logger.info("%s: helpers did %d of %d shares.", self.work.stage, self.returned, self.dealt)
        with _outages_ignored():
            self.shares.delete()
        with suppress(OSError):
            # Renamed first, so that no late helper can add a file and keep the folder alive.
            shutil.rmtree(self.folder.rename(self.folder.with_suffix(".over")))

    def _reported(self, chunks: Iterable[Any]) -> Iterator[Any]:
        for drawn, chunk in enumerate(chunks):
            if isinstance(chunks, Sized):
                self.work.report(drawn / len(chunks))
            yield chunk

    def _timed(self, chunk: Any) -> Any:
        start = time.perf_counter()
        result = self.function(chunk)
        self.chunk_seconds.append(time.perf_counter() - start)
        return result

    def _kept(self, chunks: Iterator[Any]) -> Iterator[Any]:
        """The chunks that this worker does itself. Between them it keeps shares open for the others."""
        for chunk in chunks:
            yield chunk
            if self.chunk_seconds and time.monotonic() >= self.next_look:
                with _outages_ignored():
                    self._look()
                    self._invite()
                    for _ in range(OPEN_PER_WORKER * self.others - self.open):
                        self._deal(chunks)

    def _taken_back(self) -> Iterator[list[Any]]:
        """The shares that are still out, a few chunks at a time, since a helper may return one at any moment."""
        while self.out:
            number = min(self.out)
            with _outages_ignored():
                number = self._take_open_share() or number
            share = self.out[number]
            for part in slices(len(share), max(self.threads, len(share) // PARTS_OF_A_SHARE)):
                with _outages_ignored():
                    self._look()
                if number not in self.out:
                    break
                yield share[part]
            self.out.pop(number, None)

    def _take_open_share(self) -> int | None:
        """The latest, since helpers start from the earliest."""
        waiting = self.shares.filter(state=Share.State.OPEN, number__in=list(self.out))
        for share in waiting.order_by("-number"):
            if waiting.filter(pk=share.pk).update(state=Share.State.TAKEN):
                return share.number
        return None

    def _look(self) -> None:
        """Collect the shares that are done, and count those that are open."""
        self.next_look = time.monotonic() + LOOK_SECONDS
        states = dict(self.shares.values_list("number", "state")) if self.out else {}
        self.open = sum(state == Share.State.OPEN for state in states.values())
        done = [number for number, state in states.items() if state == Share.State.DONE]
        for number in self.out.keys() & done:
            try:
                self.arrived.extend(parcels.read(parcels.results_file(self.folder, number)))
            except (OSError, EOFError, pickle.UnpicklingError) as error:
                logger.warning("A helper's results cannot be read, so its share will be done again: %s", error)
                continue
            del self.out[number]
            self.returned += 1
            parcels.chunks_file(self.folder, number).unlink()
            parcels.results_file(self.folder, number).unlink()
        if done:
            self.shares.filter(number__in=done).delete()

    def _arrivals(self) -> Iterator[Any]:
        while self.arrived:
            yield self.arrived.popleft()

    def _invite(self) -> None:
        """Each free worker is asked on its own queue, and only once, so requests never pile up ahead of jobs."""
        if time.monotonic() < self.next_invitation or self.saved_seconds < 0:
            return
        self.next_invitation = time.monotonic() + INVITE_SECONDS
        others = workers.alive().exclude(name=workers.NAME)
        self.others = len(others)
        for other in others:
            if other.is_free and others.filter(name=other.name, is_free=True).update(is_free=False):
                current_app.send_task("matching.tasks.help_out", queue=other.name, retry=False)

    def _deal(self, chunks: Iterator[Any]) -> None:
        each = max(fmean(self.chunk_seconds.copy()), SHARE_SECONDS / MOST_CHUNKS_PER_THREAD)
        size = self.threads * max(1, round(SHARE_SECONDS / each))
        if self.saved_seconds < 0 or not (share := list(islice(chunks, size))):
            return
        number = self.dealt = self.dealt + 1
        self.out[number] = share
        if number == 1:
            self.folder.mkdir()
            parcels.write(self.folder / parcels.FUNCTION, self.function)
        start = time.perf_counter()
        parcels.write(parcels.chunks_file(self.folder, number), share)
        Share.objects.create(folder=self.name, number=number)
        self.saved_seconds += each * len(share) / self.threads - (time.perf_counter() - start)


@contextmanager
def _outages_ignored() -> Iterator[None]:
    """Without the database or the broker nobody can help, but the job goes on."""
    try:
        yield
    except BrokerError as error:
        logger.warning("Cannot ask other workers for help: %s", error)
    except Error:
        connection.close()  # The next look reconnects.
