"""The commands that would run a report's logs again. They hold no key, server address or absolute path."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from inspect_ai.model import ModelConfig

from inquiry_eval.guides.built_in import GUIDES
from inquiry_eval.inspect_ext.logs import is_profile
from inquiry_eval.inspect_ext.servers.request_settings import TASK_CONFIG
from inquiry_eval.inspect_ext.servers.same_run import decisive_args, decisive_settings
from inquiry_eval.report.data.identity import DEFAULTS, LIMITS, without_secrets
from inquiry_eval.report.data.logs import LogFile
from inquiry_eval.report.text import without_paths

_FOLDER = "again"
# Inspect reads a value as YAML. These are the texts that come back unchanged, or split at their commas.
_PLAIN = re.compile(r"(?!(?:true|false|yes|no|on|off|null)$)[a-z_][\w./+-]*", re.IGNORECASE | re.ASCII)


def commands(logs: Sequence[LogFile], options: Sequence[str]) -> list[str]:
    """A command for each log that a model played, and then the one that reports on them with `options`."""
    played = [log for log in logs if log.header.plan.steps and not log.header.eval.model.startswith("human/")]
    runs = [["inspect", "eval", *_arguments(log), "--log-dir", _FOLDER] for log in played]
    report = ["inquiry", "report", _FOLDER, *options]
    return [shlex.join(map(without_paths, words)) for words in [*runs, report]] if runs else []


def _arguments(log: LogFile) -> Iterator[str]:
    spec, about = log.header.eval, log.provenance
    task, settings = about["guide"], dict(about["settings"])
    if not is_profile(log.header):
        settings = {name: value for name, value in settings.items() if value != DEFAULTS.get(name)}
        if about.get("adaptive") or task not in GUIDES:
            settings = {"guide": task} | settings | (about.get("adaptive") or {})
            task = "horizon" if about.get("adaptive") else "inquiry"
    yield from (f"inquiry_eval/{task}", "--model", spec.model)
    yield from _pairs("-T", settings)
    yield from _pairs("-M", decisive_args(spec.model_args))
    yield from _pairs("--model-role", {role: _role(one) for role, one in (spec.model_roles or {}).items()})
    if spec.solver:
        yield from ("--solver", spec.solver, *_pairs("-S", spec.solver_args_passed or {}))
    generation = decisive_settings(spec.model_generate_config.merge(log.header.plan.config).model_dump())
    flags = {name: value for name, value in generation.items() if value != getattr(TASK_CONFIG, name)}
    flags |= spec.config.model_dump(include={*LIMITS, "limit", "sample_id", "sample_shuffle"})
    if isinstance(limit := spec.config.limit, tuple):
        flags["limit"] = f"{limit[0] + 1}-{limit[1]}"
    if (spec.config.epochs or 1) > 1:
        flags |= {"epochs": spec.config.epochs, "epochs_reducer": spec.config.epochs_reducer}
    for name, value in without_secrets(flags).items():
        yield from _flag(name.replace("_", "-"), value)


def _flag(name: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [f"--{name}" if value else f"--no-{name}"]
    if name == "logit-bias":
        value = [f"{token}={bias}" for token, bias in value.items()]
    if isinstance(value, list):
        value = ",".join(map(str, value))
    return [f"--{name}", json.dumps(value) if isinstance(value, dict) else str(value)]


def _pairs(flag: str, values: Mapping[str, Any]) -> Iterator[str]:
    for name, value in without_secrets(values).items():
        is_plain = isinstance(value, str) and _PLAIN.fullmatch(value)
        yield from (flag, f"{name}={value if is_plain else json.dumps(value, default=str)}")


def _role(models: ModelConfig | list[ModelConfig]) -> Any:
    if isinstance(models, list):
        return list(map(_role, models))
    settings = decisive_settings(models.config.model_dump(exclude_none=True))
    return {"model": models.model, "model_args": decisive_args(models.args)} | settings
