"""What a worker says of a cell: its progress in a file, which any machine can read, and then its ending."""

import json
from dataclasses import dataclass
from pathlib import Path

from inquiry_eval.study.attempts import Tally
from inquiry_eval.study.ledger import FORMAT, write_atomically

_PROGRESS = ".progress"


@dataclass(frozen=True)
class Ending:
    key: str
    tally: Tally | None = None
    """None if no worker got as far as counting."""
    error: str | None = None
    model_is_down: bool = False
    """The model's other cells would fail in the same way."""
    warnings: tuple[str, ...] = ()


def write_progress(folder: Path, finished: int) -> None:
    write_atomically(folder / _PROGRESS, json.dumps({"format": FORMAT, "finished": finished}))


def read_progress(folder: Path) -> int | None:
    try:
        return int(json.loads((folder / _PROGRESS).read_text())["finished"])
    except (OSError, ValueError):
        return None


def clear_progress(folder: Path) -> None:
    (folder / _PROGRESS).unlink(missing_ok=True)
