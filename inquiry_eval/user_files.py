"""The one reader of users' text and YAML files: bounded, safe, and with line numbers for messages."""

import codecs
import math
import os
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from inquiry_eval import limits
from inquiry_eval.errors import InquiryError, excerpt

DEEPEST = 40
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


def read_text(path: str | os.PathLike[str], limit: int) -> str:
    """UTF-8, -16, -32 or Windows-1252 text of at most `limit` bytes, with plain line ends and no fence."""
    from charset_normalizer import from_bytes

    data = read_bytes(path, limit)
    # Wide text is full of zero bytes. With only a stray one, UTF-16 would give Chinese gibberish.
    if data.count(0) > len(data) / 8 or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf_32", "utf_16", "utf_16_le", "utf_16_be"]
    elif data.decode("utf-8", "ignore").isascii():
        encodings = ["utf_8", "cp1252"]
    else:
        encodings = ["utf_8"]  # a stray byte among real UTF-8 is damage, not another encoding
    # The library ranks readings as prose, and takes `y=a×b²` for Chinese. The right one has the most ASCII.
    readings = [str(match) for match in from_bytes(data, cp_isolation=encodings, threshold=math.inf)]
    text = max(readings, key=lambda reading: len(reading.encode("ascii", "ignore")), default=None)
    if text is None or "\0" in text:
        raise InquiryError(f"{path}: this is not a text file, or it is damaged; save it as UTF-8")
    text = re.sub(r"\r+\n?", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))
    # Text pasted from a chat has a code fence. Its lines keep their numbers.
    fenced = re.fullmatch(r"(\s*)```\w*(.*\n)```", text.rstrip(), re.DOTALL)
    return fenced[1] + fenced[2] if fenced else text


def read_yaml(path: str | os.PathLike[str]) -> object:
    """A YAML file as plain data, of which `line_of` knows the lines. An empty file gives None."""
    return parse_yaml(read_text(path, limits.YAML_FILE_BYTES), str(path))


def parse_yaml(text: str, source: str) -> object:
    """YAML 1.2, where `no` and `1:5` are text and `1e3` is a number. Errors start with `source`."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor, yaml.max_depth = _Constructor, DEEPEST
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
    return container.lines.get(key, container.line) if isinstance(container, _Located) else None


def _cause(problem: MarkedYAMLError, text: str) -> str:
    if "'\\t'" in problem.problem:
        return "YAML does not allow a tab here; use spaces"
    if isinstance(problem, MaxDepthExceededError):
        return f"this is nested more than {DEEPEST} deep"
    cause = str(problem.problem)
    if problem.context and problem.context_mark:
        cause += f" ({problem.context}, line {problem.context_mark.line + 1})"
    if space := re.search(r"(?m)(?:^ *-?|:)\xa0", text):
        line = text.count("\n", 0, space.start()) + 1
        cause += f"; line {line} has a no-break space, where YAML needs a plain one"
    return cause


def _expanded(node: Node, depth: int = 0) -> Iterator[Node]:
    """Every node, once for each alias that leads to it, as a caller would meet them."""
    if depth > DEEPEST:
        raise MarkedYAMLError(problem="an alias holds itself, or lies too deep", problem_mark=node.start_mark)
    yield node
    if not isinstance(node, ScalarNode):
        for child in chain.from_iterable(node.value) if isinstance(node, MappingNode) else node.value:
            yield from _expanded(child, depth + 1)


class _Located:
    line: int
    lines: dict[Any, int]


class _Mapping(dict[Any, Any], _Located):
    pass


class _List(list[Any], _Located):
    pass


class _Constructor(SafeConstructor):
    """Notes lines. The round-trip loader does too, but its numbers and booleans are not plain ones."""

    def mapping(self, node: Node) -> _Mapping:
        lines: dict[Any, int] = {}
        for key_node, _ in node.value:
            mark = key_node.start_mark
            if not isinstance(key_node, ScalarNode):
                raise MarkedYAMLError(problem="a key must be plain text; quote any braces", problem_mark=mark)
            key = "<<" if key_node.tag == _TAG + "merge" else self.construct_object(key_node)
            if key in lines:
                cause = f"the key {excerpt(str(key))!r} is already on line {lines[key]}"
                raise MarkedYAMLError(problem=cause, problem_mark=mark)
            lines[key] = mark.line + 1
        mapping = _Mapping(self.construct_mapping(node, deep=True))
        mapping.line, mapping.lines = node.start_mark.line + 1, lines
        return mapping

    def sequence(self, node: Node) -> _List:
        items = _List(self.construct_sequence(node, deep=True))
        items.line = node.start_mark.line + 1
        items.lines = {index: item.start_mark.line + 1 for index, item in enumerate(node.value)}
        return items

    def number(self, node: Node) -> object:
        """Only decimal numbers: `007`, `0x1` and `.nan` stay text."""
        if re.fullmatch(r"[-+]?(?:0|[1-9][\d_]{0,200})", node.value):
            return int(node.value)
        is_decimal = node.tag == _TAG + "float" and re.fullmatch(r"[-+\d.eE]+", node.value)
        return float(node.value) if is_decimal else node.value


for _kind, _construct in {
    "map": _Constructor.mapping,
    "seq": _Constructor.sequence,
    "int": _Constructor.number,
    "float": _Constructor.number,
    "timestamp": _Constructor.construct_scalar,
    "value": _Constructor.construct_scalar,  # a lone `=`
}.items():
    _Constructor.add_constructor(_TAG + _kind, _construct)
