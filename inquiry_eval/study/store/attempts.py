"""The logs in a cell's folder. Each attempt writes a new one, which takes over the finished episodes."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries
from inspect_ai.model import ModelUsage
from inspect_ai.scorer import CORRECT

from inquiry_eval.study.spec.cells import SUPERSEDED, Cell, EpisodeKey


class Scored(NamedTuple):
    is_correct: bool
    usage: dict[str, ModelUsage]
    """By the name of the model."""
    level: int | None = None


@dataclass(frozen=True)
class Attempt:
    path: Path | None = None
    is_closed: bool = False
    planned: int = 0
    finished: dict[EpisodeKey, Scored] = field(default_factory=dict)
    errored: frozenset[EpisodeKey] = frozenset()
    limit: int | None = None

    @property
    def ran_to_its_end(self) -> bool:
        """Whether its task had no more episodes to give."""
        was_cut = self.limit is not None and len(self.finished) >= self.limit
        return self.is_closed and not self.errored and not was_cut


@dataclass(frozen=True)
class CellResult:
    """What a worker says of a cell."""

    key: str
    attempt: Attempt | None = None
    """None if no worker got as far as reading the log."""
    error: str | None = None
    model_is_down: bool = False
    """The model's other cells would fail in the same way."""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Tally:
    """Of the episodes that a cell asks for."""

    finished: int
    left: int
    correct: int
    errors: int
    is_complete: bool
    surplus: int
    """Finished episodes that it does not ask for."""

    @property
    def total(self) -> int:
        return self.finished + self.left


def best_attempt(folder: Path) -> Attempt:
    return _best([attempt for path in _logs(folder) if (attempt := _read(path))])


def episodes_left(cell: Cell, attempt: Attempt) -> dict[str, int]:
    """How many of each of the cell's equations. For a horizon, that is the most that may be left."""
    if cell.variant.staircase:
        done = len(cell.equations) if attempt.ran_to_its_end else len(attempt.finished)
        return dict.fromkeys(cell.equations[done:], 1)
    epochs = range(1, cell.epochs + 1)
    return {name: sum((name, epoch) not in attempt.finished for epoch in epochs) for name in cell.equations}


def tally(cell: Cell, attempt: Attempt) -> Tally:
    marks = [episode.is_correct for key, episode in attempt.finished.items() if cell.asks_for(key)]
    left = sum(episodes_left(cell, attempt).values())
    # A log that lacks only its closing totals gets them from one more attempt, which calls no model.
    is_settled = attempt.is_closed or max(attempt.planned, len(marks)) > cell.episodes
    return Tally(
        finished=len(marks),
        left=left,
        correct=sum(marks),
        errors=sum(map(cell.asks_for, attempt.errored)),
        is_complete=left == 0 and is_settled,
        surplus=len(attempt.finished) - len(marks),
    )


def widened(cell: Cell, attempt: Attempt) -> Cell:
    """The cell, grown to cover what is finished. A smaller attempt would leave those episodes behind."""
    epochs = max([cell.epochs, *(epoch for _, epoch in attempt.finished)])
    if cell.limit is None:
        return replace(cell, epochs=epochs)
    places = {name: place for place, name in enumerate(cell.variant.equations, 1)}
    limit = max([cell.limit, *(places.get(name, 0) for name, _ in attempt.finished)])
    return replace(cell, limit=limit, epochs=epochs)


def keep_best(cell: Cell) -> Attempt:
    """Leaves one log in the folder. Another is deleted only if that one has all its finished episodes."""
    attempts = {path: _read(path) for path in _logs(cell.folder)}
    best = _best([attempt for attempt in attempts.values() if attempt])
    for path, attempt in attempts.items():
        if attempt is best:
            continue
        if attempt and attempt.finished.keys() <= best.finished.keys():
            path.unlink()
        else:
            aside = cell.log_dir / SUPERSEDED / "attempts"
            aside.mkdir(parents=True, exist_ok=True)
            os.replace(path, aside / path.name)
    return best


def is_cancellation(error: str) -> bool:
    """Inspect stores an episode that was cut short as one with this error."""
    return error.startswith(("CancelledError(", "Cancelled("))


def _logs(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.eval"), key=lambda path: (path.stat().st_mtime_ns, path.name))


def _best(oldest_first: list[Attempt]) -> Attempt:
    return max(reversed(oldest_first), key=lambda attempt: len(attempt.finished), default=Attempt())


def _read(path: Path) -> Attempt | None:
    """None if the log is damaged."""
    try:
        header = read_eval_log(path, header_only=True)
        samples = {(str(one.id), one.epoch): one for one in read_eval_log_sample_summaries(path)}
    except Exception:
        return None
    finished = {
        key: Scored(one.scores["exact_match"].value == CORRECT, one.model_usage, one.metadata.get("level"))
        for key, one in samples.items()
        if not one.error and one.scores and "exact_match" in one.scores
    }
    errored = frozenset(key for key, one in samples.items() if one.error and not is_cancellation(one.error))
    planned = len(header.eval.dataset.sample_ids or []) * (header.eval.config.epochs or 1)
    limit = header.eval.config.limit if isinstance(header.eval.config.limit, int) else None
    return Attempt(path, header.status == "success", planned, finished, errored, limit)
