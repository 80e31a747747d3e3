"""Logs as pandas frames. docs/frames.md lists the columns."""

import logging
from collections.abc import Iterable

import pandas as pd
from inspect_ai.log import read_eval_log_samples

from inquiry_eval.report.data.episodes import BULKY_FIELDS
from inquiry_eval.report.data.logs import Logs
from inquiry_eval.report.data.results import Condition, read_results
from inquiry_eval.report.data.step_rows import COLUMNS, step_rows

logger = logging.getLogger(__name__)

_EPISODE = ["log", "sample_id", "epoch"]


def episodes_frame(logs: Logs) -> pd.DataFrame:
    """One row for each episode, with all its scores.

    Errored and unfinished episodes have rows too, in which `correct` is missing.

    Args:
        logs: A folder, a log, or a list of them.
    """
    return episodes_of(_conditions(logs))


def steps_frame(logs: Logs) -> pd.DataFrame:
    """One row for each step of each episode, with its labels.

    Args:
        logs: A folder, a log, or a list of them.
    """
    conditions, frames = _conditions(logs), []
    for log in (log for condition in conditions for log in condition.logs):
        samples = read_eval_log_samples(log.location, all_samples_required=False, exclude_fields=BULKY_FIELDS)
        rows = [
            {"log": log.location, "sample_id": str(sample.id), "epoch": sample.epoch} | row
            for sample in samples
            for row in step_rows(sample)
        ]
        if rows:
            frames.append(pd.DataFrame(rows))
    about = episodes_of(conditions)[["model", "guide", "shots", "setup", *_EPISODE, "status", "correct"]]
    if not frames:
        return pd.DataFrame(columns=[*about.columns, *COLUMNS])
    return about.merge(pd.concat(frames, ignore_index=True), on=_EPISODE)


def episodes_of(conditions: Iterable[Condition]) -> pd.DataFrame:
    frames = []
    for one in conditions:
        about = one.name.columns | {
            "model_id": one.identity.model_id,
            "fingerprint": one.identity.fingerprint,
        }
        frames.append(pd.concat([pd.DataFrame(about, index=one.episodes.index), one.episodes], axis=1))
    return pd.concat(frames, ignore_index=True).astype({"variables": "Int64", "level": "Int64"})


def _conditions(logs: Logs) -> list[Condition]:
    results = read_results(logs)
    for note in results.notes:
        logger.warning("%s", note)
    return results.conditions
