"""Keeps the log folder in step with the study: sets stale cells aside, and brings them back."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from inquiry_eval.errors import InquiryError
from inquiry_eval.study.cells import SUPERSEDED, Cell

FORMAT = 1
_RECORD = "cell.json"
_FIELDS = ("key", "study", "label", "guide", "settings", "fingerprint")
_CELL_WAIT_SECONDS = 60  # for a killed run's workers to notice


@contextmanager
def study_lock(log_dir: Path) -> Iterator[None]:
    """The system releases it when its holder dies, however that happens."""
    lock = FileLock(log_dir / ".study.lock", timeout=1)
    try:
        log_dir.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InquiryError(
            f"Another study is running in {log_dir}. Wait for it, or give another --log-dir."
        ) from None
    except OSError as error:
        raise InquiryError(f"Cannot write logs to {log_dir}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def cell_lock(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / ".lock", timeout=_CELL_WAIT_SECONDS)
    try:
        lock.acquire()
    except Timeout:
        raise InquiryError(f"A worker of an earlier run is still writing to {folder}.") from None
    try:
        yield
    finally:
        lock.release()


def folders_by_key(log_dir: Path) -> dict[str, Path]:
    """Where each cell's logs are now, set aside or not."""
    return {record["key"]: folder for folder, record in _records(log_dir / SUPERSEDED) + _records(log_dir)}


def settle(cells: Sequence[Cell], log_dir: Path) -> tuple[int, int]:
    """Gives each cell its folder. Returns how many folders were set aside, and how many brought back."""
    wanted = {cell.key: _record(cell) for cell in cells}
    by_variant: dict[str, list[dict[str, Any]]] = {}
    for record in wanted.values():
        by_variant.setdefault(_variant(record), []).append(record)
    stale = [
        folder
        for folder, old in _records(log_dir)
        if old["key"] not in wanted and any(_replaces(new, old) for new in by_variant.get(_variant(old), []))
    ]
    for folder in stale:
        _move(folder, _unused(log_dir / SUPERSEDED / folder.relative_to(log_dir)))

    found, restored = folders_by_key(log_dir), 0
    for cell in cells:
        folder = found.get(cell.key, cell.folder)
        if folder != cell.folder and not any(cell.folder.glob("*.eval")):
            (cell.folder / _RECORD).unlink(missing_ok=True)
            _move(folder, cell.folder)
            restored += folder.is_relative_to(log_dir / SUPERSEDED) and any(cell.folder.glob("*.eval"))
        cell.folder.mkdir(parents=True, exist_ok=True)
        write_atomically(cell.folder / _RECORD, json.dumps(wanted[cell.key], indent=2) + "\n")
    moved = (log_dir / SUPERSEDED / folder.relative_to(log_dir) for folder in stale)
    return sum(any(folder.glob("*.eval")) for folder in moved), restored


def holds_other_cells(cells: Sequence[Cell], log_dir: Path) -> bool:
    wanted = {cell.key for cell in cells}
    return any(old["key"] not in wanted and any(folder.glob("*.eval")) for folder, old in _records(log_dir))


def write_atomically(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.draft")
    draft.write_text(text, encoding="utf-8")
    os.replace(draft, path)


def _replaces(new: dict[str, Any], old: dict[str, Any]) -> bool:
    """Both are of one variant. An edited file also outdates the cells of models not in this run."""
    edited = new["study"] == old["study"] and new["fingerprint"] != old["fingerprint"]
    return bool(edited or new["label"] == old["label"])


def _variant(record: dict[str, Any]) -> str:
    return json.dumps([record["guide"], record["settings"]], sort_keys=True)


def _record(cell: Cell) -> dict[str, Any]:
    variant = cell.variant
    values = (
        cell.key,
        cell.study,
        cell.model.label,
        variant.guide,
        variant.settings,
        variant.fingerprint,
    )
    return {"format": FORMAT, **dict(zip(_FIELDS, values, strict=True))}


def _records(root: Path) -> list[tuple[Path, dict[str, Any]]]:
    paths = (path for path in sorted(root.glob(f"*/*/{_RECORD}")) if path.parent.parent != root / SUPERSEDED)
    return [(path.parent, _read(path)) for path in paths]


def _read(path: Path) -> dict[str, Any]:
    try:
        record: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
        if record["format"] == FORMAT:
            return {name: record[name] for name in _FIELDS}
    except (OSError, ValueError, LookupError, TypeError):
        raise InquiryError(
            f"{path} is damaged. Delete that one file and run again; no log is lost."
        ) from None
    raise InquiryError(f"{path} has format {record['format']}, and this version reads {FORMAT}. Upgrade it.")


def _unused(path: Path) -> Path:
    while path.exists():
        path = path.with_name(path.name + "+")
    return path


def _move(folder: Path, target: Path) -> None:
    with cell_lock(folder):
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists():  # it holds no log
            for leftover in target.iterdir():
                leftover.unlink()
        os.replace(folder, target)
    with suppress(OSError):
        folder.parent.rmdir()
