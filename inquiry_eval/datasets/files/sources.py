"""Decides what a source is, hands it to the reader of that format, and gathers the equations."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from inquiry_eval import limits
from inquiry_eval.datasets.files import arrow, documents, tables, workbooks
from inquiry_eval.datasets.files.cells import Entry, refuse_thousands_point
from inquiry_eval.datasets.files.columns import column
from inquiry_eval.datasets.files.rows import equation_from
from inquiry_eval.equations.world import World
from inquiry_eval.errors import InquiryError
from inquiry_eval.user_files import read_text

_MOST_PROBLEMS = 20
_DECIMAL_COMMA = re.compile(r"(?m)^[-−]?\d+,\d+$|\d,\d+ ?\.\.|\.\. ?[-−]?\d+,\d")
_TEXT_READERS = {
    ".txt": tables.line_entries,
    **dict.fromkeys((".csv", ".tsv", ".tab"), tables.delimited_entries),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), documents.json_entries),
    **dict.fromkeys((".yaml", ".yml"), documents.yaml_entries),
}
_READABLE = (*_TEXT_READERS, *workbooks.SUFFIXES, ".parquet")
_UNREADABLE = (".xlsb", ".numbers", ".docx", ".rtf", ".pdf", ".zip", ".gz", ".toml", ".py")


def names_a_source(text: str) -> bool:
    """Whether the text is a path or a Hugging Face dataset, rather than the name of a registered set."""
    return (
        bool(re.search(r"^hf:|[/\\]", text))
        or text.lower().endswith(_READABLE + _UNREADABLE)
        or os.path.exists(text)
        or os.path.isdir(arrow.name_config_and_split(text)[0])
    )


def load_equations(source: str | os.PathLike[str], skipped: list[str] | None = None) -> list[World]:
    """Every equation of a file, folder or dataset, in order. Raises one `InquiryError` for all bad rows.

    Args:
        source: A path, or `hf:NAME[:CONFIG][@SPLIT]`.
        skipped: With a list, a bad row is no error while a good one is left: a line that names the row
            and its fault is appended here.
    """
    entries = list(islice(_entries(os.fspath(source)), limits.EQUATIONS + 1))
    if len(entries) > limits.EQUATIONS:
        raise InquiryError(f"{source}: it has more than the limit of {limits.EQUATIONS:,} equations")
    # In a file with decimal commas, 1.234 may be over a thousand.
    decimal_commas = any(_DECIMAL_COMMA.search(_range_text(item)) for _, item in entries)
    equations: list[World] = []
    problems: list[str] = []
    for place, item in entries:
        try:
            if isinstance(item, InquiryError):
                raise item
            if decimal_commas:
                refuse_thousands_point(_range_text(item))
            equations.append(equation_from(item))
        except InquiryError as problem:
            problems.append(f"{place}: {problem}")
            if skipped is None and len(problems) > _MOST_PROBLEMS:
                break
    if equations and skipped is not None:
        skipped.extend(problems)
    elif problems or not equations:
        if len(problems) > _MOST_PROBLEMS:
            problems[_MOST_PROBLEMS:] = ["There are more bad rows after these."]
        raise InquiryError("\n".join(problems) or f"{source}: there are no equations in it")
    return equations


def _range_text(item: object) -> str:
    """A row's typed ranges, one cell a line."""
    row = item if isinstance(item, dict) else {}
    headings = [key for key in row if (found := column(key)) and found.field in ("low", "high", "ranges")]
    return "\n".join(row[key].strip() for key in headings if isinstance(row[key], str))


def _entries(source: str) -> Iterator[Entry]:
    path = os.path.expanduser(source)
    if os.path.isdir(path):
        return _folder_entries(Path(path), source)
    if os.path.exists(path):
        return _file_entries(path)
    if "://" in source:
        raise InquiryError(f"{source}: download the file first, or name a dataset as hf:org/name")
    name, config, split = arrow.name_config_and_split(source)
    if os.path.isdir(name) or source.startswith("hf:") or _could_be_on_hub(name):
        return arrow.dataset_entries(source, name, config, split)
    raise InquiryError(f"{source}: there is no such file or folder")


def _could_be_on_hub(name: str) -> bool:
    """Whether the name is `org/name` and no mistyped path, which should not be sent to the network."""
    is_path = name.lower().endswith(_READABLE + _UNREADABLE) or os.path.isdir(name.split("/")[0])
    return not is_path and bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name))


def _folder_entries(folder: Path, source: str) -> Iterator[Entry]:
    readme = folder / "README.md"
    has_card = readme.is_file() and read_text(readme, limits.YAML_FILE_BYTES).startswith("---\n")
    if has_card or arrow.is_saved_dataset(folder):
        yield from arrow.dataset_entries(source, str(folder))
        return
    # `datasets` would pick one format and certain file names, and pass over the rest in silence.
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        about = path.stem.lower() in ("readme", "license", "licence")
        if path.suffix.lower() in _READABLE and path.is_file() and not (hidden or about):
            yield from _file_entries(str(path))


def _file_entries(path: str) -> Iterator[Entry]:
    suffix = Path(path).suffix.lower()
    if suffix in _UNREADABLE:
        raise InquiryError(f"{path}: {suffix} files cannot be read; save it as one of {', '.join(_READABLE)}")
    if suffix in workbooks.SUFFIXES:
        return tables.workbook_entries(path)
    if suffix == ".parquet":
        return arrow.parquet_entries(path)
    text = read_text(
        path, limits.YAML_FILE_BYTES if suffix in (".yaml", ".yml") else limits.EQUATION_FILE_BYTES
    )
    return _TEXT_READERS.get(suffix, tables.line_entries)(text, path)
