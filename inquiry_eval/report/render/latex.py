"""A table as LaTeX that fits the text of a portrait page. It is all ASCII, so that any engine can set it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from inquiry_eval.report.render.tables import Table, blocks, column_widths, wrapped
from inquiry_eval.report.text import MISSING

_ROOM = 40.0  # the text width of the article class, in ems of \footnotesize at 11 pt
_LEAST_ROOM_FOR_A_NOTE = 26.0
_LINES_ON_A_PAGE = 36
_ESCAPES = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*-"},  # no optional arguments and no ligatures
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "·": r"$\cdot$",
    "∞": r"$\infty$",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    "…": r"\ldots{}",
    MISSING: "--",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0307\u0308\u030a\u030c\u0327", "`'^~.\"rvc", strict=True))
_NEGATIVE_NUMBER = re.compile(r"(?<![^\s\[])-(?=\d)")


def as_latex(table: Table, caption: str) -> str:
    """A file to `\\input`. Too many columns go on in a second block, and too many rows make a longtable."""
    parts = blocks(_spelled_out(table), _ROOM)
    parts = [replace(part, note="") for part in parts[:-1]] + parts[-1:]
    height = sum(len(table.groups) + sum(_height(row) for row in part.rows) for part in parts)
    kind = "longtable" if height > _LINES_ON_A_PAGE else "tabular"
    packages = "booktabs,longtable" if kind == "longtable" else "booktabs"
    body = "\n\\par\\medskip\\noindent\n".join("\n".join(_block(part, kind)) for part in parts)
    return (
        f"% {_escaped(_spelled(caption))}\n"
        f"% Needs \\usepackage{{{packages}}}.\n"
        "\\begingroup\\footnotesize\\setlength{\\tabcolsep}{0.4em}\\noindent\n"
        f"{body}\n"
        "\\par\\endgroup\n"
    )


def _block(table: Table, kind: str) -> Iterator[str]:
    widths = column_widths(table)
    sides = ["l" if table.is_text(at) else "r" for at in range(len(widths))]
    yield rf"\begin{{{kind}}}{{@{{}}{''.join(sides)}@{{}}}}"
    yield r"\toprule"
    yield _row(table.header, widths, sides, "b")
    yield r"\midrule\endhead" if kind == "longtable" else r"\midrule"
    for number, (heading, rows) in enumerate(table.groups.items()):
        if number:
            yield r"\addlinespace"
        # The star keeps a heading on the page of its first row.
        yield from (rf"{line} \\*" for line in _across(heading, len(widths), _ROOM, r"\itshape"))
        yield from (_row(row, widths, sides, "t") for row in rows)
    yield r"\bottomrule"
    room = max(sum(widths), _LEAST_ROOM_FOR_A_NOTE)
    yield from (rf"{line} \\" for line in _across(table.note, len(widths), room, r"\scriptsize"))
    yield rf"\end{{{kind}}}"


def _across(text: str, columns: int, room: float, style: str) -> list[str]:
    parts = wrapped(text, room) if text else []
    return [rf"\multicolumn{{{columns}}}{{@{{}}l@{{}}}}{{{style} {_escaped(part)}}}" for part in parts]


def _row(cells: Sequence[str], widths: Sequence[float], sides: Sequence[str], anchor: str) -> str:
    columns = zip(cells, widths, sides, strict=True)
    return " & ".join(_cell(cell, width, side, anchor) for cell, width, side in columns) + r" \\"


def _cell(cell: str, width: float, side: str, anchor: str) -> str:
    first, *rest = cell.split("\n")
    parts = [_escaped(part) for part in wrapped(first, width)]
    parts += [rf"\scriptsize {_escaped(part)}" for line in rest for part in wrapped(line, width)]
    if len(parts) == 1:
        return parts[0]
    stacked = r"\\".join(parts)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"


def _height(row: Sequence[str]) -> int:
    return 1 + max(cell.count("\n") + len(cell) // 40 for cell in row)


def _spelled_out(table: Table) -> Table:
    """Spells out the characters that LaTeX lacks. That widens cells, so it comes before measuring them."""
    groups = {
        _spelled(heading): [list(map(_spelled, row)) for row in rows]
        for heading, rows in table.groups.items()
    }
    return replace(table, header=list(map(_spelled, table.header)), groups=groups, note=_spelled(table.note))


def _spelled(text: str) -> str:
    """Writes a code such as `[U+6A21]` for each character that plain LaTeX cannot set."""
    return "".join(one if one == "\n" or _command(one) else f"[U+{ord(one):04X}]" for one in text)


def _escaped(line: str) -> str:
    parts = _NEGATIVE_NUMBER.split(line)
    return "$-$".join("".join(_command(character) or " " for character in part) for part in parts)


def _command(character: str) -> str | None:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if " " <= character <= "~":
        return character
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return None
