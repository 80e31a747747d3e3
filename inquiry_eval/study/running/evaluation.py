"""Runs one cell, in a worker process.

The first attempt is an `eval`. A later one is an `eval_retry` of the log in the cell's folder, so the ledger
decides what belongs together, and Inspect's own idea of a task's identity plays no part.
"""

import logging
import os
import re
import statistics
import sys
from contextlib import ExitStack
from dataclasses import replace
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import inspect_ai
from inspect_ai import Task
from inspect_ai.log import EvalLog, read_eval_log
from inspect_ai.model import GenerateConfig, Model, ModelConfig, get_model

from inquiry_eval.errors import InquiryError, excerpt
from inquiry_eval.guides.moves import LEARNER
from inquiry_eval.study.cost.budget import is_at_cap
from inquiry_eval.study.running.monitor import Monitor, is_refusal, monitoring
from inquiry_eval.study.running.outcome import CellOutcome
from inquiry_eval.study.spec.cells import Cell
from inquiry_eval.study.store.attempts import Attempt, keep_best, tally, widened
from inquiry_eval.study.store.ledger import cell_lock, clear_progress

_ATTEMPTS = 2
_MODEL_IS_DOWN = re.compile(r"APIConnectionError|ConnectError|Connection error|AuthenticationError|\b401\b")
_EVAL_OPTIONS: dict[str, Any] = {
    "fail_on_error": False,
    # Each episode goes into the log as it ends. Inspect's own buffer would stay on this machine.
    "log_buffer": 1,
    "log_realtime": False,
    "log_format": "eval",
    "display": "log",  # "none" still lays out a panel of results, which takes longer than a short eval
    "ctl_server": False,
}


def run_cell(cell: Cell) -> CellOutcome:
    """Runs what the cell has left, going by its folder. It is safe to call again after any failure."""
    logger, warnings = logging.getLogger("inquiry_eval"), BufferingHandler(sys.maxsize)
    warnings.setLevel(logging.WARNING)
    logger.addHandler(warnings)
    try:
        with cell_lock(cell.folder):
            outcome = _attempt_until_done(cell)
            clear_progress(cell.folder)
    except Exception as failure:
        said = str(getattr(failure, "message", None) or failure)
        cause = said if isinstance(failure, InquiryError) else f"{type(failure).__name__}: {said}"
        return CellOutcome(cell.key, error=_readable(cause))
    finally:
        logger.removeHandler(warnings)
    first_of_each_kind = {record.msg: record.getMessage() for record in reversed(warnings.buffer)}
    return replace(outcome, warnings=tuple(first_of_each_kind.values()))


def _attempt_until_done(cell: Cell) -> CellOutcome:
    attempt, error = keep_best(cell), None
    for _ in range(_ATTEMPTS):
        if tally(cell, attempt).is_complete or is_at_cap(cell):
            break
        failure_of_eval = None
        with monitoring(cell, attempt) as monitor:
            failure_of_eval = _evaluate(widened(cell, attempt), attempt)
        earlier, attempt = attempt, keep_best(cell)
        error = _why_unfinished(monitor, failure_of_eval)
        if monitor.fault:
            return CellOutcome(cell.key, attempt, error, monitor.uncounted_model)
        is_stuck = len(attempt.finished) == len(earlier.finished)
        if is_stuck and monitor.causes and all(map(_MODEL_IS_DOWN.search, monitor.causes)):
            # If the guide consults other models, the one that is down may not be the learner.
            return CellOutcome(cell.key, attempt, error, None if cell.variant.roles else cell.model.label)
        if monitor.causes and all(map(is_refusal, monitor.causes)):
            break
    return CellOutcome(cell.key, attempt, None if tally(cell, attempt).is_complete else error)


def _why_unfinished(monitor: Monitor, failure_of_eval: str | None) -> str | None:
    """Picks the cause to show. Episodes' errors come before the eval's, which they can bring about."""
    if causes := [monitor.fault] if monitor.fault else monitor.causes:
        return statistics.mode(map(_readable, causes))
    if failure_of_eval:
        return _readable(failure_of_eval)
    return None if is_at_cap(monitor.cell) else "Inspect ended the evaluation early, and gave no cause."


