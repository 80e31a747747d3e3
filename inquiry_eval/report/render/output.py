"""Writes the report's folder: the page, the tables and the figures."""

from base64 import b64encode
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from inquiry_eval.errors import InquiryError
from inquiry_eval.report.data.frames import episodes_of
from inquiry_eval.report.data.names import shortened
from inquiry_eval.report.data.results import Condition, Results
from inquiry_eval.report.render.figures import draw
from inquiry_eval.report.render.latex import as_latex
from inquiry_eval.report.render.tables import as_csv, blocks, column_widths
from inquiry_eval.report.sections import builders
from inquiry_eval.report.sections.commands import commands
from inquiry_eval.report.sections.coverage import summary
from inquiry_eval.report.sections.examples import failures_to_read
from inquiry_eval.report.sections.findings import findings, gap_notes
from inquiry_eval.report.sections.glossary import guides_in, terms_in
from inquiry_eval.report.stats.baselines import Pairing
from inquiry_eval.report.text import printable, without_paths

PAGE = "index.html"
_EPISODES = "tables/episodes.csv"
_SIGNATURE = b'<meta name="generator" content="inquiry-eval'
_FOLDERS = {"csv": "tables", "tex": "tables", "pdf": "figures", "png": "figures"}
_ROOM = 68  # ems: what fits on A4 in print, and so on a desktop's screen too
# The figures that open the page: where models share a setting, and where none do.
_FRONT, _FRONT_ALONE = ("models", "profile", "guidance"), ("profile", "guidance", "horizons", "accuracy")
_TEMPLATES = Environment(
    loader=PackageLoader("inquiry_eval.report.render", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def check_folder(out: Path) -> None:
    """Raises if writing to `out` would replace a file that is not part of an earlier report."""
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


def write_report(results: Results, out: Path, pairing: Pairing, options: Sequence[str] = ()) -> Path:
    """Writes the report, removes what is left of an earlier one, and returns the page's path.

    `options` are those that `inquiry report` was given, for the commands that would run it again.
    """
    check_folder(out)
    files = _files(results, pairing, options)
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
    return [
        PAGE,
        _EPISODES,
        *(
            _path(name, suffix)
            for name in builders(Results([], [], [], None), Pairing())
            for suffix in _FOLDERS
        ),
    ]


def _path(name: str, suffix: str) -> str:
    return f"{_FOLDERS[suffix]}/{name}.{suffix}"


def _files(results: Results, pairing: Pairing, options: Sequence[str]) -> dict[str, bytes]:
    conditions = results.conditions
    sections = {name: section for name, build in builders(results, pairing).items() if (section := build())}
    files, tiles = {_EPISODES: _episodes_csv(conditions)} if conditions else {}, {}
    for name, section in sections.items():
        files[_path(name, "csv")] = as_csv(pd.DataFrame(section.table.data))
        files[_path(name, "tex")] = as_latex(section.table, f"{section.caption} {section.of_table}").encode()
        if section.has_figure:
            drawing = draw(section.charts)
            files |= {_path(name, suffix): content for suffix, content in drawing.files.items()}
            tiles[name] = [(title, b64encode(picture).decode()) for title, picture in drawing.tiles]
    page = _TEMPLATES.get_template("page.html.jinja").render(
        version=version("inquiry-eval"),
        summary=summary(results),
        is_complete=not any(one.unscored for one in conditions),
        front=[name for name in (_FRONT if "models" in sections else _FRONT_ALONE) if name in sections],
        findings=findings(conditions, pairing),
        guides=guides_in(conditions),
        terms=terms_in(conditions),
        notes=results.notes + gap_notes(pairing),
        sections=sections,
        blocks={name: blocks(section.table, _ROOM) for name, section in sections.items()},
        widths=column_widths,
        tiles=tiles,
        kinds=failures_to_read(conditions),
        commands=commands(results.logs, options),
    )
    return files | {PAGE: printable(page).encode()}


def _episodes_csv(conditions: Sequence[Condition]) -> bytes:
    episodes = episodes_of(conditions).drop(columns=["candidates", "decoding"])
    episodes = episodes.assign(
        log=episodes["log"].map({log.location: log.name for one in conditions for log in one.logs}),
        model_id=episodes["model_id"].map(
            {one.identity.model_id: shortened(one.identity.model_id) for one in conditions}
        ),
        error=episodes["error"].map(without_paths, na_action="ignore"),
        labelled_by=episodes["labelled_by"].map(without_paths, na_action="ignore"),
    )
    return as_csv(episodes)
