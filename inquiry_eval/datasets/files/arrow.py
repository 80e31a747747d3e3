"""Reads Parquet files and Hugging Face datasets, which both come as Arrow batches."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from inquiry_eval import limits
from inquiry_eval.datasets.files.cells import Entry, filled
from inquiry_eval.datasets.files.columns import column, misspelt, names_the_equation
from inquiry_eval.datasets.files.unsupported import may_change_the_task
from inquiry_eval.errors import InquiryError, excerpt, unknown
from inquiry_eval.user_files import check_unpacked_size, read_bytes

# Few rows at a time, because one stored value can stand for a copy in every row.
_BATCH_ROWS = 16


def name_config_and_split(text: str) -> tuple[str, str | None, str | None]:
    """The three parts of `[hf:]NAME[:CONFIG][@SPLIT]`."""
    name, config, split = re.findall(r"(?s)\A(?:hf:)?(.*?)(?::([\w.-]+))?(?:@([\w.-]+))?\Z", text)[0]
    return os.path.expanduser(name), config or None, split or None


def is_saved_dataset(folder: Path) -> bool:
    has_one_split = (folder / "state.json").is_file() and (folder / "dataset_info.json").is_file()
    return has_one_split or (folder / "dataset_dict.json").is_file()


def parquet_entries(path: str) -> Iterator[Entry]:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(read_bytes(path, limits.EQUATION_FILE_BYTES)))
        wanted = _wanted(file.schema_arrow.names, path)
        chunks = [chunk for group in file.metadata.to_dict()["row_groups"] for chunk in group["columns"]]
        chunks = [chunk for chunk in chunks if chunk["path_in_schema"].split(".")[0] in wanted]
        check_unpacked_size(
            sum(max(one["total_uncompressed_size"], one["num_values"]) for one in chunks), path
        )
        yield from _entries(file.iter_batches(_BATCH_ROWS, columns=wanted), path)
    except (pyarrow.ArrowException, OSError, UnicodeError) as problem:
        raise InquiryError(f"{path}: this is not readable Parquet ({excerpt(str(problem), 120)})") from None


def dataset_entries(
    source: str, name: str, config: str | None = None, split: str | None = None
) -> Iterator[Entry]:
    """Yields the rows of the named split, or else of every split."""
    import datasets

    try:
        if not is_saved_dataset(Path(name)):
            # Streaming stops a huge dataset at the limits, before it fills the disk.
            found = datasets.load_dataset(name, config, streaming=True)
        elif config:
            raise InquiryError(f"{source}: a saved dataset has no configs; name a split with @SPLIT")
        else:
            found = datasets.load_from_disk(name)
        splits = found if isinstance(found, dict) else {"": found}
        if split and split not in splits:
            raise InquiryError(f"{source}: {unknown('split', split, splits)}")
        for chosen in [split] if split else splits:
            place = f"{source}, split {chosen!r}" if chosen else source
            yield from _entries(splits[chosen].with_format("arrow").iter(_BATCH_ROWS), place)
    except InquiryError:
        raise
    except Exception as problem:  # from `datasets`, the hub, the network or any of their file readers
        lead = "" if Path(name).exists() else "there is no such file or folder, and "
        cause = excerpt(str(problem), 300)
        raise InquiryError(
            f"{source}: {lead}it cannot be loaded as a Hugging Face dataset: {cause}"
        ) from None


def _wanted(headings: list[str], source: str) -> list[str]:
    """The columns to load. The others may hold a great deal of data."""
    if not any(map(names_the_equation, headings)):
        listed = excerpt(", ".join(headings), 120)
        raise InquiryError(
            f"{source}: there is no column called equation, formula or expression among: {listed}"
        )
    return [one for one in headings if column(one) or misspelt(one) or may_change_the_task(one)]


def _entries(batches: Iterable[Any], source: str) -> Iterator[Entry]:
    number = size = 0
    for batch in batches:
        batch = batch.select(_wanted(batch.schema.names, source))
        size += max(batch.nbytes, batch.num_rows)
        check_unpacked_size(size, source)
        for row in batch.to_pylist():
            number += 1
            if filled(row.values()):
                yield f"{source}, row {number}", row
