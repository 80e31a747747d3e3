"""Parquet files and Hugging Face datasets."""

import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from inquiry_eval import limits
from inquiry_eval.datasets.files.cells import is_blank
from inquiry_eval.datasets.files.columns import column, field_of, misspelt
from inquiry_eval.datasets.files.entries import Entry, too_large, too_many
from inquiry_eval.errors import InquiryError, excerpt, unknown

# Few rows at a time, because one stored value can stand for a copy in every row.
_BATCH_ROWS = 16


class DatasetName(NamedTuple):
    path: str
    config: str | None = None
    split: str | None = None

    @classmethod
    def parse(cls, text: str) -> "DatasetName":
        """`[hf:]NAME[:CONFIG][@SPLIT]`."""
        match = re.fullmatch(r"(.*?)(?::([\w.-]+))?(?:@([\w.-]+))?", text.removeprefix("hf:"), re.DOTALL)
        return cls(*match.groups()) if match else cls(text)


def is_saved_dataset(folder: Path) -> bool:
    return (folder / "dataset_dict.json").is_file() or (
        (folder / "state.json").is_file() and (folder / "dataset_info.json").is_file()
    )


def parquet_entries(data: bytes, source: str) -> Iterator[Entry]:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        if file.metadata.num_rows > limits.EQUATIONS:
            raise too_many(source)
        wanted = _wanted(file.schema_arrow.names, source)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        chunks = (group.column(index) for group in groups for index in range(group.num_columns))
        sizes = (
            max(chunk.total_uncompressed_size, chunk.num_values)
            for chunk in chunks
            if chunk.path_in_schema in wanted or chunk.path_in_schema.split(".")[0] in wanted
        )
        if sum(sizes) > limits.EQUATION_FILE_BYTES:
            raise too_large(source)
        yield from _entries(file.iter_batches(_BATCH_ROWS, columns=wanted), source)
    except (pyarrow.ArrowException, OSError, UnicodeError) as problem:
        raise InquiryError(f"{source}: this is not readable Parquet ({excerpt(str(problem), 120)})") from None


def dataset_entries(name: DatasetName, source: str) -> Iterator[Entry]:
    """Every split, unless one is named."""
    try:
        splits = _splits(name)
        if name.split and name.split not in splits:
            raise InquiryError(f"{source}: {unknown('split', name.split, splits)}")
        for split in [name.split] if name.split else splits:
            place = f"{source}, split {split!r}" if split else source
            yield from _entries(splits[split].with_format("arrow").iter(_BATCH_ROWS), place)
    except InquiryError:
        raise
    except Exception as problem:  # from `datasets`, the hub, the network or any of their file readers
        lead = "" if Path(name.path).exists() else "there is no such file or folder, and "
        raise InquiryError(
            f"{source}: {lead}it cannot be loaded as a Hugging Face dataset: {excerpt(str(problem), 300)}"
        ) from None


def _splits(name: DatasetName) -> dict[str, Any]:
    import datasets

    if is_saved_dataset(Path(name.path)):
        if name.config:
            raise ValueError("a saved dataset has no configs; name a split with @SPLIT")
        found = datasets.load_from_disk(name.path)
        return dict(found) if isinstance(found, dict) else {"": found}
    # Streaming stops a huge dataset at the limits, before it fills the disk. Before version 4, a dataset
    # could bring a script to run.
    no_scripts = {"trust_remote_code": False} if datasets.__version__.startswith("3.") else {}
    return dict(datasets.load_dataset(name.path, name.config, streaming=True, **no_scripts))


def _wanted(headings: list[str], source: str) -> list[str]:
    if not any(field_of(heading) in ("equation", "equation_fallback") for heading in headings):
        raise InquiryError(
            f"{source}: there is no column called equation, formula or expression among: "
            + excerpt(", ".join(headings), 120)
        )
    return [heading for heading in headings if column(heading) or misspelt(heading)]


def _entries(batches: Iterable[Any], source: str) -> Iterator[Entry]:
    number = size = 0
    for batch in batches:
        batch = batch.select(_wanted(batch.schema.names, source))
        size += batch.nbytes
        if size > limits.EQUATION_FILE_BYTES:
            raise too_large(source)
        for row in batch.to_pylist():
            number += 1
            if number > limits.EQUATIONS:
                raise too_many(source)
            if not all(map(is_blank, row.values())):
                yield Entry(f"{source}, row {number}", row)
