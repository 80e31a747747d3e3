"""Runs one cell with `eval_set`, in a worker process."""

import logging
import os
import re
import statistics
from dataclasses import replace
from pathlib import Path
from typing import Any

from inspect_ai import Task, eval_set
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import GenerateConfig, Model, get_model

from inquiry_eval import tasks
from inquiry_eval.errors import InquiryError, excerpt
from inquiry_eval.guides.built_in import GUIDES
from inquiry_eval.inspect_ext.servers.same_run import OPERATIONAL_ARGS
from inquiry_eval.study.cost.budget import is_at_cap
from inquiry_eval.study.running.monitor import Watch, watching
from inquiry_eval.study.spec.cells import Cell
from inquiry_eval.study.spec.models import ModelSpec
from inquiry_eval.study.store.attempts import Attempt, CellResult, keep_best, tally, widened
from inquiry_eval.study.store.ledger import cell_lock, clear_progress

_ATTEMPTS = 2
_MODEL_IS_DOWN = re.compile(r"APIConnectionError|ConnectError|Connection error|AuthenticationError|\b401\b")


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: dict[object, str] = {}

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.setdefault(record.msg, record.getMessage())


def run_cell(cell: Cell) -> CellResult:
    """Safe to call again at any point: it goes on from what the cell's folder holds."""
    logger, warnings = logging.getLogger("inquiry_eval"), _Warnings()
    logger.addHandler(warnings)
    try:
        with cell_lock(cell.folder):
            result = _attempt_until_done(cell)
            clear_progress(cell.folder)
    except Exception as failure:
        return CellResult(cell.key, error=_cause(failure))
    finally:
        logger.removeHandler(warnings)
    # A cell with other roles may have failed through one of them.
    model_is_down = result.model_is_down and not cell.variant.roles
    return replace(result, model_is_down=model_is_down, warnings=tuple(warnings.messages.values()))


def _attempt_until_done(cell: Cell) -> CellResult:
    attempt, error = keep_best(cell), None
    for _ in range(_ATTEMPTS):
        if tally(cell, attempt).is_complete or is_at_cap(cell):
            break
        try:
            models = {role: _model(spec, role) for role, spec in cell.models.items()}
        except Exception as failure:
            return CellResult(cell.key, attempt, _cause(failure), model_is_down=True)
        failure_of_eval = None
        with watching(cell, attempt) as watch:
            failure_of_eval = _evaluate(widened(cell, attempt), models, attempt)
        earlier, attempt = attempt, keep_best(cell)
        error = _why_unfinished(watch, failure_of_eval)
        is_stuck = len(attempt.finished) == len(earlier.finished)
        is_down = is_stuck and bool(watch.causes) and all(map(_MODEL_IS_DOWN.search, watch.causes))
        if is_down or watch.fault:
            return CellResult(cell.key, attempt, error, model_is_down=True)
    return CellResult(cell.key, attempt, None if tally(cell, attempt).is_complete else error)


def _why_unfinished(watch: Watch, failure_of_eval: str | None) -> str | None:
    if watch.causes and watch.cell.variant.staircase:
        failure_of_eval = None  # an errored episode fails a horizon as a whole, and is the real cause
    if fault := watch.fault or failure_of_eval:
        return _readable(fault)
    if watch.causes:
        return statistics.mode(map(_readable, watch.causes))
    return None if is_at_cap(watch.cell) else "Inspect ended the evaluation early, and gave no cause."


def _model(spec: ModelSpec, role: str) -> Model:
    key = spec.api_key or (os.environ.get(spec.api_key_env) if spec.api_key_env else None)
    if spec.api_key_env and not key:
        raise InquiryError(f"The environment variable {spec.api_key_env} is not set.")
    return get_model(
        spec.name,
        # The learner's settings go to the eval, where they override the task's.
        config=GenerateConfig() if role == "learner" else GenerateConfig(**spec.generation),
        base_url=spec.base_url,
        api_key=key,
        # A client belongs to one event loop, and each cell has its own. Weights are worth keeping.
        memoize=spec.loads_weights,
        **spec.args,
    )


