"""The task arguments, each declared once. docs/arguments.md describes them.

Inspect loads this module on every eval, so it imports little.
"""

import re
from collections.abc import Callable, Mapping
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from inquiry_eval import limits
from inquiry_eval.datasets.ladder.grammar import TOP_LEVEL
from inquiry_eval.errors import InquiryError, unknown

T = TypeVar("T")

_MOST_NOISE = 0.3  # three standard deviations stay below 100%, so noise never changes a sign
_ANY_CASE = BeforeValidator(str.lower)
_LISTED = BeforeValidator(lambda text: re.findall(r"[^,\s]+", text))
_SORTED = AfterValidator(lambda numbers: sorted(set(numbers)) or None)
# A comma ends a plugin's name only after `.py`, since a file name may hold one.
_PYTHON_FILES = BeforeValidator(lambda text: [name for name in re.split(r"(?<=\.py)\s*,\s*", text) if name])

Protocol = Literal["text", "tools", "single_prompt"]
PROTOCOLS = get_args(Protocol)


class Settings(BaseModel, frozen=True):
    equations: str = "core"
    variables: Annotated[list[Annotated[int, Field(ge=1, le=limits.INPUTS)]] | None, _LISTED, _SORTED] = None
    levels: Annotated[list[Annotated[int, Field(ge=1, le=TOP_LEVEL)]] | None, _LISTED, _SORTED] = None
    count: int | None = Field(default=None, ge=1, le=limits.EQUATIONS)
    split: Annotated[Literal["train", "test"] | None, _ANY_CASE] = None
    naming: Annotated[Literal["abstract", "symbols"] | None, _ANY_CASE] = None
    context: bool = False
    distractors: int = Field(default=0, ge=0, le=5)
    noise: float = Field(default=0.0, ge=0, le=_MOST_NOISE, description="It is a relative error: 0.05 is 5%.")
    digits: int | None = Field(default=None, ge=1, le=6)
    enforce_ranges: bool = False
    skip_bad_rows: bool = False
    shots: int = Field(default=0, ge=0, le=100)
    seed: int = Field(default=0, ge=0, le=2**63)
    schedule: str = "2n+1,n,n"
    budget: str | None = None
    verifier: Annotated[Literal["truth", "data", "none"] | None, _ANY_CASE] = None
    verdicts: int | None = Field(default=None, ge=0, le=limits.OBSERVATIONS)
    calculator: bool = False
    python: bool = False
    python_calls: int = Field(default=10, ge=1, le=limits.TOOL_CALLS)
    sandbox: str | None = None
    protocol: Annotated[Protocol, _ANY_CASE] = "text"
    history: Annotated[Literal["taken", "verbatim"], _ANY_CASE] = "taken"
    prompts: str | dict[str, Any] | None = None
    plugin: Annotated[list[str], _PYTHON_FILES] = Field(default_factory=list)
    replay: str | None = None
    memory: str | None = None
    options: dict[str, Any] = Field(default_factory=dict)

    @classmethod
    def read(cls, arguments: Mapping[str, Any]) -> "Settings":
        """Checks the arguments. Any that is not a setting is taken for one of the guide's options."""
        options = arguments.get("options") or {}
        if not isinstance(options, Mapping):
            raise InquiryError("options must be a mapping, such as {fade_after: 3}.")
        given: dict[str, Any] = {
            name: dict(value) if name == "prompts" and isinstance(value, Mapping) else as_typed(value)
            for name, value in arguments.items()
            if name in NAMES and value is not None
        }
        given["options"] = {str(name): value for name, value in options.items()}
        given["options"] |= {name: value for name, value in arguments.items() if name not in NAMES}
        try:
            return cls(**given)
        except ValidationError as invalid:
            error = invalid.errors()[0]
        name = str(error["loc"][0])
        if error["type"] == "literal_error":
            raise unknown(name, arguments[name], re.findall(r"'(\w+)'", error["ctx"]["expected"]))
        advice = cls.model_fields[name].description or ""
        raise InquiryError(f"{name} cannot be {arguments[name]!r}. {error['msg']}. {advice}".strip())

    def changed(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        return self.model_dump(exclude_defaults=True)


NAMES = tuple(Settings.model_fields)


def as_typed(value: object) -> str:
    """The text of an argument. Inspect reads `-T` values as YAML, and splits them at commas."""
    return (",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)).strip()


def takes_settings(create: Callable[..., T]) -> Callable[..., T]:
    """Adds every setting to the signature of a task with `**arguments`, so that Inspect logs them all."""
    *own, rest = signature(create).parameters.values()
    keywords = {one.name: one.default for one in own}
    for name, field in Settings.model_fields.items():
        keywords.setdefault(name, None if field.default_factory else field.default)
    listed = [Parameter(name, Parameter.KEYWORD_ONLY, default=value) for name, value in keywords.items()]
    vars(create)["__signature__"] = Signature([*listed, rest])
    return create
