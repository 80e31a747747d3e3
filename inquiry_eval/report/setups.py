"""Everything in a log's header that can change a result, and names that tell runs apart by it."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from inspect_ai.log import EvalLog

from inquiry_eval.lab.settings import Settings
from inquiry_eval.report.text import one_line

_DEFAULTS = Settings().model_dump()
# These say how calls are sent, not what comes back. Headers can also hold keys.
_TRANSPORT = {
    "max_retries",
    "timeout",
    "attempt_timeout",
    "stream_idle_timeout",
    "max_connections",
    "adaptive_connections",
    "cache_prompt",
    "batch",
    "extra_headers",
}
_LIMITS = ("message_limit", "token_limit", "turn_limit", "time_limit", "working_limit", "cost_limit")
_SECRET = re.compile(r"api[-_]?key|secret|password|headers|(?:^|hf_|access_|auth_)token$", re.IGNORECASE)
_LONGEST_VALUE = 60


@dataclass(frozen=True)
class Setup:
    """Runs are pooled only if their setups are equal. Each mapping leaves out what is at its default."""

    model_id: str
    label: str
    guide: str
    shots: int
    task: dict[str, str]
    """Task arguments, and the solver."""
    decoding: dict[str, str]
    """Generation settings, model arguments and limits."""
    version: str
    fingerprint: str
    incidental: dict[str, str]
    """What is worth naming only where nothing else tells two runs apart."""

    @property
    def sampling(self) -> dict[str, str]:
        """The temperature, unless decoding is greedy as it is by default."""
        temperature = self.decoding.get("temperature", "unset")
        return {} if temperature in ("0", "0.0") else {"temperature": temperature}

    @property
    def everything(self) -> dict[str, str]:
        names = {"model": self.model_id, "label": self.label, "guide": self.guide, "shots": str(self.shots)}
        versions = {"task_version": self.version, "fingerprint": self.fingerprint}
        return names | self.task | self.decoding | versions | self.incidental


@dataclass(frozen=True)
class Name:
    """What a setup is called among others."""

    model: str
    guide: str
    shots: int
    settings: dict[str, str]
    marks: dict[str, str]
    """Further differences, which do not stand in the way of a comparison."""

    @property
    def setup(self) -> str:
        return listed(self.settings | self.marks)

    @property
    def columns(self) -> dict[str, Any]:
        return {"model": self.model, "guide": self.guide, "shots": self.shots, "setup": self.setup}

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.model, self.guide, f"{self.shots}-shot", self.setup]))


def listed(settings: Mapping[str, str]) -> str:
    return "; ".join(f"{name}={value}" for name, value in settings.items())


def setup_of(header: EvalLog, judges: Iterable[str] = ()) -> Setup:
    spec, metadata = header.eval, header.eval.metadata or {}
    provenance = metadata["inquiry"]
    task = {name: value for name, value in provenance["settings"].items() if value != _DEFAULTS.get(name)}
    shots, plugin = task.pop("shots", 0), task.pop("plugin", None)
    task |= {"replay": provenance.get("replay"), "solver": _solver(header)}

    decoding = spec.model_generate_config.merge(header.plan.config).model_dump(exclude=_TRANSPORT)
    decoding |= {name: getattr(spec.config, name, None) for name in _LIMITS}
    arguments = dict(spec.model_args)
    address = {name: arguments.pop(name, None) for name in ("host", "port")}
    decoding |= {f"model.{name}": arguments[name] for name in sorted(arguments)}
    server = spec.model_base_url and re.sub(r"(?<=//)[^/]*@|\?.*", "", spec.model_base_url)
    incidental = {"plugin": plugin, "server": server, **address, "judge": sorted(judges) or None}
    return Setup(
        spec.model,
        one_line((metadata.get("inquiry_study") or {}).get("model_label") or spec.model),
        one_line(provenance["guide"]),
        shots,
        _as_text(task),
        _as_text(decoding),
        one_line(spec.task_version),
        one_line(provenance["fingerprint"]),
        _as_text(incidental),
    )


def names_for(setups: Sequence[Setup]) -> list[Name]:
    """Different setups get different names, which show no more than it takes."""
    models = _varying(setups, lambda one: one.label, lambda one: {"id": one.model_id})
    versions = _varying(setups, lambda _: None, lambda one: {"task_version": one.version})
    decodings = _varying(setups, lambda one: (one.label, one.model_id), _other_decoding)
    fingerprints = _varying(
        setups,
        lambda one: (one.guide, one.shots, listed(one.task), one.version),
        lambda one: {"fingerprint": one.fingerprint},
    )
    incidentals = _varying(
        setups,
        lambda one: tuple(item for item in one.everything.items() if item[0] not in one.incidental),
        lambda one: one.incidental,
    )
    return [
        Name(
            one_line(f"{one.label} ({one.model_id})") if models[at] else one.label,
            one.guide,
            one.shots,
            one.task | one.sampling | decodings[at] | versions[at],
            fingerprints[at] | incidentals[at],
        )
        for at, one in enumerate(setups)
    ]


def _other_decoding(setup: Setup) -> dict[str, str]:
    return {name: value for name, value in setup.decoding.items() if name != "temperature"}


def _varying(
    setups: Sequence[Setup], group: Callable[[Setup], Hashable], fields: Callable[[Setup], dict[str, str]]
) -> list[dict[str, str]]:
    """For each setup, those of its fields on which its group does not agree."""
    peers = defaultdict(list)
    for one in setups:
        peers[group(one)].append(fields(one))
    return [
        {
            name: value
            for name, value in fields(one).items()
            if any(peer.get(name) != value for peer in peers[group(one)])
        }
        for one in setups
    ]


def _solver(header: EvalLog) -> str | None:
    steps = header.plan.steps
    if header.eval.solver is None and [step.solver.rpartition("/")[2] for step in steps] in ([], ["inquire"]):
        return None
    names = [header.eval.solver] if header.eval.solver and len(steps) < 2 else [step.solver for step in steps]
    arguments = [listed(_as_text(step.params)) for step in steps if step.params]
    return "+".join(names) + "".join(f"({one})" for one in arguments)


def _as_text(values: Mapping[str, Any]) -> dict[str, str]:
    return {
        one_line(name): _value(value)
        for name, value in values.items()
        if value is not None and not _SECRET.search(name.removeprefix("model."))
    }


def _value(value: Any) -> str:
    """Short and on one line, and still different for different values."""
    if isinstance(value, list) and all(isinstance(item, int | str) for item in value):
        text = ",".join(map(str, value))
    else:
        text = value if isinstance(value, str) else json.dumps(value, sort_keys=True, default=str)
    shown = one_line(text)
    if shown == text and len(text) <= _LONGEST_VALUE:
        return text
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
    half = (_LONGEST_VALUE - 12) // 2
    return f"{shown if len(shown) <= 2 * half else shown[:half] + '…' + shown[-half:]} #{digest}"
