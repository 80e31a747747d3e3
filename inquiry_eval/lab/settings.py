"""The task arguments. Values from the command line arrive through YAML, so each is coerced and checked."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, cast

from inquiry_eval import limits
from inquiry_eval.chat.conversation import PROTOCOLS, Protocol
from inquiry_eval.datasets.problems import MOST_DISTRACTORS
from inquiry_eval.environment.counts import DEFAULT_SCHEDULE
from inquiry_eval.environment.engine import VERIFIERS, Verifier
from inquiry_eval.errors import InquiryError, unknown

_MOST_NOISE = 0.3  # three standard deviations stay below 100%, so noise never changes a sign


@dataclass(frozen=True)
class Settings:
    equations: str = "core"
    variables: list[int] | None = None
    count: int | None = None
    naming: str | None = None
    context: bool = False
    distractors: int = 0
    noise: float = 0.0
    shots: int = 0
    seed: int = 0
    schedule: str = DEFAULT_SCHEDULE
    budget: str | None = None
    verifier: Verifier | None = None
    calculator: bool = False
    protocol: Protocol = "text"
    prompts: str | None = None
    plugin: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, arguments: Mapping[str, Any]) -> "Settings":
        """Any argument that is not a setting is taken for one of the guide's options."""
        given = asdict(cls()) | {name: value for name, value in arguments.items() if value is not None}
        options = given["options"]
        if not isinstance(options, Mapping):
            raise InquiryError("options must be a mapping, such as {fade_after: 3}.")
        sizes = [_whole("variables", size, 1, limits.INPUTS) for size in _items(given["variables"])]
        return cls(
            equations=_text(given["equations"]),
            variables=sorted(set(sizes)) or None,
            count=_given(given["count"]) and _whole("count", given["count"], 1, limits.EQUATIONS),
            naming=_given(given["naming"]) and _choice("naming", given["naming"], ("abstract", "symbols")),
            context=_flag("context", given["context"]),
            distractors=_whole("distractors", given["distractors"], 0, MOST_DISTRACTORS),
            noise=_noise(given["noise"]),
            shots=_whole("shots", given["shots"], 0, 100),
            seed=_whole("seed", given["seed"], 0, 2**63),
            schedule=_text(given["schedule"]),
            budget=_given(given["budget"]) and _text(given["budget"]),
            verifier=_given(given["verifier"])
            and cast(Verifier, _choice("verifier", given["verifier"], VERIFIERS)),
            calculator=_flag("calculator", given["calculator"]),
            protocol=cast(Protocol, _choice("protocol", given["protocol"], PROTOCOLS)),
            prompts=_given(given["prompts"]) and _text(given["prompts"]),
            plugin=_items(given["plugin"]),
            options={**options, **{name: value for name, value in arguments.items() if name not in NAMES}},
        )

    def changed(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        defaults = asdict(Settings())
        return {name: value for name, value in asdict(self).items() if value != defaults[name]}


NAMES = tuple(setting.name for setting in fields(Settings))


def _given(value: object) -> Any:
    return None if value is None else True


def _text(value: object) -> str:
    """Inspect splits a value at its commas; this puts it back together."""
    if isinstance(value, list | tuple):
        return ",".join(map(_text, value))
    return str(os.fspath(value) if isinstance(value, os.PathLike) else value).strip()


def _items(value: object) -> list[str]:
    return [] if value is None else [item.strip() for item in _text(value).split(",") if item.strip()]


def _whole(name: str, value: object, low: int, high: int) -> int:
    text = str(value).strip()
    if not (text.isascii() and text.isdigit() and len(text) < 30 and low <= int(text) <= high):
        raise InquiryError(f"{name} must be a whole number from {low} to {high}, not {value!r}.")
    return int(text)


def _flag(name: str, value: object) -> bool:
    text = str(value).strip().lower()
    if text not in ("true", "yes", "1", "false", "no", "0"):
        raise InquiryError(f"{name} must be true or false, not {value!r}.")
    return text in ("true", "yes", "1")


def _choice(name: str, value: object, choices: Sequence[str]) -> str:
    if str(value).lower() not in choices:
        raise unknown(name, value, choices)
    return str(value).lower()


def _noise(value: object) -> float:
    try:
        noise = float(str(value))
    except ValueError:
        noise = -1.0
    if not 0 <= noise <= _MOST_NOISE:
        raise InquiryError(
            f"noise is a relative error from 0 to {_MOST_NOISE}, such as 0.05 for 5%, not {value!r}."
        )
    return noise
