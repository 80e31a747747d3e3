"""The task arguments, each declared once. docs/arguments.md describes them.

Values from the command line arrive through YAML, so each is coerced and checked. Inspect loads this module on
every eval, so it imports little.
"""

import os
from collections.abc import Callable, Mapping
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, ValidationInfo

from inquiry_eval import limits
from inquiry_eval.datasets.ladder.grammar import TOP_LEVEL
from inquiry_eval.errors import InquiryError, unknown

T = TypeVar("T")

_MOST_NOISE = 0.3  # three standard deviations stay below 100%, so noise never changes a sign


def _text(value: object) -> str:
    """Inspect splits a value at its commas; this puts it back together."""
    if isinstance(value, list | tuple):
        return ",".join(map(_text, value))
    return str(os.fspath(value) if isinstance(value, os.PathLike) else value).strip()


def _items(value: object) -> list[str]:
    return [item.strip() for item in _text(value).split(",") if item.strip()]


def _number(name: str | None, value: object, low: int, high: int) -> int:
    text = str(value).strip()
    if not (text.isascii() and text.isdigit() and len(text) < 30 and low <= int(text) <= high):
        raise InquiryError(f"{name} must be a whole number from {low} to {high}, not {value!r}.")
    return int(text)


def _whole(low: int, high: int) -> BeforeValidator:
    return BeforeValidator(lambda value, info: _number(info.field_name, value, low, high))


def _several(low: int, high: int) -> BeforeValidator:
    def read(value: object, info: ValidationInfo) -> list[int] | None:
        return sorted({_number(info.field_name, item, low, high) for item in _items(value)}) or None

    return BeforeValidator(read)


def _one_of(*choices: str) -> BeforeValidator:
    def read(value: object, info: ValidationInfo) -> str:
        if str(value).lower() not in choices:
            raise unknown(str(info.field_name), value, choices)
        return str(value).lower()

    return BeforeValidator(read)


def _flag(value: object, info: ValidationInfo) -> bool:
    text = str(value).strip().lower()
    if text not in ("true", "yes", "1", "false", "no", "0"):
        raise InquiryError(f"{info.field_name} must be true or false, not {value!r}.")
    return text in ("true", "yes", "1")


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


Text = Annotated[str, BeforeValidator(_text)]
Flag = Annotated[bool, BeforeValidator(_flag)]
PROTOCOLS = ("text", "tools", "single_prompt")


class Settings(BaseModel, frozen=True):
    equations: Text = "core"
    variables: Annotated[list[int] | None, _several(1, limits.INPUTS)] = None
    levels: Annotated[list[int] | None, _several(1, TOP_LEVEL)] = None
    count: Annotated[int | None, _whole(1, limits.EQUATIONS)] = None
    split: Annotated[str | None, _one_of("train", "test")] = None
    naming: Annotated[str | None, _one_of("abstract", "symbols")] = None
    context: Flag = False
    distractors: Annotated[int, _whole(0, 5)] = 0
    noise: Annotated[float, BeforeValidator(_noise)] = 0.0
    digits: Annotated[int | None, _whole(1, 6)] = None
    enforce_ranges: Flag = False
    skip_bad_rows: Flag = False
    shots: Annotated[int, _whole(0, 100)] = 0
    seed: Annotated[int, _whole(0, 2**63)] = 0
    schedule: Text = "2n+1,n,n"
    budget: Text | None = None
    verifier: Annotated[Literal["truth", "data", "none"] | None, _one_of("truth", "data", "none")] = None
    verdicts: Annotated[int | None, _whole(0, limits.OBSERVATIONS)] = None
    calculator: Flag = False
    python: Flag = False
    python_calls: Annotated[int, _whole(1, limits.TOOL_CALLS)] = 10
    sandbox: Text | None = None
    protocol: Annotated[str, _one_of(*PROTOCOLS)] = "text"
    history: Annotated[str, _one_of("taken", "verbatim")] = "taken"
    prompts: Text | None = None
    plugin: Annotated[list[str], BeforeValidator(_items)] = Field(default_factory=list)
    replay: Text | None = None
    options: dict[str, Any] = Field(default_factory=dict)

    @classmethod
    def read(cls, arguments: Mapping[str, Any]) -> "Settings":
        """Any argument that is not a setting is taken for one of the guide's options."""
        given = {name: value for name, value in arguments.items() if name in NAMES and value is not None}
        options = given.get("options", {})
        if not isinstance(options, Mapping):
            raise InquiryError("options must be a mapping, such as {fade_after: 3}.")
        given["options"] = {str(name): value for name, value in options.items()}
        given["options"] |= {name: value for name, value in arguments.items() if name not in NAMES}
        try:
            return cls(**given)
        except ValidationError as invalid:
            raise InquiryError(str(invalid.errors()[0]["ctx"]["error"])) from None

    def changed(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        return self.model_dump(exclude_defaults=True)


NAMES = tuple(Settings.model_fields)


def takes_settings(create: Callable[..., T]) -> Callable[..., T]:
    """Adds every setting to the signature of a task with `**arguments`, so that Inspect logs them all."""
    *own, rest = signature(create).parameters.values()
    keywords = {one.name: one.default for one in own}
    for name, field in Settings.model_fields.items():
        keywords.setdefault(name, None if field.default_factory else field.default)
    listed = [Parameter(name, Parameter.KEYWORD_ONLY, default=value) for name, value in keywords.items()]
    vars(create)["__signature__"] = Signature([*listed, rest])
    return create
