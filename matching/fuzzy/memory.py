"""Keeping what is slow to work out in this process's memory."""

import threading
from collections.abc import Callable
from functools import lru_cache, wraps

from matching.models import Run


def remembered[*More, Result](size: int) -> Callable[[Callable[[Run, *More], Result]], Callable[[Run, *More], Result]]:
    """An `lru_cache` for a function of a run, in which a second caller waits for the first one's answer."""

    def decorate(function: Callable[[Run, *More], Result]) -> Callable[[Run, *More], Result]:
        @lru_cache(maxsize=size)
        def slot(*key: object) -> tuple[threading.Lock, list[Result]]:
            return threading.Lock(), []

        @wraps(function)
        def call(run: Run, *more: *More) -> Result:
            lock, answer = slot(run.folder, run.created, *more)
            with lock:
                if not answer:
                    answer.append(function(run, *more))
            return answer[0]

        return call

    return decorate