def _evaluate(cell: Cell, earlier: Attempt) -> str | None:
    """Makes one attempt. Returns the cause if the eval as a whole failed."""
    create, arguments = cell.variant.task_call()
    task = create(**arguments)
    if (task.metadata or {})["inquiry"]["fingerprint"] != cell.variant.fingerprint:
        raise InquiryError(
            "Its prompts, guide or equations changed after the study began, or differ on this worker."
        )
    max_samples = cell.model.open_episodes(tally(cell, earlier).left)
    options: dict[str, Any] = _EVAL_OPTIONS | {"log_dir": str(cell.folder), "max_samples": max_samples}
    # Inspect keeps a vLLM model's address for the life of the process, and a later cell may have another.
    with ExitStack() as forgetting_addresses:
        for role, model in cell.models.items():
            if model.provider == "vllm":
                forgetting_addresses.callback(_model(cell, role).api.close)
        if earlier.path:
            logs = inspect_ai.eval_retry(_log_to_retry(earlier.path, cell, task), **options)
        else:
            logs = inspect_ai.eval(
                task,
                model=_model(cell, LEARNER),
                model_roles={role: _model(cell, role) for role in cell.roles} or None,
                metadata=_metadata(cell),
                epochs=cell.epochs,
                limit=_limit(cell),
                **options,
                **cell.model.generation,
            )
    return next((log.error.message for log in logs if log.error), None)


def _log_to_retry(path: Path, cell: Cell, task: Task) -> EvalLog:
    """Reads a log, and puts the cell's present settings in its header. The file is not changed.

    `eval_retry` rebuilds the run from the header. Since the log was written, files may have moved, the limit
    may have grown, and a server's address or key may have changed.
    """
    log, learner = read_eval_log(path), _model_config(cell, LEARNER)
    extent = {"epochs": cell.epochs, "limit": _limit(cell), "max_samples": None}
    changes = {
        "task_registry_name": task.registry_name,
        "task_file": None,
        "task_args_passed": cell.variant.task_call()[1],
        "sandbox": task.sandbox,
        "metadata": _metadata(cell),
        "config": log.eval.config.model_copy(update=extent),
        "model_base_url": learner.base_url,
        "model_args": learner.args | {"memoize": cell.model.loads_weights},
        "model_roles": {role: _model_config(cell, role) for role in cell.roles} or None,
    }
    log.eval = log.eval.model_copy(update=changes)
    log.plan.config = GenerateConfig(**cell.model.generation)
    log.status = "cancelled"  # for a log marked as started, Inspect would look for a buffer to recover
    return log


def _model(cell: Cell, role: str) -> Model:
    one = _model_config(cell, role)
    # A client belongs to one event loop, and each attempt has its own. A learner's weights are worth keeping.
    memoize = role == LEARNER and cell.model.loads_weights
    return get_model(one.model, config=one.config, base_url=one.base_url, memoize=memoize, **one.args)


def _model_config(cell: Cell, role: str) -> ModelConfig:
    """Returns what `get_model` needs for a role. The key is among the `args`, and Inspect never logs it."""
    model = cell.models[role]
    key = model.api_key or (os.environ.get(model.api_key_env) if model.api_key_env else None)
    if model.api_key_env and not key:
        raise InquiryError(f"The environment variable {model.api_key_env} is not set.")
    # The learner's settings go to the eval, where they override the task's.
    config = GenerateConfig() if role == LEARNER else GenerateConfig(**model.generation)
    args = model.args | {"api_key": key}
    return ModelConfig(model=model.name, config=config, base_url=model.base_url, args=args)


def _metadata(cell: Cell) -> dict[str, Any]:
    return {"inquiry_study": {"study": cell.study, "model_label": cell.model.label}}


def _limit(cell: Cell) -> int | None:
    return None if cell.limit is None else len(cell.sample_ids)


def _readable(message: str) -> str:
    """Drops what an error holds for Inspect's own command: its markup, quotes and advice on retrying."""
    if logged := re.fullmatch(r"\w+\((['\"])(.*)\1\)", message, re.DOTALL):
        message = logged[2].replace("\\n", " ").replace("\\'", "'")
    return excerpt(re.sub(r"\[/?(?:bold|blue)\]| The episode has no score\b.*", "", message), 400)
