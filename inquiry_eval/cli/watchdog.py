"""Stops a guide that loops and never yields. It takes a signal, so only our own command may use it."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from inquiry_eval import limits
from inquiry_eval.errors import InquiryError


class _Stuck(BaseException):
    """Not an Exception, so that a guide's own `except Exception` cannot swallow it."""


def _interrupt(*_: object) -> None:
    raise _Stuck


@contextmanager
def watchdog() -> Iterator[None]:
    """Raises `InquiryError` after too much CPU time. Windows has no such timer."""
    if not hasattr(signal, "setitimer"):
        yield
        return
    earlier = signal.signal(signal.SIGVTALRM, _interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, limits.GUIDE_CPU_SECONDS)
    try:
        yield
    except _Stuck:
        raise InquiryError(
            f"The check took {limits.GUIDE_CPU_SECONDS:g} s of CPU time. The guide may loop with no move."
        ) from None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
