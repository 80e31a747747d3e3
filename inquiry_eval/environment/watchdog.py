"""Stops a guide that loops without ever yielding a move."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from inquiry_eval import limits


class Stuck(BaseException):
    """Not an Exception, so that a guide's own `except Exception` cannot swallow it."""


def _interrupt(*_: object) -> None:
    raise Stuck


@contextmanager
def watchdog() -> Iterator[None]:
    """Raises `Stuck` after too much CPU time. Signals reach only the main thread, and not on Windows."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGVTALRM, _interrupt)
    timer = signal.setitimer(signal.ITIMER_VIRTUAL, limits.GUIDE_CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, *timer)
        signal.signal(signal.SIGVTALRM, handler)
