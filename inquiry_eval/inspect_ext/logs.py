"""Reads episodes back from a task's state and from logs, and decides which of them count."""

import re
from collections import defaultdict
from dataclasses import replace
from string import digits
from typing import Literal

from inspect_ai.log import (
    EvalLog,
    EvalSample,
    EvalSampleSummary,
    list_eval_logs,
    read_eval_log,
    read_eval_log_samples,
)
from inspect_ai.scorer import CORRECT, INCORRECT, Score
from inspect_ai.solver import TaskState

from inquiry_eval.environment.record import Record
from inquiry_eval.errors import InquiryError
from inquiry_eval.inspect_ext.servers.conclusion import concluded

STORE_KEY = "inquiry"
PROFILE, PROFILE_KEY = "profile", "inquiry_profile"
"""The task that has items in place of episodes, and where a sample stores its item."""
SUPERSEDED = "superseded"
"""The folder to which a study moves outdated logs, and which a report passes over."""
LOG_SUFFIXES = (".eval", ".json")

LoggedSample = EvalSample | EvalSampleSummary
Status = Literal["scored", "error", "unfinished", "excluded"]

# Inspect stores an episode that was stopped from outside as one with such an error.
_CANCELLED = re.compile(r"(?:CancelledError|Cancelled|KeyboardInterrupt)\b")
_CORRECTNESS = {CORRECT: 1.0, INCORRECT: 0.0, "1": 1.0, "0": 0.0, "1.0": 1.0, "0.0": 0.0}


def status_of(sample: LoggedSample) -> Status:
    """Says whether an episode counts. Only a `scored` one does.

    An `error` is a failure that was not the learner's. An `unfinished` episode was cancelled. An `excluded`
    one was invalidated, or has a grade that is neither right nor wrong.

    A summary shows neither an invalidation nor the stored episode. So pass the whole sample if the log's
    header says `invalidated`, or if the log was never scored.
    """
    if error := error_of(sample):
        return "unfinished" if _CANCELLED.match(error) else "error"
    if getattr(sample, "invalidation", None) or correctness(sample) is None:
        return "excluded"
    return "scored"


def error_of(sample: LoggedSample) -> str | None:
    """The message of the error that ended the sample, if one did."""
    return sample.error if sample.error is None or isinstance(sample.error, str) else sample.error.message


def correctness(sample: LoggedSample) -> float | None:
    """1 or 0, by the latest grade, or by the stored episode if there is no grade. None if neither says.

    An item of a profile may score anything from 0 to 1.
    """
    if item := skill_score(sample):
        is_share = isinstance(item.value, float) and 0 <= item.value <= 1
        return item.as_float() if is_share else _CORRECTNESS.get(str(item.value))
    if grade := latest_score(sample, "exact_match"):
        return _CORRECTNESS.get(str(grade.value))
    if isinstance(sample, EvalSample) and STORE_KEY in sample.store:
        return float(episode_record(sample).outcome == "correct")
    return None


def skill_score(sample: LoggedSample) -> Score | None:
    """The latest score of an item of a profile. None for an episode."""
    return latest_score(sample, "skill") if "skill" in sample.metadata else None


def latest_score(sample: LoggedSample | TaskState, scorer: str) -> Score | None:
    """The newest score from this scorer, if there is one."""
    scores = reversed((sample.scores or {}).items())
    return next((score for name, score in scores if scorer_of(name) == scorer), None)


def scorer_of(score_name: str) -> str:
    """The scorer that gave a score. Scoring a log again adds `behaviour1` beside `behaviour`."""
    return score_name.removeprefix("inquiry_eval/").rstrip(digits)


def is_profile(header: EvalLog) -> bool:
    provenance = (header.eval.metadata or {}).get("inquiry")
    return isinstance(provenance, dict) and provenance.get("task") == PROFILE


def episode_record(source: TaskState | EvalSample) -> Record:
    """Returns the stored episode: its `equation`, `steps`, `observations`, `answer`, `outcome` and `end`.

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
    """Each sample's scored episodes in the order of their epochs, from a log or a folder with one log."""
    found: dict[str, dict[int, Record]] = defaultdict(dict)
    samples = read_eval_log_samples(
        one_log(location), all_samples_required=False, exclude_fields={"events", "messages"}
    )
    for sample in samples:
        if status_of(sample) == "scored":
            found[str(sample.id)][sample.epoch] = episode_record(sample)
    return {name: [epochs[epoch] for epoch in sorted(epochs)] for name, epochs in found.items()}


def one_log(location: str, or_profile: bool = False) -> str:
    """Returns the one log of episodes that `location` names or holds. Raises if there is none, or several."""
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
    if is_profile(header) and not or_profile:
        raise InquiryError(f"{location} is a log of a profile, which holds no episodes.")
    return location
