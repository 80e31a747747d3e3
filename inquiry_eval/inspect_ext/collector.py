"""Makes Python's cycle collector run less often while episodes are in play."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# At Python's default the collector rescans every open transcript so often that it takes an eighth of the CPU.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000
_playing = 0
_usual = gc.get_threshold()


@contextmanager
def fewer_collections() -> Iterator[None]:
    """Episodes overlap, so the first to start changes the setting and the last to end restores it."""
    global _playing, _usual
    if not _playing:
        _usual = gc.get_threshold()
        if _usual[0]:  # zero turns the collector off
            gc.set_threshold(max(_usual[0], _ALLOCATIONS_BETWEEN_COLLECTIONS))
    _playing += 1
    try:
        yield
    finally:
        _playing -= 1
        if not _playing:
            gc.set_threshold(*_usual)
