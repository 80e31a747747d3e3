"""One row for each episode that a log planned. Sample summaries are enough for most, and far quicker."""

import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from operator import attrgetter
from typing import Any

from inspect_ai.log import EvalSample, EvalSampleSummary, read_eval_log_sample, read_eval_log_sample_summaries
from inspect_ai.model import ModelUsage
from inspect_ai.scorer import CORRECT, INCORRECT, Score

from inquiry_eval.inspect_ext.logs import STORE_KEY, episode_record
from inquiry_eval.report.data.logs import LogFile

Row = dict[str, Any]
Sample = EvalSample | EvalSampleSummary

BULKY_FIELDS = {"events", "messages"}
OWN_SCORE = "score_"
_DETAILS = ("outcome", "end", "calls", "limit")
_EPISODES_WORTH_A_PROCESS = 3000  # as long to read as a process takes to start
_CORRECTNESS = {CORRECT: 1.0, INCORRECT: 0.0, "1": 1.0, "0": 0.0, "1.0": 1.0, "0.0": 0.0}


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
    """Each log's rows, read in other processes. None leaves a log, and any error in it, to the caller."""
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


def score_of(sample: Sample, scorer: str) -> Score | None:
    """The latest: scoring a log again adds `behaviour1` beside `behaviour`."""
    scores = reversed((sample.scores or {}).items())
    return next((score for name, score in scores if _our_scorer(name) == scorer), None)


def metadata_of(sample: Sample, scorer: str) -> dict[str, Any]:
    score = score_of(sample, scorer)
    return score.metadata if score and score.metadata else {}


@cache
def _our_scorer(name: str) -> str | None:
    match = re.fullmatch(
        r"(?:inquiry_eval/)?(exact_match|behaviour|diagnosis|overview|solved_level)\d*", name
    )
    return match[1] if match else None


def _lacks_something(summary: EvalSampleSummary) -> bool:
    # A summary has a sentence in place of a list that is too long.
    is_thinned = isinstance(metadata_of(summary, "diagnosis").get("candidates"), str)
    return not summary.error and (is_thinned or score_of(summary, "exact_match") is None)


def _row(sample: Sample) -> Row:
    about = {name: sample.metadata.get(name) for name in ("equation_key", "structure", "variables", "level")}
    row = {"equation": sample.target} | about | _tokens(sample)
    if sample.error:
        message = sample.error if isinstance(sample.error, str) else sample.error.message
        if message.startswith(("CancelledError", "Cancelled", "KeyboardInterrupt")):
            return row | {"status": "unfinished"}
        return row | {"status": "error", "error": message}
    graded = _graded(sample)
    if graded is None or getattr(sample, "invalidation", None):
        return row | {"status": "excluded"}
    for scorer in ("behaviour", "diagnosis"):
        if (score := score_of(sample, scorer)) and isinstance(score.value, dict):
            row |= score.value
    diagnosed = metadata_of(sample, "diagnosis")
    return row | {
        "status": "scored",
        **graded,
        "diagnosis": diagnosed.get("outcome"),
        "reason": diagnosed.get("reason") or None,
        "candidates": diagnosed.get("candidates"),
        "labelled_by": metadata_of(sample, "behaviour").get("labelled_by"),
        **_own_scores(sample),
    }


def _graded(sample: Sample) -> Row | None:
    if score := score_of(sample, "exact_match"):
        correct, answer, about = _CORRECTNESS.get(str(score.value)), score.answer, score.metadata or {}
    elif isinstance(sample, EvalSample) and STORE_KEY in sample.store:
        record = episode_record(sample)
        about = {name: getattr(record, name) for name in (*_DETAILS, "decoding")}
        correct, answer = float(about["outcome"] == "correct"), record.answer
    else:
        return None
    if correct is None:
        return None
    details = {name: about.get(name) for name in _DETAILS}
    return {"correct": correct, "answer": answer, "decoding": about.get("decoding") or None} | details


def _own_scores(sample: Sample) -> Row:
    """Those of the user's scorers, under the names that Inspect's own frames give them."""
    row: Row = {}
    for name, score in (sample.scores or {}).items():
        if _our_scorer(name):
            continue
        if isinstance(score.value, Mapping):
            row |= {f"{OWN_SCORE}{name}_{key}": value for key, value in score.value.items()}
        else:
            row[f"{OWN_SCORE}{name}"] = score.value
    return row


def _tokens(sample: Sample) -> Row:
    """Inspect counts a role's tokens under its model too, so the learner's are what the roles leave."""
    row: Row = {}
    for direction, count in (("input", _tokens_read), ("output", attrgetter("output_tokens"))):
        by_role = {f"{role}_{direction}_tokens": count(usage) for role, usage in sample.role_usage.items()}
        total = sum(map(count, sample.model_usage.values()))
        row |= {f"{direction}_tokens": total - sum(by_role.values())} | by_role
    return row if any(row.values()) else {}


def _tokens_read(usage: ModelUsage) -> int:
    return usage.input_tokens + (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
