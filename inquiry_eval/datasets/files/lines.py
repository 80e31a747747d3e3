"""Text with one equation a line."""

import io
import re
from collections.abc import Iterator

from inquiry_eval.datasets.files.columns import field_of
from inquiry_eval.datasets.files.delimited import delimited_entries, header_separator
from inquiry_eval.datasets.files.entries import Entry

_COMMENT = re.compile(r"^\s*(?:#|//|%)|\s#")
# A dash is a bullet only before `output =` or `name:`; elsewhere it is a minus.
_BULLET = re.compile(r"(?:\d+[.)]|\(\d+\)|•|[-*](?=\s+(?:\w+\s*=|[^=:]+:(?!=))))\s+(?=[^-+*/^\s])")
_NAMED = re.compile(r"([^=;]{1,200}?):(?!=)(.+)")


def line_entries(text: str, source: str) -> Iterator[Entry]:
    if header_separator(re.sub(r"(?m)^[ \t]*#.*", "", text)):
        # Excel saves tab-separated tables as .txt.
        yield from delimited_entries(text, source)
        return
    first = True
    for number, line in enumerate(io.StringIO(text), 1):
        content = _COMMENT.split(line, maxsplit=1)[0].strip()
        if not content.strip("\u200b\ufeff"):
            continue
        if not (first and re.fullmatch(r"\w{4,}:?", content) and field_of(content) == "equation"):
            yield Entry(f"{source}, line {number}", _record(content))
        first = False


def _record(line: str) -> dict[str, str]:
    """`name: equation; ranges`, of which only the equation is required."""
    if bullet := _BULLET.match(line):
        line = line[bullet.end() :]
    name = ""
    if named := _NAMED.fullmatch(line):
        name, line = named.groups()
    equation, *ranges = re.split(r"(?<!\\);", line, maxsplit=1)
    return {"name": name, "equation": equation, "ranges": "".join(ranges)}
