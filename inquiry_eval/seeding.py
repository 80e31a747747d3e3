"""Random choices that depend on their key alone, so they survive any change of Python's `random`."""

import hashlib
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def seeded_below(bound: int, *key: object) -> int:
    """A whole number from 0 up to, but not including, `bound`."""
    digest = hashlib.sha256("\x1f".join(map(str, key)).encode(errors="replace")).digest()
    return int.from_bytes(digest) % bound


def seeded_unit(*key: object) -> float:
    """A number strictly between 0 and 1."""
    return (seeded_below(2**52, *key) + 0.5) / 2**52


def shuffled(items: Iterable[T], *key: object) -> list[T]:
    ranked = sorted(enumerate(items), key=lambda pair: seeded_below(2**64, *key, pair[0]))
    return [item for _, item in ranked]
