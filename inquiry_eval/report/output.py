"""Writes the report's folder: the page, the tables and the figures."""

from base64 import b64encode
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from inquiry_eval.errors import InquiryError
from inquiry_eval.report.examples import failures_to_read
from inquiry_eval.report.figures import draw
from inquiry_eval.report.frames import episodes_of
from inquiry_eval.report.results import Results
from inquiry_eval.report.sections import builders
from inquiry_eval.report.sections.coverage import summary
from inquiry_eval.report.sections.section import Section
from inquiry_eval.report.tables import as_csv, as_latex

PAGE = "index.html"
_EPISODES = "tables/episodes.csv"
_SIGNATURE = b'<meta name="generator" content="inquiry-eval'
_FOLDERS = {"csv": "tables", "tex": "tables", "pdf": "figures", "png": "figures"}


def check_folder(out: Path) -> None:
    """An earlier report is replaced, and nobody else's file is."""
    try:
        if (out / PAGE).is_file() and _SIGNATURE in (out / PAGE).read_bytes()[:1000]:
            return
        taken = [name for name in _possible_files() if (out / name).exists()]
    except OSError as error:
        raise InquiryError(f"Cannot write the report to {out}: {error}") from error
    if taken:
        raise InquiryError(
            f"{out / taken[0]} exists and is not part of an earlier report. Choose another --out."
        )


def write_report(results: Results, out: Path, baselines: Sequence[str] = ()) -> Path:
    check_folder(out)
    files = _files(results, baselines)
    try:
        # The page goes first, since it marks the folder as a report's.
        for name in _possible_files():
            if name in files:
                (out / name).parent.mkdir(parents=True, exist_ok=True)
                (out / name).write_bytes(files[name])
            else:
                (out / name).unlink(missing_ok=True)
    except OSError as error:
        raise InquiryError(f"Cannot write the report to {out}: {error}") from error
    return out / PAGE


def _possible_files() -> list[str]:
    return [PAGE, _EPISODES, *(_path(name, suffix) for name in builders(()) for suffix in _FOLDERS)]


def _path(name: str, suffix: str) -> str:
    return f"{_FOLDERS[suffix]}/{name}.{suffix}"


def _files(results: Results, baselines: Sequence[str]) -> dict[str, bytes]:
    built = ((name, build(results.conditions)) for name, build in builders(baselines).items())
    sections = {name: section for name, section in built if section}
    files = {}
    for name, section in sections.items():
        data = section.table.data
        files[_path(name, "csv")] = _csv_bytes(as_csv(list(data[0]), (row.values() for row in data)))
        files[_path(name, "tex")] = as_latex(section.table, section.caption).encode()
        if section.chart:
            files |= {_path(name, suffix): content for suffix, content in draw(section.chart).items()}
    episodes = episodes_of(results.conditions).drop(columns="candidates").astype({"variables": float})
    files[_EPISODES] = _csv_bytes(as_csv(list(episodes), episodes.itertuples(index=False, name=None)))
    files[PAGE] = _page(results, sections, files).encode(errors="replace")
    return files


def _csv_bytes(text: str) -> bytes:
    """Excel reads UTF-8 only after a byte-order mark."""
    return text.encode("utf-8-sig", errors="replace")


def _page(results: Results, sections: dict[str, Section], files: dict[str, bytes]) -> str:
    environment = Environment(
        loader=PackageLoader("inquiry_eval.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pictures = {name: files[_path(name, "png")] for name, section in sections.items() if section.chart}
    return environment.get_template("page.html.jinja").render(
        version=version("inquiry-eval"),
        summary=summary(results.conditions),
        is_complete=not any(one.unscored for one in results.conditions),
        notes=results.notes,
        sections=sections,
        pictures={name: b64encode(picture).decode() for name, picture in pictures.items()},
        kinds=failures_to_read(results.conditions),
    )
