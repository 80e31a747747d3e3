"""Checks a study file against pydantic models, and says on which line a mistake stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from inquiry_eval.errors import InquiryError, excerpt, unknown
from inquiry_eval.user_files import line_of

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)
Place = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""


class Mistake(ValueError):
    """Raised by a validator to blame a value inside the one that it checks."""

    def __init__(self, cause: object, *place: str | int) -> None:
        super().__init__(str(cause))
        self.place = place


def _as_list(value: object) -> object:
    if value == []:
        raise ValueError("This is an empty list. Give it a value, or leave it out.")
    return value if isinstance(value, list) else [value]


Some = Annotated[list[T], BeforeValidator(_as_list)]
"""A list, which may be written as its only item."""
Name = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]
Count = Annotated[int, Field(strict=True, ge=1)]


class FileMapping(BaseModel):
    """A mapping in the file. An unknown key is a mistake, and a key that is left empty counts as absent."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, allow_inf_nan=False)
    gathers: ClassVar[dict[str, Sequence[str]]] = {}
    """Fields that collect other keys into a dict, each with its keys. A key under two goes to the later."""

    @model_validator(mode="before")
    @classmethod
    def _sort_keys(cls, written: Any) -> dict[str, Any]:
        if not isinstance(written, dict):
            raise ValueError(f"This must be written as `key: value` lines, not {excerpt(repr(written))}.")
        own = [field.alias or name for name, field in cls.model_fields.items() if name not in cls.gathers]
        homes = {key: name for name, keys in cls.gathers.items() for key in keys}
        fields: dict[str, Any] = {name: {} for name in cls.gathers}
        for key, value in written.items():
            if key not in own and key not in homes:
                raise Mistake(unknown("key", excerpt(str(key)), [*own, *homes]), key)
            if value is None:
                continue
            if key in own:
                fields[key] = value
            else:
                fields[homes[key]][key] = value
        return fields


@dataclass(frozen=True)
class Source:
    """What the user wrote, and the name of the file or option that holds it."""

    name: str
    written: Any

    def read(self, model: type[M]) -> M:
        """Validates what was written, and raises the first mistake."""
        try:
            return model.model_validate(self.written)
        except ValidationError as errors:
            error = errors.errors()[0]
        place, cause = error["loc"], error.get("ctx", {}).get("error")
        if cause:
            raise self.mistake(cause, *place, *getattr(cause, "place", ()))
        key = next(part for part in reversed(place) if isinstance(part, str))
        if error["type"] == "missing":
            raise self.mistake(f"This entry needs a value for `{key}`.", *place)
        raise self.mistake(f"{key} cannot be {excerpt(repr(error['input']))}. {error['msg']}.", *place)

    def mistake(self, cause: object, *place: str | int) -> InquiryError:
        """Returns the error for the value at `place`, with its line.

        A step of `place` that the file lacks is passed over, such as the index of a value written alone.
        """
        if isinstance(self.written, str):
            return InquiryError(f"{self.name}: {cause}")
        value, line = self.written, 1
        for step in place:
            steps = range(len(value)) if isinstance(value, list) else value
            if isinstance(value, list | dict) and step in steps:
                value, line = value[step], line_of(value, step) or line  # type: ignore[index]
        return InquiryError(f"{self.name}, line {line}: {cause}")