def _evaluate(cell: Cell, models: dict[str, Model], earlier: Attempt) -> str | None:
    """Returns the cause if the eval as a whole failed."""
    task, arguments = _task(cell)
    if earlier.path:
        _make_resumable(earlier.path, cell, arguments)
    # A kill can leave this one empty, and nothing depends on it.
    (cell.folder / ".eval-set-id").unlink(missing_ok=True)
    try:
        _, logs = eval_set(
            task,
            log_dir=str(cell.folder),
            model=models["learner"],
            model_roles={role: models[role] for role in cell.roles} or None,
            metadata={"inquiry_study": {"study": cell.study, "model_label": cell.model.label}},
            epochs=cell.epochs,
            limit=None if cell.limit is None else len(cell.equations),
            max_samples=cell.model.open_episodes(tally(cell, earlier).left),
            fail_on_error=False,
            retry_immediate=False,
            retry_attempts=1,
            retry_cleanup=False,
            # Each episode goes into the log as it ends. Inspect's own buffer would stay on this machine.
            log_buffer=1,
            log_realtime=False,
            log_format="eval",
            display="none",
            ctl_server=False,
            **cell.model.generation,
        )
    finally:
        for role, spec in cell.models.items():
            if spec.provider == "vllm":
                models[role].api.close()  # else this process would keep the model's address for later cells
    return next((log.error.message for log in logs if log.error), None)


def _task(cell: Cell) -> tuple[Task, dict[str, Any]]:
    """The task, and the arguments that it was given."""
    guide, arguments = cell.variant.guide, cell.variant.arguments
    if cell.variant.staircase:
        create, arguments = tasks.horizon, {"guide": guide, **arguments}
    elif guide in GUIDES:
        create = getattr(tasks, guide)
    else:
        create, arguments = tasks.inquiry, {"guide": guide, **arguments}
    task = create(**arguments)
    if (task.metadata or {})["inquiry"]["fingerprint"] != cell.variant.fingerprint:
        raise InquiryError(
            "Its prompts, guide or equations changed after the study began, or differ on this worker."
        )
    return task, arguments


def _make_resumable(path: Path, cell: Cell, arguments: dict[str, Any]) -> None:
    """Else `eval_set` skips a closed log's errored episodes, and disowns a log if a file was renamed."""
    header = read_eval_log(path, header_only=True)
    roles = {
        role: logged.model_copy(update={"args": _with_operational(logged.args, cell.roles[role])})
        for role, logged in (header.eval.model_roles or {}).items()
        if not isinstance(logged, list)
    }
    model_args = _with_operational(header.eval.model_args, cell.model)
    changes = {"task_args_passed": arguments, "model_args": model_args, "model_roles": roles or None}
    spec = header.eval.model_copy(update=changes)
    if header.status != "success" and spec == header.eval:
        return
    log = read_eval_log(path)
    log.eval, log.status = spec, "cancelled"
    draft = path.with_name(".draft")
    write_eval_log(log, draft, format="eval")
    os.replace(draft, path)


def _with_operational(logged: dict[str, Any], model: ModelSpec) -> dict[str, Any]:
    # The order counts towards Inspect's identity of a task.
    return {
        name: value if name in OPERATIONAL_ARGS else logged.get(name) for name, value in model.args.items()
    }


def _cause(error: Exception) -> str:
    said = str(getattr(error, "message", None) or error)
    return _readable(said if isinstance(error, InquiryError) else f"{type(error).__name__}: {said}")


def _readable(message: str) -> str:
    """Without Inspect's markup, and without the copy of the request that comes before a server's answer."""
    message = re.sub(r"\[/?(?:bold|blue)\]", "", message).replace("\\n", " ").replace("\\'", "'")
    answers = list(re.finditer(r"Error code: \d+", message))
    return excerpt(message[answers[-1].start() :] if answers else message, 400)
