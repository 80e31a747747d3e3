"""The one reader of users' text and YAML files: bounded, safe, and with line numbers for messages."""

import codecs
import os
import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from inquiry_eval import limits
from inquiry_eval.errors import InquiryError, excerpt

DEEPEST = 40
_TAG = "tag:yaml.org,2002:"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


class YamlMapping(dict[Any, Any]):
    """A dict that knows where it was written. Lines count from 1."""

    line = 1
    lines: dict[Any, int]

    def line_of(self, key: object) -> int:
        """The line of the key, or of the mapping itself if it has no such key."""
        return self.lines.get(key, self.line)


class YamlList(list[Any]):
    """A list that knows where it was written. Lines count from 1."""

    line = 1
    lines: dict[int, int]

    def line_of(self, index: int) -> int:
        return self.lines.get(index, self.line)


def line_of(container: object, key: Any) -> int | None:
    """The line of a key or index, or None if the container did not come from a file."""
    return container.line_of(key) if isinstance(container, YamlMapping | YamlList) else None


def read_bytes(path: str | os.PathLike[str], limit: int) -> bytes:
    try:
        if Path(path).exists() and not Path(path).is_file():
            raise InquiryError(f"{path}: this is not a regular file")
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise InquiryError(f"{path}: there is no such file") from None
    except OSError as problem:
        raise InquiryError(f"{path}: cannot read the file: {problem.strerror}") from None
    if len(data) > limit:
        raise InquiryError(f"{path}: the file is larger than the limit of {limit:,} bytes")
    return data


def read_text(path: str | os.PathLike[str], limit: int) -> str:
    """UTF-8, UTF-16, UTF-32 or Windows-1252 text of at most `limit` bytes, with plain line ends."""
    data = read_bytes(path, limit)
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as problem:
        line = data[: problem.start].decode(encoding, "replace").count("\n") + 1
        raise InquiryError(f"{path}, line {line}: this is not {encoding} text; save it as UTF-8") from None
    if "\0" in text:
        raise InquiryError(f"{path}: this is not a text file")
    return re.sub(r"\r+\n?", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[:400:2], data[1:400:2]
    if odd.count(0) > len(odd) / 2 > even.count(0):
        return "utf-16-le"
    if even.count(0) > len(even) / 2 > odd.count(0):
        return "utf-16-be"
    # A stray byte among real UTF-8 characters is damage; reading all as Windows-1252 would garble them.
    valid = data.decode("utf-8", "ignore")
    return "cp1252" if valid.isascii() and not data.isascii() else "utf-8"


def read_yaml(path: str | os.PathLike[str]) -> object:
    """Plain data, with `YamlMapping` for dicts and `YamlList` for lists. An empty file gives None."""
    return parse_yaml(read_text(path, limits.YAML_FILE_BYTES), str(path))


def parse_yaml(text: str, source: str) -> object:
    try:
        node = yaml.compose(text, _Loader)
        return None if node is None else _Builder().build(node, 0)
    except yaml.MarkedYAMLError as problem:
        mark = problem.problem_mark or problem.context_mark
        cause = str(problem.problem or problem.context)
        if problem.problem and problem.context and problem.context_mark:
            cause += f" ({problem.context}, line {problem.context_mark.line + 1})"
        if "'\\t'" in cause:
            cause = "YAML does not allow a tab here; use spaces"
        elif (space := _odd_space(text)) is not None:
            cause += f"; line {space} has a no-break space, where YAML needs a plain one"
        raise InquiryError(f"{source}, line {mark.line + 1 if mark else 1}: {cause}") from None
    except yaml.reader.ReaderError as problem:
        line = text.count("\n", 0, problem.position) + 1
        raise InquiryError(f"{source}, line {line}: YAML does not allow this control character") from None


def _odd_space(text: str) -> int | None:
    found = re.search(r"(?m)(?:^ *-?|:)\xa0", text)
    return text.count("\n", 0, found.start()) + 1 if found else None


def _refusal(cause: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=cause, problem_mark=mark)


class _Loader(yaml.SafeLoader):
    """Scalars as in YAML 1.2, where `no`, `1:5` and `2024-01-02` are text and `1e3` is a number."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]
    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > DEEPEST:
            raise _refusal(f"this is nested more than {DEEPEST} deep", self.get_mark())
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


for _kind, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(?:0|[1-9][0-9_]{0,200})",
    "float": r"[-+]?(?:(?:[0-9]+\.[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(rf"(?:{_pattern})\Z"), None)


class _Builder:
    """Copies what an alias names, and counts the copies, so that no caller meets a bomb or a cycle."""

    def __init__(self) -> None:
        self.size = 0

    def build(self, node: yaml.Node, depth: int) -> object:
        self.size += 1 + (len(node.value) // 4 if isinstance(node, yaml.ScalarNode) else 0)
        if self.size > limits.YAML_FILE_BYTES:
            raise _refusal("its aliases expand to too much data", node.start_mark)
        if depth > DEEPEST:
            raise _refusal(
                f"this is nested more than {DEEPEST} deep, or an alias holds itself", node.start_mark
            )
        kind = node.tag.removeprefix(_TAG)
        if isinstance(node, yaml.MappingNode) and kind == "map":
            return self._mapping(node, depth)
        if isinstance(node, yaml.SequenceNode) and kind == "seq":
            items = YamlList(self.build(item, depth + 1) for item in node.value)
            items.line = node.start_mark.line + 1
            items.lines = {index: item.start_mark.line + 1 for index, item in enumerate(node.value)}
            return items
        if not isinstance(node, yaml.ScalarNode) or kind not in _SCALARS:
            raise _refusal(f"the tag {excerpt(node.tag)!r} is not allowed", node.start_mark)
        try:
            return _SCALARS[kind](node.value)
        except (ValueError, KeyError):
            raise _refusal(f"{excerpt(node.value)!r} is not a valid {kind}", node.start_mark) from None

    def _mapping(self, node: yaml.MappingNode, depth: int) -> YamlMapping:
        mapping = YamlMapping()
        mapping.line, mapping.lines = node.start_mark.line + 1, {}
        inherited: list[object] = []
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise _refusal("a key must be plain text; quote a value that has braces", key_node.start_mark)
            key, value = self.build(key_node, depth + 1), self.build(value_node, depth + 1)
            if key_node.tag == _TAG + "merge":
                inherited += value if isinstance(value, list) else [value]
            elif key in mapping:
                cause = f"the key {excerpt(str(key))!r} is already on line {mapping.line_of(key)}"
                raise _refusal(cause, key_node.start_mark)
            else:
                mapping[key], mapping.lines[key] = value, key_node.start_mark.line + 1
        for base in inherited:
            if not isinstance(base, YamlMapping):
                raise _refusal("<< needs a mapping or a list of mappings", node.start_mark)
            for key in base:
                mapping.setdefault(key, base[key])
                mapping.lines.setdefault(key, base.line_of(key))
        return mapping


_SCALARS: dict[str, Any] = {
    "str": str,
    "merge": str,
    "int": int,
    "float": float,
    "null": lambda text: None,
    "bool": lambda text: {"true": True, "false": False}[text.lower()],
}

# So that what was read can be written again with `yaml.safe_dump`.
yaml.SafeDumper.add_representer(YamlMapping, yaml.SafeDumper.represent_dict)
yaml.SafeDumper.add_representer(YamlList, yaml.SafeDumper.represent_list)
