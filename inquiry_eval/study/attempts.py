"""The logs in a cell's folder. Each attempt writes a new one, which takes over the finished episodes."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries
from inspect_ai.scorer import CORRECT

from inquiry_eval.study.cells import SUPERSEDED, Cell


@dataclass(frozen=True)
class Attempt:
    path: Path | None = None
    is_closed: bool = False
    planned: int = 0
    finished: dict[tuple[str, int], bool] = field(default_factory=dict)
    """Whether the answer was right, by sample id and epoch. An episode that met an error is not here."""
    errors: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Tally:
    """Of the episodes that a cell asks for."""

    finished: int = 0
    correct: int = 0
    is_complete: bool = False
    surplus: int = 0
    """Finished episodes that it does not ask for."""


def best_attempt(folder: Path) -> Attempt:
    return _best([attempt for path in _logs(folder) if (attempt := _read(path))])


def tally(cell: Cell, attempt: Attempt) -> Tally:
    names = set(cell.equations)
    marks = [
        right for (name, epoch), right in attempt.finished.items() if name in names and epoch <= cell.epochs
    ]
    # A log that lacks only its closing totals gets them from one more attempt, which calls no model.
    is_settled = attempt.is_closed or attempt.planned > cell.episodes
    is_complete = len(marks) == cell.episodes and is_settled
    return Tally(len(marks), sum(marks), is_complete, len(attempt.finished) - len(marks))


def widened(cell: Cell, attempt: Attempt) -> Cell:
    """The cell, grown to cover what is finished. A smaller attempt would leave those episodes behind."""
    places = {name: place for place, name in enumerate(cell.variant.equations, 1)}
    limit = cell.limit and max([cell.limit, *(places.get(name, 0) for name, _ in attempt.finished)])
    return replace(cell, limit=limit, epochs=max([cell.epochs, *(epoch for _, epoch in attempt.finished)]))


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


def _logs(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.eval"), key=lambda path: (path.stat().st_mtime_ns, path.name))


def _best(oldest_first: list[Attempt]) -> Attempt:
    return max(reversed(oldest_first), key=lambda attempt: len(attempt.finished), default=Attempt())


def _read(path: Path) -> Attempt | None:
    """None if the log is damaged."""
    try:
        header = read_eval_log(path, header_only=True)
        samples = read_eval_log_sample_summaries(path)
    except Exception:
        return None
    finished = {
        (str(sample.id), sample.epoch): sample.scores["exact_match"].value == CORRECT
        for sample in samples
        if not sample.error and sample.scores and "exact_match" in sample.scores
    }
    errors = [sample.error for sample in samples if sample.error and "Cancel" not in sample.error[:20]]
    return Attempt(
        path,
        header.status == "success",
        len(header.eval.dataset.sample_ids or []) * (header.eval.config.epochs or 1),
        finished,
        errors or ([header.error.message] if header.error else []),
    )
