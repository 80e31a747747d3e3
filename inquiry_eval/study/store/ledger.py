"""Keeps the log folder in step with the study: sets outdated cells aside, and brings them back.

Each cell's folder holds a card, `cell.json`, with the cell's key. The card alone says whose logs those are.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from inquiry_eval.errors import InquiryError
from inquiry_eval.inspect_ext.logs import SUPERSEDED
from inquiry_eval.lab.lab import TASK_VERSION
from inquiry_eval.study.spec.cells import Cell

FORMAT = 1
_CARD = "cell.json"
_PROGRESS = ".progress"
_CELL_WAIT_SECONDS = 60  # time for the workers of a killed run to end


class _Card(BaseModel):
    """What a folder says of its cell. Cards of task version 1 lack the last two fields."""

    format: int = FORMAT
    key: str
    study: str
    label: str
    guide: str
    settings: dict[str, Any]
    """The variant's naming arguments."""
    fingerprint: str
    task_version: int = 1
    models: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """For each role, the model and those of its settings that can change a result."""

    @property
    def variant(self) -> str:
        return json.dumps([self.guide, self.settings], sort_keys=True)


def study_lock(log_dir: Path) -> AbstractContextManager[None]:
    busy = f"Another study is running in {log_dir}. Wait for it, or give another --log-dir."
    return _lock(log_dir / ".study.lock", 1, busy)


def cell_lock(folder: Path) -> AbstractContextManager[None]:
    busy = f"A worker of an earlier run is still writing to {folder}."
    return _lock(folder / ".lock", _CELL_WAIT_SECONDS, busy)


@contextmanager
def _lock(path: Path, seconds: float, busy: str) -> Iterator[None]:
    """Holds a file lock, or raises `busy`. The system releases it when its holder dies, even by SIGKILL."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        held = FileLock(path, timeout=seconds).acquire()
    except Timeout:
        raise InquiryError(busy) from None
    except OSError as error:
        raise InquiryError(f"Cannot write logs to {path.parent}: {error.strerror}.") from None
    with held:
        yield


def folders_by_key(log_dir: Path) -> dict[str, Path]:
    """Returns the folder that holds each cell's logs, whether or not it is set aside."""
    return {card.key: folder for folder, card in _cards(log_dir / SUPERSEDED) + _cards(log_dir)}


def reasons_to_rerun(cells: Sequence[Cell], log_dir: Path) -> dict[str, str]:
    """Says, by key, why each cell whose earlier episodes are outdated must be run again."""
    found = folders_by_key(log_dir)
    return {
        new.key: _difference(old, new)
        for folder, old, new in _outdated(cells, log_dir)
        if new.label == old.label and _has_log(folder) and not (new.key in found and _has_log(found[new.key]))
    }


def arrange_folders(cells: Sequence[Cell], log_dir: Path) -> int:
    """Gives each cell its folder, which may be brought back. Returns how many logs were set aside."""
    outdated = {folder for folder, _, _ in _outdated(cells, log_dir)}
    set_aside = sum(map(_has_log, outdated))
    for folder in outdated:
        _move(folder, _free_name(log_dir / SUPERSEDED / folder.relative_to(log_dir)))

    found = folders_by_key(log_dir)
    for cell in cells:
        folder = found.get(cell.key, cell.folder)
        if folder != cell.folder and not _has_log(cell.folder):
            _move(folder, cell.folder)
        cell.folder.mkdir(parents=True, exist_ok=True)
        write_atomically(cell.folder / _CARD, _card_of(cell).model_dump_json(indent=2) + "\n")
        clear_progress(cell.folder)
    return set_aside


def holds_other_cells(cells: Sequence[Cell], log_dir: Path) -> bool:
    """Whether the folder holds logs of cells that this study does not list."""
    wanted = {cell.key for cell in cells}
    return any(card.key not in wanted and _has_log(folder) for folder, card in _cards(log_dir))


def write_progress(folder: Path, finished: int) -> None:
    """Records how many episodes a running cell has finished, in a file that any machine can read."""
    write_atomically(folder / _PROGRESS, str(finished))


def read_progress(folder: Path) -> int:
    with suppress(OSError, ValueError):
        return int((folder / _PROGRESS).read_text())
    return 0


def clear_progress(folder: Path) -> None:
    (folder / _PROGRESS).unlink(missing_ok=True)


def write_atomically(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.draft")
    draft.write_text(text, encoding="utf-8")
    os.replace(draft, path)


def _outdated(cells: Sequence[Cell], log_dir: Path) -> Iterator[tuple[Path, _Card, _Card]]:
    """Yields each outdated folder with its card, and the card of a cell of this run that outdates it."""
    wanted = {cell.key for cell in cells}
    by_variant: dict[str, list[_Card]] = {}
    for card in map(_card_of, cells):
        by_variant.setdefault(card.variant, []).append(card)
    for folder, old in _cards(log_dir):
        for new in by_variant.get(old.variant, []):
            # An edited file also outdates the cells of models that are not in this run.
            edited = new.study == old.study and new.fingerprint != old.fingerprint
            if old.key not in wanted and (edited or new.label == old.label):
                yield folder, old, new


def _difference(old: _Card, new: _Card) -> str:
    if old.task_version != new.task_version:
        change = "upgraded" if old.task_version < new.task_version else "downgraded"
        return f"inquiry-eval was {change}, from task version {old.task_version} to {new.task_version}."
    causes = []
    if old.fingerprint != new.fingerprint:
        causes.append("The prompts, the guide or the equations changed.")
    for role in sorted({*old.models, *new.models}):
        before, after = old.models.get(role, {}), new.models.get(role, {})
        if names := sorted(name for name in {*before, *after} if before.get(name) != after.get(name)):
            causes.append(f"The {role}'s {', '.join(names)} changed.")
    return " ".join(causes) or "A model's settings changed."


def _card_of(cell: Cell) -> _Card:
    identities = {role: model.identity for role, model in cell.models.items()}
    return _Card(
        key=cell.key,
        study=cell.study,
        label=cell.model.label,
        guide=cell.variant.guide,
        settings=cell.variant.naming_arguments,
        fingerprint=cell.variant.fingerprint,
        task_version=TASK_VERSION,
        models={role: {"model": name} | args | rest for role, (name, args, rest) in identities.items()},
    )


def _cards(root: Path) -> list[tuple[Path, _Card]]:
    paths = (path for path in sorted(root.glob(f"*/*/{_CARD}")) if path.parent.parent != root / SUPERSEDED)
    return [(path.parent, _read(path)) for path in paths]


def _read(path: Path) -> _Card:
    try:
        written = json.loads(path.read_text(encoding="utf-8"))
        if written["format"] == FORMAT:
            return _Card.model_validate(written)
    except (OSError, ValueError, LookupError, TypeError):
        raise InquiryError(f"{path} is damaged. Delete that file and run again; no log is lost.") from None
    raise InquiryError(f"{path} has format {written['format']}, and this version reads {FORMAT}. Upgrade it.")


def _has_log(folder: Path) -> bool:
    return any(folder.glob("*.eval"))


def _free_name(path: Path) -> Path:
    while path.exists():
        path = path.with_name(path.name + "+")
    return path


def _move(folder: Path, target: Path) -> None:
    with cell_lock(folder):
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists():  # callers move only onto a folder with no log in it
            for leftover in target.iterdir():
                leftover.unlink()
        os.replace(folder, target)
    with suppress(OSError):
        folder.parent.rmdir()
