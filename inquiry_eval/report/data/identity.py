"""A run's identity: everything in its log that can change a result."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from inspect_ai.log import EvalLog
from inspect_ai.model import ModelConfig

from inquiry_eval.inspect_ext.servers.same_run import decisive_args, decisive_settings
from inquiry_eval.lab.settings import Settings
from inquiry_eval.report.data.logs import LogFile

ADAPTIVE = "adaptive"
UNSET = "unset"
PYTHON_SETTINGS = ("python", "python_calls", "sandbox")

DEFAULTS = Settings().model_dump()
LIMITS = ("message_limit", "token_limit", "turn_limit", "time_limit", "working_limit", "cost_limit")
_OWN_SOLVERS: tuple[list[str], ...] = ([], ["inquire"], ["put_questions"])
_SECRET = re.compile(
    r"api[-_]?key|secret|password|headers|authorization|credential"
    r"|(?:^|hf|api|access|auth|bearer|session|refresh)[-_]?token$",
    re.IGNORECASE,
)
_URL = re.compile(r"(://)(?:[^/\s]*@)?([^?\s]*)\S*")


@dataclass(frozen=True)
class Identity:
    """What was run, and how. Logs with equal identities are repeats of one run, and are pooled.

    Each mapping leaves out what is at its default.
    """

    model_id: str
    label: str
    guide: str
    shots: int
    task: dict[str, str]
    """Task arguments, and the solver."""
    roles: dict[str, str]
    """The model in each role that the guide consults."""
    decoding: dict[str, str]
    """Generation settings, model arguments and limits."""
    version: str
    fingerprint: str
    incidental: dict[str, str]
    """The plugin, server, judge and staircase, which are named only where nothing else tells runs apart."""

    @property
    def sampling(self) -> dict[str, str]:
        """The temperature, unless decoding is greedy as it is by default."""
        temperature = self.decoding.get("temperature", UNSET)
        return {} if temperature == "0" else {"temperature": temperature}

    @property
    def everything(self) -> dict[str, str]:
        names = {"model": self.model_id, "label": self.label, "guide": self.guide, "shots": str(self.shots)}
        versions = {"task_version": self.version, "fingerprint": self.fingerprint}
        return names | self.task | self.roles | self.decoding | versions | self.incidental

    def as_sent(self, sent: Mapping[str, str]) -> "Identity":
        """A copy with the temperature that reached the server, since some providers drop ours."""
        if "temperature" not in sent:
            return self
        return replace(self, decoding=self.decoding | {"temperature": sent["temperature"]})


def listed(settings: Mapping[str, str]) -> str:
    return "; ".join(f"{name}={value}" for name, value in settings.items())


def identity_of(log: LogFile, judges: Iterable[str] = ()) -> Identity:
    spec, provenance = log.header.eval, log.provenance
    task = {name: value for name, value in provenance["settings"].items() if value != DEFAULTS.get(name)}
    shots, plugin = task.pop("shots", 0), task.pop("plugin", None)
    if not task.get("python"):
        task = {name: value for name, value in task.items() if name not in PYTHON_SETTINGS}
    if provenance.get("adaptive"):
        task["levels"] = ADAPTIVE
    task |= {"replay": provenance.get("replay"), "solver": _solver(log.header)}

    consulted = provenance.get("roles") or ()
    roles = {role: _role(models) for role, models in (spec.model_roles or {}).items() if role in consulted}
    decoding = decisive_settings(spec.model_generate_config.merge(log.header.plan.config).model_dump())
    if decoding.get("temperature") is None:
        decoding["temperature"] = 0.0  # the task asks for this call by call, so the header does not have it
    decoding |= {name: getattr(spec.config, name, None) for name in LIMITS}
    decoding |= {f"model.{name}": value for name, value in sorted(decisive_args(spec.model_args).items())}

    incidental = {"plugin": plugin, "server": spec.model_base_url or None, "judge": sorted(judges) or None}
    incidental |= provenance.get("adaptive") or {}
    return Identity(
        spec.model,
        str((spec.metadata or {}).get("inquiry_study", {}).get("model_label") or spec.model),
        str(provenance["guide"]),
        shots,
        _each_as_text(task),
        roles,
        _each_as_text(decoding),
        str(spec.task_version),
        str(provenance["fingerprint"]),
        _each_as_text(incidental),
    )


def _solver(header: EvalLog) -> str | None:
    """Names the solver and its arguments, or gives None for our own."""
    steps = [step for step in header.plan.steps if _bare(step.solver) != "prepare_episode"]
    if header.eval.solver is None and [_bare(step.solver) for step in steps] in _OWN_SOLVERS:
        return None
    names = [header.eval.solver] if header.eval.solver and len(steps) < 2 else [step.solver for step in steps]
    arguments = [listed(_each_as_text(step.params)) for step in steps if step.params]
    return "+".join(names) + "".join(f"({one})" for one in arguments)


def _bare(registered: str) -> str:
    return registered.removeprefix("inquiry_eval/")


def _role(models: ModelConfig | list[ModelConfig]) -> str:
    if isinstance(models, list):
        return "+".join(map(_role, models))
    settings = listed(
        _each_as_text(decisive_settings(models.config.model_dump()) | decisive_args(models.args))
    )
    return f"{models.model}({settings})" if settings else models.model


def without_secrets(value: Any) -> Any:
    """The value with no key, password or None at any depth, and no credentials or query in a URL."""
    if isinstance(value, Mapping):
        return {
            name: without_secrets(one)
            for name, one in value.items()
            if one is not None and not _SECRET.search(str(name).removeprefix("model."))
        }
    if isinstance(value, list | tuple):
        return list(map(without_secrets, value))
    return _URL.sub(r"\1\2", value) if isinstance(value, str) else value


def _each_as_text(values: Mapping[str, Any]) -> dict[str, str]:
    return {name: as_text(value) for name, value in without_secrets(values).items()}


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, list) and all(isinstance(item, int | str) for item in value):
        return ",".join(map(str, value))
    return json.dumps(value, sort_keys=True, default=str)
