"""Checks values from a study file, and says on which line a bad one stands."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from inquiry_eval.errors import InquiryError, excerpt, unknown
from inquiry_eval.yaml_files import line_of


@dataclass(frozen=True)
class Written:
    """A value, and where the user wrote it."""

    value: Any
    source: str
    line: int | None = None

    def mistake(self, cause: object) -> InquiryError:
        return InquiryError(f"{self.source}{f', line {self.line}' if self.line else ''}: {cause}")

    def entries(self, what: str, known: Iterable[str] | None = None) -> dict[str, "Written"]:
        """The entries of a mapping, without those left empty."""
        if not isinstance(self.value, dict):
            raise self.mistake(f"{what} must be written as `key: value` lines, not {self._shown}.")
        found = {str(key): self._part(key) for key in self.value}
        allowed = list(found if known is None else known)
        if strays := found.keys() - allowed:
            stray = next(key for key in found if key in strays)
            message = str(unknown("key", excerpt(stray), allowed))
            if len(allowed) > 10:
                message = message.partition(" Choose from:")[0] + " docs/studies.md lists the keys."
            raise found[stray].mistake(message)
        return {key: part for key, part in found.items() if part.value is not None}

    def items(self, what: str) -> list["Written"]:
        """The items of a list. Anything else is a list of one."""
        if not isinstance(self.value, list):
            return [self]
        if not self.value:
            raise self.mistake(f"{what} is an empty list. Give it a value, or leave it out.")
        return [self._part(index) for index in range(len(self.value))]

    def text(self, what: str) -> str:
        if type(self.value) not in (str, int, float) or not str(self.value).strip():
            raise self.mistake(f"{what} must be a name, not {self._shown}.")
        return str(self.value).strip()

    def whole(self, what: str, most: int) -> int:
        if type(self.value) is not int or not 1 <= self.value <= most:
            raise self.mistake(f"{what} must be a whole number from 1 to {most:,}, not {self._shown}.")
        return self.value

    def _part(self, key: object) -> "Written":
        return Written(self.value[key], self.source, line_of(self.value, key) or self.line)

    @property
    def _shown(self) -> str:
        return "nothing" if self.value is None else excerpt(repr(self.value))
