"""JSON read with line numbers, into the same containers as YAML."""

import json.decoder
import json.scanner
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import Any

from inquiry_eval import limits
from inquiry_eval.datasets.files.entries import too_many
from inquiry_eval.errors import InquiryError, excerpt
from inquiry_eval.yaml_files import DEEPEST, YamlList, YamlMapping

_Scan = Callable[[str, int], tuple[object, int]]
# The standard library's parser in its Python form, which lets each value's position be seen.
_parts: Any = json.decoder
_scanner: Any = json.scanner
_GAP = re.compile(r"\s*")
_STRING_COMMENT_OR_LAST_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|//.*|,(?=\s*+[\]}])')


def json_values(text: str, source: str, first_line: int = 1) -> Iterator[tuple[int, object]]:
    """Each top-level value with its line. Numbers stay text, so that no digit is lost."""
    for _ in range(2):  # a comment may hide a last comma
        text = _STRING_COMMENT_OR_LAST_COMMA.sub(lambda match: match[1] or " " * len(match[0]), text)
    decoder = _Decoder(text, source, first_line)
    position = 0
    try:
        while (gap := _GAP.match(text, position)) and gap.end() < len(text):
            value, position = decoder.raw_decode(text, gap.end())
            yield decoder.line_at(gap.end()), value
    except json.JSONDecodeError as problem:
        cause = problem.msg.removesuffix(" at").removesuffix(" starting")
        raise InquiryError(
            f"{source}, line {decoder.line_at(problem.pos)}: "
            f"this is not valid JSON: {cause[0].lower()}{cause[1:]} at column {problem.colno}"
        ) from None


class _Decoder(json.JSONDecoder):
    def __init__(self, text: str, source: str, first_line: int) -> None:
        super().__init__(parse_float=str, parse_int=str, strict=False)
        self._breaks = [match.start() for match in re.finditer("\n", text)]
        self._source, self._first_line = source, first_line
        self._depth = 0
        self.parse_array, self.parse_object = self._array, self._object
        self.scan_once = _scanner.py_make_scanner(self)

    def line_at(self, position: int) -> int:
        return self._first_line + bisect_left(self._breaks, position)

    def _noting(self, scan: _Scan, starts: list[int]) -> _Scan:
        def scan_and_note(text: str, position: int) -> tuple[object, int]:
            self._depth += 1
            if self._depth > DEEPEST:
                raise json.JSONDecodeError(f"It is nested more than {DEEPEST} deep", text, position)
            starts.append(position)
            if len(starts) > limits.EQUATIONS:
                raise too_many(self._source)
            found = scan(text, position)
            self._depth -= 1
            return found

        return scan_and_note

    def _array(self, state: tuple[str, int], scan: _Scan) -> tuple[YamlList, int]:
        starts: list[int] = []
        values, end = _parts.JSONArray(state, self._noting(scan, starts))
        items = YamlList(values)
        items.line, items.lines = self.line_at(state[1]), dict(enumerate(map(self.line_at, starts)))
        return items, end

    def _object(
        self, state: tuple[str, int], strict: bool, scan: _Scan, *_: object
    ) -> tuple[YamlMapping, int]:
        starts: list[int] = []
        pairs, end = _parts.JSONObject(state, strict, self._noting(scan, starts), None, list)
        mapping = YamlMapping()
        mapping.line, mapping.lines = self.line_at(state[1]), {}
        for (key, value), start in zip(pairs, starts, strict=True):
            if key in mapping:
                raise json.JSONDecodeError(f"The key {excerpt(key)!r} is repeated", state[0], start)
            mapping[key], mapping.lines[key] = value, self.line_at(start)
        return mapping, end
