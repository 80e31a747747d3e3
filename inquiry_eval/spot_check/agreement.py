"""Reads a filled-in sheet back, and measures its agreement with the key."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from math import nan
from pathlib import Path

from inquiry_eval import limits
from inquiry_eval.datasets.files import workbooks
from inquiry_eval.datasets.files.tables import by_heading, delimited_rows
from inquiry_eval.errors import InquiryError, excerpt, unknown
from inquiry_eval.evidence.thoughts.rules import KINDS
from inquiry_eval.spot_check.sample import FIELDS, KEY_FORMAT
from inquiry_eval.user_files import read_text

Pairs = list[tuple[str, str]]  # the sheet's label, then the key's

_FLAGS = dict.fromkeys(("yes", "y", "true", "1", "1.0", "x"), "yes") | dict.fromkeys(
    ("no", "n", "false", "0", "0.0"), "no"
)


def kappa(pairs: Sequence[tuple[object, object]]) -> float:
    """Cohen's kappa; NaN if both sides always give one and the same label."""
    left, right = Counter(pair[0] for pair in pairs), Counter(pair[1] for pair in pairs)
    by_chance = sum(count * right[label] for label, count in left.items())
    possible = len(pairs) ** 2 - by_chance
    return (len(pairs) * sum(a == b for a, b in pairs) - by_chance) / possible if possible else nan


def paired_labels(sheet: Path, key_file: Path) -> tuple[dict[str, Pairs], int]:
    """For each field, the rows that both sides labelled; and how many Thoughts the key holds."""
    key = _read_key(key_file)
    pairs: dict[str, Pairs] = {field: [] for field in FIELDS}
    seen = set()
    for place, row in _records(sheet):
        if row["id"] not in key or row["id"] in seen:
            fault = "appears twice" if row["id"] in seen else f"is not in {key_file}"
            raise InquiryError(f"{place}: the id {excerpt(row['id'])!r} {fault}.")
        seen.add(row["id"])
        for field, stored in _stored(key[row["id"]]).items():
            if row.get(field):
                label = _label(field, row[field], place)
                if stored:
                    pairs[field].append((label, stored))
    if not any(pairs.values()):
        raise InquiryError(f"{sheet} has no labels yet. Fill in its columns {', '.join(FIELDS)}.")
    return pairs, len(key)


def confusion_table(pairs: Pairs) -> str:
    """A table of counts, with a row for each label of the sheet and a column for each of the key."""
    counts = Counter(pairs)
    labels = [label for label in (*KINDS, "yes", "no") if any(label in pair for pair in counts)]
    rows = [["sheet \\ stored", *labels], *([a, *(str(counts[a, b]) for b in labels)] for a in labels)]
    return "\n".join(f"  {row[0]:<15}" + "".join(f"{cell:>14}" for cell in row[1:]) for row in rows)


def _stored(words: list[str]) -> dict[str, str]:
    """A Thought's stored labels, as the columns of the sheet would give them."""
    flags = {field: "yes" if field in words else "no" for field in ("verification", "calculation")}
    verdicts = {"calculation_correct": "yes", "calculation_wrong": "no"}
    correct = next((verdicts[word] for word in words if word in verdicts), "")
    return {"label": words[0], **flags, "correct": correct}


def _label(field: str, written: str, place: str) -> str:
    if field != "label" and written in _FLAGS:
        return _FLAGS[written]
    if field == "label" and written in KINDS:
        return written
    raise InquiryError(
        f"{place}: {unknown(field, excerpt(written), KINDS if field == 'label' else ('yes', 'no'))}"
    )


def _read_key(path: Path) -> dict[str, list[str]]:
    text = read_text(path, limits.EQUATION_FILE_BYTES)
    try:
        data = json.loads(text)
        key = {name: list(thought["labels"]) for name, thought in data["thoughts"].items()}
        if data["format"] == KEY_FORMAT and all(words[0] in KINDS for words in key.values()):
            return key
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise InquiryError(f"{path} is not a key that `inquiry labels export` wrote, or it has been edited.")


def _records(sheet: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """The rows under the header, in lower case, however the spreadsheet saved the file."""
    if sheet.suffix.lower() in workbooks.SUFFIXES:
        tables = list(workbooks.sheet_rows(str(sheet)).values())
    else:
        tables = [list(delimited_rows(read_text(sheet, limits.EQUATION_FILE_BYTES), str(sheet), _is_header))]
    rows = next((rows for rows in tables if any(_is_header(cells) for _, cells in rows)), None)
    if rows is None:
        raise InquiryError(f"{sheet} has no header row with the columns id and label.")
    header: list[str] = []
    for place, cells in rows:
        if _is_header(cells):
            header = [_plain(cell) for cell in cells]
        elif header:
            row = by_heading(header, cells)
            if isinstance(row, InquiryError):
                raise InquiryError(f"{place}: {row}.")
            yield place, {heading: _plain(cell) for heading, cell in row.items()}


def _is_header(cells: Sequence[object]) -> bool:
    return {"id", "label"} <= set(map(_plain, cells))


def _plain(cell: object) -> str:
    return "" if cell is None else str(cell).strip().lower()
