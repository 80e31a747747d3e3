"""Finds the logs to report on, and reads their headers."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inspect_ai.log import EvalLog, EvalLogInfo, list_eval_logs, read_eval_log

from inquiry_eval.errors import InquiryError, counted, excerpt
from inquiry_eval.inspect_ext.logs import LOG_SUFFIXES, SUPERSEDED, is_profile
from inquiry_eval.report.text import one_line, without_paths

Log = str | os.PathLike[str] | EvalLog | EvalLogInfo
Logs = Log | Iterable[Log]


@dataclass(frozen=True)
class LogFile:
    """A log of ours, of which only the header has been read."""

    location: str
    name: str
    """Its path from the folder or file that the user named, which says nothing about their machine."""
    header: EvalLog

    @property
    def provenance(self) -> dict[str, Any]:
        return dict((self.header.eval.metadata or {})["inquiry"])


def find_logs(logs: Logs, profiles: bool | None = False) -> tuple[list[LogFile], list[str]]:
    """Our logs, oldest first, and a note on each left out: of episodes, of `profiles`, or both if None."""
    given = [logs] if isinstance(logs, str | os.PathLike | EvalLog | EvalLogInfo) else list(logs)
    sources = [_location(log) for log in given]
    names: dict[str, str] = {}
    for source in sources:
        for location in _files(source):
            names.setdefault(location, _name(location, source))
    ours, notes = [], []
    for location, name in names.items():
        try:
            header = read_eval_log(location, header_only=True)
        except Exception as error:
            notes.append(unreadable(name, error))
            continue
        provenance = (header.eval.metadata or {}).get("inquiry")
        if profiles not in (None, is_profile(header)):
            notes += [] if profiles else [one_line(f"{name} is a profile, which holds no episodes.")]
        elif isinstance(provenance, dict) and {"guide", "settings", "fingerprint"} <= provenance.keys():
            header.reductions = None  # every sample's scores once more, which would fill the memory
            ours.append(LogFile(location, name, header))
        else:
            task = without_paths(header.eval.task)
            notes.append(one_line(f"Skipped {name}: it is a log of {task}, not one of ours."))
    if not ours:
        raise nothing_to_read(", ".join(sources) or "an empty list", notes)
    ours.sort(key=_age)
    newest = {log.header.eval.task_id or log.location: log for log in ours}
    if earlier := len(ours) - len(newest):
        notes.append(f"Left out {counted(earlier, 'log')} that a retry or a rescoring has replaced.")
    return list(newest.values()), notes


def unreadable(name: str, error: Exception) -> str:
    cause = excerpt(without_paths(str(error)), 200)
    return one_line(f"Could not read {name}: {type(error).__name__}: {cause}")


def nothing_to_read(where: str, notes: list[str]) -> InquiryError:
    return InquiryError("\n".join([one_line(f"There is no readable inquiry-eval log in {where}."), *notes]))


def _location(log: Log) -> str:
    if isinstance(log, EvalLog) and not log.location:
        raise InquiryError("The log has no location. Write it with write_eval_log, and give that path.")
    if isinstance(log, EvalLog):
        text = log.location
    elif isinstance(log, EvalLogInfo):
        text = log.name
    elif isinstance(log, str | os.PathLike):
        text = os.fspath(log)
    else:
        raise InquiryError(f"logs must be a folder, a log or a list of them, not {type(log).__name__}.")
    text = text.removeprefix("file://")
    return text.rstrip("/") if "://" in text else str(Path(text).expanduser().resolve())


def _files(source: str) -> Iterator[str]:
    is_remote = "://" in source
    if not is_remote and not Path(source).exists():
        raise InquiryError(one_line(f"{source} does not exist."))
    is_file = source.endswith(LOG_SUFFIXES) if is_remote else Path(source).is_file()
    if is_file:
        yield source
        return
    try:
        found = list_eval_logs(source)
    except Exception as error:
        raise InquiryError(unreadable(source, error)) from error
    for name in sorted(info.name.removeprefix("file://") for info in found):
        if SUPERSEDED not in Path(name).parts[len(Path(source).parts) :]:
            yield name


def _name(location: str, source: str) -> str:
    parts = Path(location).parts[len(Path(source).parts) :]
    return Path(Path(source).name, *parts).as_posix()


def _age(log: LogFile) -> tuple[str, str, float]:
    """Orders logs by age. A rescored copy has its original's times, so the file's own time breaks the tie."""
    changed = 0.0 if "://" in log.location else Path(log.location).stat().st_mtime
    return log.header.eval.created, log.header.stats.completed_at, changed
