"""Reads episodes back from a task's state and from logs."""

from collections import defaultdict
from pathlib import Path

from inspect_ai.log import EvalSample, list_eval_logs, read_eval_log, read_eval_log_samples
from inspect_ai.solver import TaskState

from inquiry_eval.environment.record import Record
from inquiry_eval.errors import InquiryError

STORE_KEY = "inquiry"


def episode_record(source: TaskState | EvalSample) -> Record:
    """The stored episode of a sample, in a scorer or from a log."""
    stored = source.store.get(STORE_KEY)
    if stored is None:
        raise InquiryError(
            "The sample holds no inquiry episode. A solver for these tasks must use episode_solver."
        )
    return Record.from_json(stored)


def records_by_id(location: str) -> dict[str, list[Record]]:
    """Each sample's episodes in the order of their epochs, from a log or a folder that holds just one."""
    found: dict[str, dict[int, Record]] = defaultdict(dict)
    samples = read_eval_log_samples(
        one_log(location), all_samples_required=False, exclude_fields={"events", "messages"}
    )
    for sample in samples:
        if not sample.error:
            found[str(sample.id)][sample.epoch] = episode_record(sample)
    return {name: [epochs[epoch] for epoch in sorted(epochs)] for name, epochs in found.items()}


def one_log(location: str) -> str:
    """The location of a readable inquiry log."""
    if Path(location).is_dir():
        logs = list_eval_logs(location)
        if len(logs) != 1:
            raise InquiryError(f"{location} holds {len(logs)} logs. Name one of them.")
        location = logs[0].name
    try:
        header = read_eval_log(location, header_only=True)
    except Exception as error:
        raise InquiryError(f"{location} cannot be read as an Inspect log: {error}") from error
    if "inquiry" not in (header.eval.metadata or {}):
        raise InquiryError(f"{location} is a log of {header.eval.task}, not of an inquiry_eval task.")
    return location
