"""Turns a log into one row for each episode that it planned.

Rows come from Inspect's sample summaries, which are far quicker to read than whole samples. A whole sample is
read only where its summary lacks something.
"""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

from inspect_ai.log import EvalSample, EvalSampleSummary, read_eval_log_sample, read_eval_log_sample_summaries

from inquiry_eval.analysis.obstacles import deciding_limit
from inquiry_eval.inspect_ext.logs import (
    LoggedSample,
    correctness,
    episode_record,
    error_of,
    latest_score,
    scorer_of,
    status_of,
)
from inquiry_eval.inspect_ext.usage import tokens_read, tokens_written
from inquiry_eval.report.data.logs import LogFile

Row = dict[str, Any]

BULKY_FIELDS = {"events", "messages"}
OWN_SCORE = "score_"
_OUR_SCORERS = {"exact_match", "behaviour", "diagnosis", "overview", "solved_level"}
_EPISODES_WORTH_A_PROCESS = 3000  # reading this many takes as long as starting a process


def episode_rows(log: LogFile) -> list[Row]:
    spec = log.header.eval
    rows = {
        (str(name), epoch): {"status": "unfinished"}
        for epoch in range(1, (spec.config.epochs or 1) + 1)
        for name in spec.dataset.sample_ids or []
    }
    for summary in read_eval_log_sample_summaries(log.location):
        needs_more = log.header.invalidated or _lacks_something(summary)
        sample = whole_sample(log.location, summary.id, summary.epoch) if needs_more else summary
        rows[str(summary.id), summary.epoch] = _row(sample)
    return [
        {"sample_id": name, "epoch": epoch, "log": log.location} | row for (name, epoch), row in rows.items()
    ]


def read_ahead(logs: Sequence[LogFile], workers: int) -> Iterator[list[Row] | None]:
    """Yields each log's rows, read in other processes, or None for a log that the caller must read itself."""
    episodes = sum(len(log.header.eval.dataset.sample_ids or []) for log in logs)
    workers = min(workers, len(logs), episodes // _EPISODES_WORTH_A_PROCESS)
    if workers < 2:
        yield from [None] * len(logs)
        return
    pool = ProcessPoolExecutor(workers, get_context("spawn"))
    try:
        futures = [pool.submit(episode_rows, log) for log in logs]
        while futures:
            future = futures.pop(0)
            yield None if future.exception() else future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def whole_sample(location: str, name: int | str, epoch: int) -> EvalSample:
    return read_eval_log_sample(location, name, epoch, exclude_fields=BULKY_FIELDS)


def metadata_of(sample: LoggedSample, scorer: str) -> dict[str, Any]:
    score = latest_score(sample, scorer)
    return score.metadata if score and score.metadata else {}


def _lacks_something(summary: EvalSampleSummary) -> bool:
    # A summary has a sentence in place of a list that is too long.
    is_thinned = isinstance(metadata_of(summary, "diagnosis").get("candidates"), str)
    return not summary.error and (is_thinned or latest_score(summary, "exact_match") is None)


def _row(sample: LoggedSample) -> Row:
    described = ("equation_key", "structure", "variables", "level", "player")
    about = {name: sample.metadata.get(name) for name in described}
    status = status_of(sample)
    row = {"equation": sample.target, "status": status} | about | _tokens(sample)
    if status != "scored":
        return row | {"error": error_of(sample) if status == "error" else None}
    for scorer in ("behaviour", "diagnosis"):
        if (score := latest_score(sample, scorer)) and isinstance(score.value, dict):
            row |= score.value
    diagnosed = metadata_of(sample, "diagnosis")
    return row | {
        **_graded(sample),
        "diagnosis": diagnosed.get("outcome"),
        "reason": diagnosed.get("reason") or None,
        "candidates": diagnosed.get("candidates"),
        "labelled_by": metadata_of(sample, "behaviour").get("labelled_by"),
        **_own_scores(sample),
    }


def _graded(sample: LoggedSample) -> Row:
    """The answer and how the episode ended, from its grade or, if it was never scored, its stored steps."""
    if score := latest_score(sample, "exact_match"):
        answer, about = score.answer, score.metadata or {}
    else:
        assert isinstance(sample, EvalSample)
        record = episode_record(sample)
        answer, about = record.answer, vars(record) | {"outcome": record.outcome}
    correct = correctness(sample)
    return {name: about.get(name) for name in ("outcome", "end", "calls", "limit")} | {
        "correct": correct,
        "answer": answer,
        "decoding": about.get("decoding") or None,
        "deciding_limit": None if correct else deciding_limit(about),
    }


def _own_scores(sample: LoggedSample) -> Row:
    """The values of the user's own scorers, under the names that Inspect's own frames give them."""
    row: Row = {}
    for name, score in (sample.scores or {}).items():
        if scorer_of(name) in _OUR_SCORERS:
            continue
        if isinstance(score.value, Mapping):
            row |= {f"{OWN_SCORE}{name}_{key}": value for key, value in score.value.items()}
        else:
            row[f"{OWN_SCORE}{name}"] = score.value
    return row


def _tokens(sample: LoggedSample) -> Row:
    """The tokens of the learner and of each role. A count that the server did not give is left out."""
    row: Row = {}
    for direction, count in (("input", tokens_read), ("output", tokens_written)):
        by_role = {role: count(usage) for role, usage in sample.role_usage.items()}
        # Inspect counts a role's tokens under its model too, so the learner's are what the roles leave.
        if (own := sum(map(count, sample.model_usage.values())) - sum(by_role.values())) > 0:
            row[f"{direction}_tokens"] = own
        row |= {f"{role}_{direction}_tokens": spent for role, spent in by_role.items() if spent}
    return row
