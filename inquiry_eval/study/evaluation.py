"""Runs one cell with `eval_set`. Only a worker process imports this, since it registers a hook."""

import logging
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from inspect_ai import Task, eval_set
from inspect_ai.hooks import Hooks, SampleEnd, hooks
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import GenerateConfig, Model, get_model

from inquiry_eval.errors import InquiryError, excerpt
from inquiry_eval.inspect_ext import tasks
from inquiry_eval.inspect_ext.same_run import OPERATIONAL_ARGS
from inquiry_eval.study.attempts import Attempt, keep_best, tally, widened
from inquiry_eval.study.cells import Cell
from inquiry_eval.study.endings import Ending, clear_progress, write_progress
from inquiry_eval.study.ledger import cell_lock
from inquiry_eval.study.models import ModelSpec

_ATTEMPTS = 2
_ERRORS_THAT_END_AN_ATTEMPT = 5
_MODEL_IS_DOWN = re.compile(r"APIConnectionError|ConnectError|Connection error|AuthenticationError|\b401\b")


@hooks(name="study_progress", description="Counts a study's finished episodes.")
class _Progress(Hooks):
    on_finished: Callable[[str, int], None] | None = None

    async def on_sample_end(self, data: SampleEnd) -> None:
        if _Progress.on_finished and not data.sample.error:
            _Progress.on_finished(str(data.sample.id), data.sample.epoch)


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: dict[object, str] = {}

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.setdefault(record.msg, record.getMessage())


def run_cell(cell: Cell) -> Ending:
    """Safe to call again at any point: it goes on from what the cell's folder holds."""
    logger, warnings = logging.getLogger("inquiry_eval"), _Warnings()
    logger.addHandler(warnings)
    try:
        with cell_lock(cell.folder):
            attempt, error, model_is_down = _attempt_until_done(cell)
            clear_progress(cell.folder)
    except Exception as failure:
        return Ending(cell.key, error=_cause(failure))
    finally:
        logger.removeHandler(warnings)
        _Progress.on_finished = None
    return Ending(cell.key, tally(cell, attempt), error, model_is_down, tuple(warnings.messages.values()))


def _attempt_until_done(cell: Cell) -> tuple[Attempt, str | None, bool]:
    attempt = keep_best(cell)
    error = None
    for _ in range(_ATTEMPTS):
        if tally(cell, attempt).is_complete:
            break
        before = len(attempt.finished)
        write_progress(cell.folder, tally(cell, attempt).finished)
        try:
            model = _model(cell.model)
            judge = _model(cell.judge, GenerateConfig(**cell.judge.generation)) if cell.judge else None
        except Exception as failure:
            return attempt, _cause(failure), True
        _follow(cell, attempt)
        _evaluate(widened(cell, attempt), model, judge, attempt)
        attempt = keep_best(cell)
        error = _readable(attempt.errors[0]) if attempt.errors else "The evaluation ended early."
        if (
            len(attempt.finished) == before
            and attempt.errors
            and all(map(_MODEL_IS_DOWN.search, attempt.errors))
        ):
            return attempt, error, True
    return attempt, None if tally(cell, attempt).is_complete else error, False


def _model(spec: ModelSpec, config: GenerateConfig | None = None) -> Model:
    key = spec.api_key or (os.environ.get(spec.api_key_env) if spec.api_key_env else None)
    if spec.api_key_env and not key:
        raise InquiryError(f"The environment variable {spec.api_key_env} is not set.")
    # A client belongs to one event loop, and each cell has its own. Weights are worth keeping.
    return get_model(
        spec.name,
        config=config or GenerateConfig(),
        base_url=spec.base_url,
        api_key=key,
        memoize=spec.loads_weights,
        **spec.args,
    )


def _follow(cell: Cell, attempt: Attempt) -> None:
    names = set(cell.equations)
    finished = {(name, epoch) for name, epoch in attempt.finished if name in names and epoch <= cell.epochs}

    def count(name: str, epoch: int) -> None:
        if name in names and epoch <= cell.epochs:
            finished.add((name, epoch))
            write_progress(cell.folder, len(finished))

    _Progress.on_finished = count


def _evaluate(cell: Cell, model: Model, judge: Model | None, earlier: Attempt) -> None:
    task, arguments = _task(cell)
    if earlier.path:
        _make_resumable(earlier.path, cell, arguments)
    # A kill can leave this one empty, and nothing depends on it.
    (cell.folder / ".eval-set-id").unlink(missing_ok=True)
    eval_set(
        task,
        log_dir=str(cell.folder),
        model=model,
        model_roles={"judge": judge} if judge else None,
        metadata={"inquiry_study": {"study": cell.study, "model_label": cell.model.label}},
        epochs=cell.epochs,
        limit=cell.limit,
        fail_on_error=_ERRORS_THAT_END_AN_ATTEMPT,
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


def _task(cell: Cell) -> tuple[Task, dict[str, Any]]:
    """The task, and the arguments that it was given."""
    guide, arguments = cell.variant.guide, cell.variant.arguments
    if guide in tasks.PAPER_GUIDES:
        task: Task = getattr(tasks, guide)(**arguments)
    else:
        arguments = {"guide": guide, **arguments}
        task = tasks.inquiry(**arguments)
    if (task.metadata or {})["inquiry"]["fingerprint"] != cell.variant.fingerprint:
        raise InquiryError(
            "Its prompts, guide or equations changed after the study began, or differ on this worker."
        )
    return task, arguments


def _make_resumable(path: Path, cell: Cell, arguments: dict[str, Any]) -> None:
    """Else `eval_set` skips a closed log's errored episodes, and disowns a log if a file was renamed."""
    header = read_eval_log(path, header_only=True)
    model_args = _with_operational(header.eval.model_args, cell.model)
    roles = header.eval.model_roles or {}
    judge = roles.get("judge")
    if cell.judge and judge and not isinstance(judge, list):
        roles = {"judge": judge.model_copy(update={"args": _with_operational(judge.args, cell.judge)})}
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
