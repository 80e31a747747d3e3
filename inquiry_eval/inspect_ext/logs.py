"""Reads episodes back from a task's state and from logs."""

from collections import defaultdict
from dataclasses import replace

from inspect_ai.log import EvalSample, list_eval_logs, read_eval_log, read_eval_log_samples
from inspect_ai.solver import TaskState

from inquiry_eval.environment.record import Record
from inquiry_eval.errors import InquiryError
from inquiry_eval.inspect_ext.servers.conclusion import concluded

STORE_KEY = "inquiry"
LOG_SUFFIXES = (".eval", ".json")


def episode_record(source: TaskState | EvalSample) -> Record:
    """The stored episode, with its `equation`, `steps`, `observations`, `answer`, `outcome` and `end`.

    Args:
        source: The state that a scorer is given, or a sample from a log.
    """
    stored = source.store.get(STORE_KEY)
    if stored is None:
        raise InquiryError("The sample holds no inquiry episode, so it is not from an inquiry_eval task.")
    record = Record.from_json(stored)
    if record.end is None and isinstance(source, TaskState):
        # A solver may look at an episode in play. Inspect marks the state as completed before it scores.
        if source.completed:
            record = concluded(record)
            source.store.set(STORE_KEY, record.to_json())
    elif record.end is None and isinstance(source, EvalSample) and source.limit:
        record = replace(record, end="limit", limit=source.limit.type)
    return record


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
    if not location.endswith(LOG_SUFFIXES):
        try:
            logs = list_eval_logs(location)
        except Exception as error:
            raise InquiryError(f"{location} cannot be read as a folder of logs: {error}") from error
        if len(logs) != 1:
            raise InquiryError(
                f"{location} holds {len(logs)} logs. Name one log, or a folder with one in it."
            )
        location = logs[0].name
    try:
        header = read_eval_log(location, header_only=True)
    except Exception as error:
        raise InquiryError(f"{location} cannot be read as an Inspect log: {error}") from error
    if "inquiry" not in (header.eval.metadata or {}):
        raise InquiryError(f"{location} is a log of {header.eval.task}, not of an inquiry_eval task.")
    return location
