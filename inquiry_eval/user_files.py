"""Reads users' files as bytes, text, YAML or JSON: within limits, safely, and with lines for messages."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.constructor import RoundTripConstructor, SafeConstructor
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from inquiry_eval import limits
from inquiry_eval.errors import InquiryError, excerpt

_DEEPEST = 40
_TAG = "tag:yaml.org,2002:"


def read_bytes(path: str | os.PathLike[str], limit: int) -> bytes:
    """The content of a regular file of at most `limit` bytes."""
    try:
        if not Path(path).is_file():
            cause = "this is not a regular file" if Path(path).exists() else "there is no such file"
            raise InquiryError(f"{path}: {cause}")
        if Path(path).stat().st_size > limit:
            raise InquiryError(f"{path}: the file is larger than the limit of {limit:,} bytes")
        return Path(path).read_bytes()
    except OSError as problem:
        raise InquiryError(f"{path}: cannot read the file: {problem.strerror}") from None


def check_unpacked_size(size: int, source: str) -> None:
    """Refuses a compressed file of equations that is larger, once unpacked, than a plain one may be."""
    if size > limits.EQUATION_FILE_BYTES:
        raise InquiryError(
            f"{source}: it unpacks to more than the limit of {limits.EQUATION_FILE_BYTES:,} bytes"
        )


def read_text(path: str | os.PathLike[str], limit: int) -> str:
    """The text of a file of at most `limit` bytes, with plain line ends and no code fence round it."""
    from bs4 import UnicodeDammit

    # Empty bytes would make the library log a warning.
    text = UnicodeDammit(read_bytes(path, limit) or b"\n", user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InquiryError(f"{path}: this is not a text file, or it is damaged; save it as UTF-8")
    text = re.sub(r"\r+\n?", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))
    # Text pasted from a chat has a code fence. Its lines keep their numbers.
    fenced = re.fullmatch(r"(\s*)```\w*(.*\n)```", text.rstrip(), re.DOTALL)
    return fenced[1] + fenced[2] if fenced else text


def read_yaml(path: str | os.PathLike[str]) -> object:
    """A YAML file as dicts, lists and values, whose lines `line_of` knows. An empty file gives None."""
    return parse_yaml(read_text(path, limits.YAML_FILE_BYTES), str(path))


def parse_yaml(text: str, source: str) -> object:
    """Reads YAML 1.2, where `no` and `1:5` are text and `1e3` is a number. Errors start with `source`."""
    yaml = YAML()
    yaml.Constructor, yaml.max_depth = _PlainScalars, _DEEPEST
    try:
        document = yaml.compose(text)
        if document is None:
            return None
        size = 0
        for node in _expanded(document):
            size += 1 + len(node.value) // 4
            if size > limits.YAML_FILE_BYTES:
                raise MarkedYAMLError(problem="its aliases expand too far", problem_mark=node.start_mark)
        return yaml.constructor.construct_document(document)
    except MarkedYAMLError as problem:
        raise InquiryError(
            f"{source}, line {problem.problem_mark.line + 1}: {_cause(problem, text)}"
        ) from None
    except ReaderError as problem:
        line = text.count("\n", 0, problem.position) + 1
        raise InquiryError(f"{source}, line {line}: YAML does not allow this control character") from None
    except (ValueError, TypeError, LookupError, AssertionError) as problem:  # such as `!!bool x`
        raise InquiryError(f"{source}: this is not valid YAML: {excerpt(str(problem), 80)}") from None


def line_of(container: object, key: Any) -> int | None:
    """The line of a key or index, else of its mapping or list. None if that did not come from YAML."""
    if not isinstance(container, CommentedMap | CommentedSeq) or container.lc.line is None:
        return None
    return int((container.lc.data or {}).get(key, [container.lc.line])[0]) + 1


def parse_json(text: str) -> Any:
    """Reads JSON, with whole numbers as text. Refuses a repeated key, and nesting past the limit."""
    too_deep = InquiryError(f"this is nested more than {_DEEPEST} deep")
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats, parse_int=str, strict=False)
    except RecursionError:
        raise too_deep from None
    level = [value]
    for _ in range(_DEEPEST):
        groups = (item for item in level if isinstance(item, list | dict))
        level = [item for group in groups for item in (group.values() if isinstance(group, dict) else group)]
    if level:
        raise too_deep
    return value


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InquiryError(f"the key {excerpt(key)!r} is repeated")
    return dict(pairs)


def _cause(problem: MarkedYAMLError, text: str) -> str:
    """The library's complaint, in words that say what to change."""
    if "'\\t'" in problem.problem:
        return "YAML does not allow a tab here; use spaces"
    if isinstance(problem, MaxDepthExceededError):
        return f"this is nested more than {_DEEPEST} deep"
    cause = str(problem.problem)
    if problem.context and problem.context_mark:
        cause += f" ({problem.context}, line {problem.context_mark.line + 1})"
    if space := re.search(r"(?m)(?:^ *-?|:)\xa0", text):
        line = text.count("\n", 0, space.start()) + 1
        cause += f"; line {line} has a no-break space, where YAML needs a plain one"
    return cause


def _expanded(node: Node, depth: int = 0) -> Iterator[Node]:
    """Yields every node, once for each alias that leads to it. Refuses a mapping with a bad key."""
    if depth > _DEEPEST:
        raise MarkedYAMLError(problem="an alias holds itself, or lies too deep", problem_mark=node.start_mark)
    if isinstance(node, MappingNode):
        _check_keys(node)
    yield node
    if not isinstance(node, ScalarNode):
        for child in chain.from_iterable(node.value) if isinstance(node, MappingNode) else node.value:
            yield from _expanded(child, depth + 1)


def _check_keys(mapping: MappingNode) -> None:
    lines: dict[str, int] = {}
    for key, _ in mapping.value:
        if not isinstance(key, ScalarNode):
            cause = "a key must be plain text; quote any braces"
        elif key.value in lines:
            cause = f"the key {excerpt(key.value)!r} is already on line {lines[key.value]}"
        else:
            lines[key.value] = key.start_mark.line + 1
            continue
        raise MarkedYAMLError(problem=cause, problem_mark=key.start_mark)


class _PlainScalars(RoundTripConstructor):
    """Keeps the round-trip loader's lists and mappings, which know their lines, but gives plain values."""

    def text(self, node: Node) -> str:
        if not isinstance(node, ScalarNode):
            raise MarkedYAMLError(problem="this does not fit its tag", problem_mark=node.start_mark)
        return str(node.value.replace("\a", "") if node.style == ">" else node.value)  # \a marks each fold

    def number(self, node: Node) -> object:
        """Reads only decimal numbers: `007`, `0x1` and `.nan` stay text."""
        text = self.text(node)
        if re.fullmatch(r"[-+]?(?:0|[1-9][\d_]{0,200})", text):
            return int(text)
        return float(text) if node.tag == _TAG + "float" and re.fullmatch(r"[-+\d.eE]+", text) else text


for _kind in ("str", "timestamp", "value"):  # a "value" is a lone =
    _PlainScalars.add_constructor(_TAG + _kind, _PlainScalars.text)
for _kind in ("int", "float"):
    _PlainScalars.add_constructor(_TAG + _kind, _PlainScalars.number)
_PlainScalars.add_constructor(_TAG + "bool", SafeConstructor.construct_yaml_bool)
_PlainScalars.add_constructor(None, SafeConstructor.construct_undefined)  # refuses every unknown tag
