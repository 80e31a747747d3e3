"""One row for each episode that a run planned. Sample summaries are enough for most, and far quicker."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from math import nan
from multiprocessing import get_context
from typing import Any

from inspect_ai.log import EvalSample, EvalSampleSummary, read_eval_log_sample, read_eval_log_sample_summaries
from inspect_ai.scorer import CORRECT, INCORRECT, Score

from inquiry_eval.inspect_ext.logs import STORE_KEY, episode_record
from inquiry_eval.report.logs import LogFile

Row = dict[str, Any]
Sample = EvalSample | EvalSampleSummary

STATUSES = ("scored", "error", "unfinished", "excluded")
BULKY_FIELDS = {"events", "messages"}
_EPISODES_WORTH_A_PROCESS = 3000  # as long to read as a process takes to start
_CORRECTNESS = {CORRECT: 1.0, INCORRECT: 0.0, "1": 1.0, "0": 0.0, "1.0": 1.0, "0.0": 0.0}


def episode_rows(run: LogFile) -> list[Row]:
    spec = run.header.eval
    rows = {
        (str(name), epoch): {"status": "unfinished"}
        for epoch in range(1, (spec.config.epochs or 1) + 1)
        for name in spec.dataset.sample_ids or []
    }
    for summary in read_eval_log_sample_summaries(run.location):
        needs_more = run.header.invalidated or _lacks_something(summary)
        sample = whole_sample(run.location, summary.id, summary.epoch) if needs_more else summary
        rows[str(summary.id), summary.epoch] = _row(sample)
    return [
        {"sample_id": name, "epoch": epoch, "log": run.location} | row for (name, epoch), row in rows.items()
    ]


def read_ahead(runs: Sequence[LogFile], workers: int) -> Iterator[list[Row] | None]:
    """Each run's rows, read in other processes. None leaves a run, and any error in it, to the caller."""
    episodes = sum(len(run.header.eval.dataset.sample_ids or []) for run in runs)
    workers = min(workers, len(runs), episodes // _EPISODES_WORTH_A_PROCESS)
    if workers < 2:
        yield from [None] * len(runs)
        return
    pool = ProcessPoolExecutor(workers, get_context("spawn"))
    try:
        futures = [pool.submit(episode_rows, run) for run in runs]
        while futures:
            future = futures.pop(0)
            yield None if future.exception() else future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def whole_sample(location: str, name: int | str, epoch: int) -> EvalSample:
    return read_eval_log_sample(location, name, epoch, exclude_fields=BULKY_FIELDS)


def score_of(sample: Sample, scorer: str) -> Score | None:
    """The latest: scoring a log again adds `behaviour1` beside `behaviour`."""
    named = re.compile(rf"(?:inquiry_eval/)?{scorer}\d*")
    return next((one for name, one in reversed((sample.scores or {}).items()) if named.fullmatch(name)), None)


def metadata_of(sample: Sample, scorer: str) -> dict[str, Any]:
    score = score_of(sample, scorer)
    return (score and score.metadata) or {}


def _lacks_something(summary: EvalSampleSummary) -> bool:
    # A summary has a sentence in place of a list that is too long.
    is_thinned = isinstance(metadata_of(summary, "diagnosis").get("candidates"), str)
    return not summary.error and (is_thinned or score_of(summary, "exact_match") is None)


def _row(sample: Sample) -> Row:
    about = sample.metadata
    row = {
        "equation": sample.target,
        "equation_key": about.get("equation_key"),
        "structure": about.get("structure"),
        "variables": about.get("variables"),
    } | _tokens(sample)
    if sample.error:
        message = sample.error if isinstance(sample.error, str) else sample.error.message
        was_stopped = message.startswith(("CancelledError", "Cancelled", "KeyboardInterrupt"))
        return row | ({"status": "unfinished"} if was_stopped else {"status": "error", "error": message})
    graded = _graded(sample)
    if graded is None or getattr(sample, "invalidation", None):
        return row | {"status": "excluded"}
    for scorer in ("behaviour", "diagnosis"):
        if (score := score_of(sample, scorer)) and isinstance(score.value, dict):
            row |= {key: nan if value is None else float(value) for key, value in score.value.items()}
    diagnosed = metadata_of(sample, "diagnosis")
    return row | {
        "status": "scored",
        **graded,
        "diagnosis": diagnosed.get("outcome"),
        "reason": diagnosed.get("reason") or None,
        "candidates": diagnosed.get("candidates"),
        "labelled_by": metadata_of(sample, "behaviour").get("labelled_by"),
    }


def _graded(sample: Sample) -> Row | None:
    if score := score_of(sample, "exact_match"):
        correct, about = _CORRECTNESS.get(str(score.value)), score.metadata or {}
        details = {name: about.get(name) for name in ("outcome", "end", "calls")}
        return None if correct is None else {"correct": correct, "answer": score.answer} | details
    if not isinstance(sample, EvalSample) or STORE_KEY not in sample.store:
        return None
    record = episode_record(sample)
    details = {"outcome": record.outcome, "end": record.end, "calls": record.calls}
    return {"correct": float(details["outcome"] == "correct"), "answer": record.answer} | details


def _tokens(sample: Sample) -> Row:
    """Those of the model under test: a judge's are counted under its role too, and are taken off."""
    signed = [(1, one) for one in sample.model_usage.values()]
    signed += [(-1, one) for one in sample.role_usage.values()]
    read = sum(
        sign * (one.input_tokens + (one.input_tokens_cache_read or 0) + (one.input_tokens_cache_write or 0))
        for sign, one in signed
    )
    written = sum(sign * one.output_tokens for sign, one in signed)
    return {"input_tokens": read, "output_tokens": written} if read or written else {}
