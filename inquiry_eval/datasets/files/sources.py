"""Decides what a source is, and hands it to the reader of that format."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from inquiry_eval import limits
from inquiry_eval.datasets.files.arrow import DatasetName, dataset_entries, is_saved_dataset, parquet_entries
from inquiry_eval.datasets.files.delimited import delimited_entries
from inquiry_eval.datasets.files.documents import json_entries, json_lines_entries, yaml_entries
from inquiry_eval.datasets.files.entries import Entry, equations_of
from inquiry_eval.datasets.files.lines import line_entries
from inquiry_eval.datasets.files.workbooks import workbook_entries
from inquiry_eval.equations.equation import Equation
from inquiry_eval.errors import InquiryError
from inquiry_eval.yaml_files import read_bytes, read_text

_TEXT_READERS = {
    ".txt": line_entries,
    ".csv": delimited_entries,
    ".tsv": delimited_entries,
    ".tab": delimited_entries,
    ".json": json_entries,
    ".jsonl": json_lines_entries,
    ".ndjson": json_lines_entries,
    ".yaml": yaml_entries,
    ".yml": yaml_entries,
}
_BINARY_READERS = {".xlsx": workbook_entries, ".xlsm": workbook_entries, ".parquet": parquet_entries}
_READABLE = (*_TEXT_READERS, *_BINARY_READERS)
_UNREADABLE = (".xls", ".xlsb", ".ods", ".numbers", ".docx", ".rtf", ".pdf", ".zip", ".gz", ".toml", ".py")


def names_a_source(text: str) -> bool:
    """Whether the text is a path or a Hugging Face dataset, rather than the name of a registered set."""
    return (
        text.startswith("hf:")
        or "/" in text
        or "\\" in text
        or text.lower().endswith((*_READABLE, *_UNREADABLE))
        or os.path.exists(text)
        or os.path.isdir(DatasetName.parse(text).path)
    )


def load_equations(source: str | os.PathLike[str], skipped: list[str] | None = None) -> list[Equation]:
    """Every equation of a file, folder or dataset, in order. Raises one `InquiryError` for all bad rows.

    Args:
        source: A path, or `hf:NAME[:CONFIG][@SPLIT]`.
        skipped: With a list, a bad row is no error while a good one is left: a line that names the row
            and its fault is appended here.
    """
    source = os.fspath(source)
    return equations_of(_entries(source), source, skipped)


def _entries(source: str) -> Iterator[Entry]:
    path = os.path.expanduser(source)
    if os.path.isdir(path):
        return _folder_entries(Path(path), source)
    if os.path.exists(path):
        return _file_entries(path)
    if "://" in source:
        raise InquiryError(f"{source}: download the file first, or name a dataset as hf:org/name")
    name = DatasetName.parse(source)
    name = name._replace(path=os.path.expanduser(name.path))
    if os.path.isdir(name.path) or source.startswith("hf:") or _could_be_on_hub(name.path):
        return dataset_entries(name, source)
    raise InquiryError(f"{source}: there is no such file or folder")


def _could_be_on_hub(name: str) -> bool:
    """A mistyped path should not be sent to the network."""
    return (
        re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) is not None
        and not name.lower().endswith((*_READABLE, *_UNREADABLE))
        and not os.path.isdir(name.split("/")[0])
    )


def _folder_entries(folder: Path, source: str) -> Iterator[Entry]:
    if is_saved_dataset(folder) or _has_dataset_card(folder):
        yield from dataset_entries(DatasetName(str(folder)), source)
        return
    # `datasets` would pick one format and certain file names, and pass over the rest in silence.
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        about = path.stem.lower() in ("readme", "license", "licence")
        if path.suffix.lower() in (*_READABLE, ".xls", ".ods") and path.is_file() and not (hidden or about):
            yield from _file_entries(str(path))


def _has_dataset_card(folder: Path) -> bool:
    card = folder / "README.md"
    return card.is_file() and read_text(card, limits.YAML_FILE_BYTES).startswith("---\n")


def _file_entries(path: str) -> Iterator[Entry]:
    suffix = Path(path).suffix.lower()
    if suffix in _UNREADABLE:
        raise InquiryError(f"{path}: {suffix} files cannot be read; save it as one of {', '.join(_READABLE)}")
    if suffix in _BINARY_READERS:
        return _BINARY_READERS[suffix](read_bytes(path, limits.EQUATION_FILE_BYTES), path)
    reader = _TEXT_READERS.get(suffix, line_entries)
    limit = limits.YAML_FILE_BYTES if reader is yaml_entries else limits.EQUATION_FILE_BYTES
    return reader(_without_code_fence(read_text(path, limit)), path)


def _without_code_fence(text: str) -> str:
    """Text pasted from a chat or a README. Its lines keep their numbers."""
    opening = re.match(r"\s*(```\w*)", text)
    if opening and text.rstrip().endswith("\n```"):
        return text.rstrip().removesuffix("```").replace(opening[1], "", 1)
    return text
