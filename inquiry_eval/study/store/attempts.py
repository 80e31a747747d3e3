"""Reads the logs in a cell's folder, and counts what is finished and what is left.

An attempt is one eval of a cell. It writes a new log, which takes over the finished episodes of the last.
"""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries, read_eval_log_samples
from inspect_ai.model import ModelUsage

from inquiry_eval.inspect_ext.logs import SUPERSEDED, LoggedSample, correctness, status_of
from inquiry_eval.study.spec.cells import Cell
from inquiry_eval.study.spec.task_kinds import EpisodeKey


class Finished(NamedTuple):
    """An episode that need not be run again."""

    correct: float | None
    """1 or 0. None if a user has edited its grade so that it does not count."""
    usage: dict[str, ModelUsage]
    """By the name of the model."""
    metadata: dict[str, Any]


@dataclass(frozen=True)
class Attempt:
    """What one log holds. `Attempt()` stands for a cell that has no log."""

    path: Path | None = None
    is_closed: bool = False
    """Whether its eval ended in the normal way, and so wrote its totals."""
    planned: int = 0
    finished: dict[EpisodeKey, Finished] = field(default_factory=dict)
    errored: frozenset[EpisodeKey] = frozenset()
    limit: int | None = None


@dataclass(frozen=True)
class Tally:
    """How far a cell has come with the episodes that it asks for."""

    finished: list[Finished]
    left: int
    errors: int
    is_complete: bool
    surplus: int
    """How many finished episodes lie beyond its limit or epochs."""

    @property
    def total(self) -> int:
        return len(self.finished) + self.left


def best_attempt(cell: Cell, folder: Path | None = None) -> Attempt:
    """Returns the attempt to go on from, in the cell's own folder unless another is given."""
    return _best(cell, _attempts_in(folder or cell.folder))


def keep_best(cell: Cell) -> Attempt:
    """As `best_attempt`, and leaves only that log in the folder.

    Another log is deleted if the best has all its finished episodes, and is otherwise set aside.
    """
    attempts = _attempts_in(cell.folder)
    best = _best(cell, attempts)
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


def episodes_left(cell: Cell, attempt: Attempt) -> dict[str, int]:
    """For each of the cell's samples, the most episodes that may still be run."""
    return cell.variant.episodes_left(cell.sample_ids, cell.epochs, attempt)


def tally(cell: Cell, attempt: Attempt) -> Tally:
    finished = [episode for key, episode in attempt.finished.items() if cell.asks_for(key)]
    left = sum(episodes_left(cell, attempt).values())
    # A log that lacks only its totals gets them from one more attempt, which calls no model. That is not
    # so if the log is of a larger run than the cell asks for.
    needs_closing = not attempt.is_closed and max(attempt.planned, len(finished)) <= cell.episodes
    return Tally(
        finished=finished,
        left=left,
        errors=sum(map(cell.asks_for, attempt.errored)),
        is_complete=left == 0 and not needs_closing,
        surplus=len(attempt.finished) - len(finished),
    )


def widened(cell: Cell, attempt: Attempt) -> Cell:
    """Raises the cell's limit and epochs to cover what is finished, which a smaller eval would drop."""
    epochs = max([cell.epochs, *(epoch for _, epoch in attempt.finished)])
    if cell.limit is None:
        return replace(cell, epochs=epochs)
    places = {name: place for place, name in enumerate(cell.variant.workloads, 1)}
    limit = max([cell.limit, *(places.get(name, 0) for name, _ in attempt.finished)])
    return replace(cell, limit=limit, epochs=epochs)


def _attempts_in(folder: Path) -> dict[Path, Attempt | None]:
    """Reads a folder's logs, newest first. A damaged one gives None."""
    paths = sorted(folder.glob("*.eval"), key=lambda path: (path.stat().st_mtime_ns, path.name), reverse=True)
    return {path: _read(path) for path in paths}


def _best(cell: Cell, attempts: dict[Path, Attempt | None]) -> Attempt:
    def progress(attempt: Attempt) -> tuple[bool, int]:
        return cell.variant.has_stopped_itself(attempt), len(attempt.finished)

    return max(filter(None, attempts.values()), key=progress, default=Attempt())


def _read(path: Path) -> Attempt | None:
    samples: list[LoggedSample]
    try:
        header = read_eval_log(path, header_only=True)
        if header.invalidated:  # which a summary does not show
            whole = read_eval_log_samples(path, all_samples_required=False, exclude_fields={"events"})
            samples = [sample for sample in whole if not sample.invalidation]
        else:
            samples = [*read_eval_log_sample_summaries(path)]
    except Exception:
        return None
    latest = {(str(sample.id), sample.epoch): sample for sample in samples}
    statuses = {key: status_of(sample) for key, sample in latest.items()}
    config = header.eval.config
    return Attempt(
        path=path,
        is_closed=header.status == "success" and not header.invalidated,
        planned=len(header.eval.dataset.sample_ids or []) * (config.epochs or 1),
        finished={
            key: Finished(correctness(sample), sample.model_usage, sample.metadata)
            for key, sample in latest.items()
            if statuses[key] in ("scored", "excluded")
        },
        errored=frozenset(key for key, status in statuses.items() if status == "error"),
        limit=config.limit if isinstance(config.limit, int) else None,
    )
