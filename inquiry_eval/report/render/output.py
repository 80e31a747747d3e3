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
from inquiry_eval.report.render.looks import guide_look
from inquiry_eval.report.render.tables import as_csv, blocks
from inquiry_eval.report.sections import builders
from inquiry_eval.report.sections.coverage import summary
from inquiry_eval.report.sections.examples import failures_to_read
from inquiry_eval.report.sections.findings import findings, gap_notes
from inquiry_eval.report.sections.glossary import guides_in, terms_in
from inquiry_eval.report.sections.section import Section
from inquiry_eval.report.stats.baselines import Pairing
from inquiry_eval.report.text import printable, without_paths

PAGE = "index.html"
_EPISODES = "tables/episodes.csv"
_SIGNATURE = b'<meta name="generator" content="inquiry-eval'
_FOLDERS = {"csv": "tables", "tex": "tables", "pdf": "figures", "png": "figures"}
_ROOM = 68  # ems: what fits on A4 in print, and so on a desktop's screen too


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


def write_report(results: Results, out: Path, pairing: Pairing) -> Path:
    """Writes the report, removes what is left of an earlier one, and returns the page's path."""
    check_folder(out)
    files = _files(results, pairing)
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
        *(_path(name, suffix) for name in builders([], Pairing()) for suffix in _FOLDERS),
    ]


def _path(name: str, suffix: str) -> str:
    return f"{_FOLDERS[suffix]}/{name}.{suffix}"


def _files(results: Results, pairing: Pairing) -> dict[str, bytes]:
    built = {name: build() for name, build in builders(results.conditions, pairing).items()}
    sections = {name: section for name, section in built.items() if section}
    files = {_EPISODES: _episodes_csv(results.conditions)}
    for name, section in sections.items():
        files[_path(name, "csv")] = as_csv(pd.DataFrame(section.table.data))
        files[_path(name, "tex")] = as_latex(section.table, section.caption).encode()
        if section.figure:
            files |= {_path(name, suffix): content for suffix, content in draw(section.figure).items()}
    files[PAGE] = printable(_page(results, pairing, sections, files)).encode()
    return files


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


def _page(results: Results, pairing: Pairing, sections: dict[str, Section], files: dict[str, bytes]) -> str:
    environment = Environment(
        loader=PackageLoader("inquiry_eval.report.render", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    conditions = results.conditions
    pictures = {name: files[_path(name, "png")] for name, section in sections.items() if section.figure}
    return environment.get_template("page.html.jinja").render(
        version=version("inquiry-eval"),
        summary=summary(conditions),
        is_complete=not any(one.unscored for one in conditions),
        findings=findings(conditions, pairing),
        guides=guides_in(conditions),
        colours={one.name.guide: guide_look(one.identity.guide).colour for one in conditions},
        terms=terms_in(conditions),
        notes=results.notes + gap_notes(pairing),
        sections=sections,
        blocks={name: blocks(section.table, _ROOM) for name, section in sections.items()},
        pictures={name: b64encode(picture).decode() for name, picture in pictures.items()},
        kinds=failures_to_read(conditions),
    )
