"""Finds the logs to report on, and reads their headers."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from inspect_ai.log import EvalLog, EvalLogInfo, list_eval_logs, read_eval_log

from inquiry_eval.errors import InquiryError, excerpt
from inquiry_eval.report.text import counted, one_line

Log = str | os.PathLike[str] | EvalLog | EvalLogInfo
Logs = Log | Iterable[Log]

SUPERSEDED = "superseded"


@dataclass(frozen=True)
class LogFile:
    location: str
    header: EvalLog


def find_runs(logs: Logs) -> tuple[list[LogFile], list[str]]:
    """Our logs, oldest first, and a note on each that is left out."""
    given = [logs] if isinstance(logs, str | os.PathLike | EvalLog | EvalLogInfo) else list(logs)
    sources = [_location(log) for log in given]
    ours, notes = [], []
    for location in dict.fromkeys(file for source in sources for file in _files(source)):
        try:
            header = read_eval_log(location, header_only=True)
        except Exception as error:
            notes.append(unreadable(location, error))
            continue
        provenance = (header.eval.metadata or {}).get("inquiry")
        if isinstance(provenance, dict) and {"guide", "settings", "fingerprint"} <= provenance.keys():
            header.reductions = None  # every sample's scores once more, which would fill the memory
            ours.append(LogFile(location, header))
        else:
            notes.append(one_line(f"Skipped {location}: it is a log of {header.eval.task}, not one of ours."))
    if not ours:
        raise nothing_to_read(", ".join(sources) or "an empty list", notes)
    ours.sort(key=_age)
    newest = {run.header.eval.task_id or run.location: run for run in ours}
    if earlier := len(ours) - len(newest):
        notes.append(f"Left out {counted(earlier, 'log')} that a retry or a rescoring has replaced.")
    return list(newest.values()), notes


def unreadable(location: str, error: Exception) -> str:
    return one_line(f"Could not read {location}: {type(error).__name__}: {excerpt(str(error), 200)}")


def nothing_to_read(where: str, notes: list[str]) -> InquiryError:
    return InquiryError("\n".join([one_line(f"There is no readable inquiry-eval log in {where}."), *notes]))


def _location(log: Log) -> str:
    if isinstance(log, EvalLog) and not log.location:
        raise InquiryError("The log has no location. Write it with write_eval_log, and give that path.")
    name = log.location if isinstance(log, EvalLog) else log.name if isinstance(log, EvalLogInfo) else log
    if not isinstance(name, str | os.PathLike):
        raise InquiryError(f"logs must be a folder, a log or a list of them, not {type(name).__name__}.")
    text = os.fspath(name).removeprefix("file://")
    return text.rstrip("/") if "://" in text else str(Path(text).expanduser().resolve())


def _files(source: str) -> Iterator[str]:
    is_remote = "://" in source
    if not is_remote and not Path(source).exists():
        raise InquiryError(one_line(f"{source} does not exist."))
    if source.endswith((".eval", ".json")) if is_remote else Path(source).is_file():
        yield source
        return
    try:
        found = list_eval_logs(source)
    except Exception as error:
        raise InquiryError(unreadable(source, error)) from error
    for name in sorted(info.name.removeprefix("file://") for info in found):
        if SUPERSEDED not in Path(name).parts[len(Path(source).parts) :]:
            yield name


def _age(run: LogFile) -> tuple[str, str, float]:
    """A rescored copy has its original's times, so the file's own breaks the tie."""
    changed = 0.0 if "://" in run.location else Path(run.location).stat().st_mtime
    return run.header.eval.created, run.header.stats.completed_at, changed
