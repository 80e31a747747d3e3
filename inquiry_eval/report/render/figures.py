"""Lays charts out in panels, two across a printed page, and turns the pages into PDF and PNG files.

Every panel has one width and labels of its own, so that the web page can show it alone and a phone can read
it. Its margins are fixed, since Matplotlib's constrained layout would draw each page twice more.
"""

import io
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.image import imsave

from inquiry_eval.report.render.charts import Chart, Mark, draw_marks, legend

FONT_SIZE, PANEL_WIDTH = 8, 3.5  # points and inches
_FONT = "DejaVu Sans"
_STYLE = {
    "font.family": _FONT,
    "font.size": FONT_SIZE,
    "text.parse_math": False,
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "hatch.linewidth": 0.5,
    "legend.frameon": False,
    "legend.columnspacing": 1.0,
    "legend.handletextpad": 0.4,
    **{f"{axis}tick.major.size": 2 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    **{f"{axis}tick.major.pad": 2 for axis in "xy"},
}
_PAGE_HEIGHT, _TALLEST_PLOT, _LINES_PLOT = 9.5, 6.5, 1.8  # inches
_LINE, _LETTER, _MARGIN, _UNDER_PLOT = 0.135, 0.068, 0.16, 0.48  # inches
_LETTERS_ACROSS, _LETTERS_BESIDE = 48, 14
_DPI = 180


class Tile(NamedTuple):
    """Where a panel or the legend is on a page, in inches from the top left. The legend has no title."""

    title: str
    left: float
    top: float
    height: float


class Drawing(NamedTuple):
    files: dict[str, bytes]
    """By suffix. The PNG has the PDF's pages one under another."""
    tiles: list[tuple[str, bytes]]
    """The title and PNG of each tile, for the web page."""


@dataclass(frozen=True)
class _Panel:
    chart: Chart
    title: str
    marks: list[Mark]
    rows: dict[str, str]
    """Each row's name, and its wrapped form."""
    pitch: float
    name_height: float
    """The room above each row for its name, or 0 if the names stand beside the rows."""

    @property
    def heading(self) -> str:
        return _wrapped(self.title, _LETTERS_ACROSS - 5)

    @property
    def plot(self) -> float:
        return len(self.rows) * self.pitch or _LINES_PLOT

    @property
    def height(self) -> float:
        return 1.1 * _tallest([self.heading]) + _MARGIN + self.plot + _UNDER_PLOT


def draw(charts: Sequence[Chart]) -> Drawing:
    pdf, pictures, tiles = io.BytesIO(), [], []
    with style.context(["default", _STYLE]), PdfPages(pdf, metadata={"CreationDate": None}) as document:
        pages = pages_of(charts)
        for page, own in pages:
            document.savefig(page)
            page.set_dpi(_DPI)
            pixels, (width, height) = FigureCanvasAgg(page).print_to_buffer()  # type: ignore[no-untyped-call]
            picture = np.frombuffer(pixels, np.uint8).reshape(height, width, 4)
            pictures.append(picture)
            tiles += [(tile.title, _png(_cut(picture, tile))) for tile in own]
    return Drawing({"pdf": pdf.getvalue(), "png": _png(np.vstack(pictures))}, tiles)


def pages_of(charts: Sequence[Chart]) -> list[tuple[Figure, list[Tile]]]:
    """Puts the charts' panels on as many pages as they need. Only the first has a tile for the legend."""
    panels = [panel for chart in charts for panel in _panels(chart)]
    # A legend leaves out a label that starts with an underscore.
    entries = {" " + _wrapped(name, 40): one for chart in charts for name, one in legend(chart).items()}
    columns = max(1, _LETTERS_ACROSS // (6 + max(map(len, entries), default=0)))
    legend_height = ceil(len(entries) / columns) * (_tallest(entries) + 0.04) + 0.12 if entries else 0

    sheets: list[list[tuple[_Panel, Tile]]] = []
    top = _PAGE_HEIGHT
    for start in range(0, len(panels), 2):
        pair = panels[start : start + 2]
        height = max(one.height for one in pair)
        if top + height > _PAGE_HEIGHT:
            sheets.append([])
            top = legend_height
        sheets[-1] += [
            (one, Tile(one.title, at * PANEL_WIDTH, top, one.height)) for at, one in enumerate(pair)
        ]
        top += height

    pages = []
    for sheet in sheets:
        page = Figure((min(2, len(panels)) * PANEL_WIDTH, max(tile.top + tile.height for _, tile in sheet)))
        for panel, tile in sheet:
            _draw_panel(page, panel, tile)
        pages.append((page, [tile for _, tile in sheet]))
        if entries:
            page.legend(entries.values(), entries, loc="upper left", ncols=columns, borderaxespad=0.2)
    if entries:
        pages[0][1].insert(0, Tile("", 0, 0, legend_height))
    return pages


def _panels(chart: Chart) -> Iterator[_Panel]:
    """The chart's panels. One with too many rows for a page goes on in another."""
    grouped = defaultdict(list)
    for mark in chart.marks:
        grouped[mark.panel].append(mark)
    for title, marks in grouped.items():
        if not chart.has_rows:
            yield _Panel(chart, title, marks, {}, 0, 0)
            continue
        notes = {str(mark.place): mark.note for mark in marks}
        names = {
            name: _wrapped(name, max(_LETTERS_BESIDE, _LETTERS_ACROSS - 2 - len(notes[name])))
            for name in chart.rows or notes
            if name in notes
        }
        is_above = any(notes.values()) or max(map(len, names.values())) > _LETTERS_BESIDE
        name_height = _tallest(names.values()) + 0.03 if is_above else 0
        stacked = ceil(len(marks) / len(names)) if chart.kind == "dots" else 1
        pitch = name_height + 0.07 * stacked + (0.07 if is_above else 0.12)
        at_once = max(1, int(_TALLEST_PLOT / pitch))
        for start in range(0, len(names), at_once):
            rows = dict(list(names.items())[start : start + at_once])
            own = [mark for mark in marks if mark.place in rows]
            yield _Panel(chart, f"{title}\n(continued)" if start else title, own, rows, pitch, name_height)


def _draw_panel(page: Figure, panel: _Panel, tile: Tile) -> None:
    chart, (page_width, page_height) = panel.chart, page.get_size_inches()
    beside = 0 if panel.name_height else _LETTER * max(map(len, panel.rows.values()), default=6)
    left, right = tile.left + _MARGIN + beside, tile.left + PANEL_WIDTH - _MARGIN
    bottom = page_height - tile.top - tile.height + _UNDER_PLOT
    top = bottom + panel.plot
    axes = page.add_axes(
        (left / page_width, bottom / page_height, (right - left) / page_width, panel.plot / page_height)
    )
    # Fixed places spare Matplotlib from measuring the ticks to place a title and labels that are empty.
    axes.set_title("", y=1)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_label_coords(0, 0)
    share = 1 - panel.name_height / panel.pitch if panel.rows else 1
    draw_marks(axes, chart, panel.marks, list(panel.rows), share)

    def write(x: float, y: float, text: str, va: str = "center", **how: Any) -> None:
        page.text(x / page_width, y / page_height, text, va=va, **how)

    write(tile.left + 0.06, top + 0.08, panel.heading, va="bottom", size=FONT_SIZE + 1)
    write((left + right) / 2, bottom - 0.29, chart.place_label or chart.value_label, ha="center")
    if not panel.rows:
        write(tile.left + 0.1, bottom + panel.plot / 2, chart.value_label, ha="center", rotation=90)
    notes = {mark.place: mark.note for mark in panel.marks}
    for row, (name, wrapped) in enumerate(panel.rows.items()):
        if panel.name_height:
            foot = top - row * panel.pitch - panel.name_height
            write(left + 0.03, foot, wrapped, va="bottom")
            write(right - 0.03, foot, notes[name], va="bottom", ha="right")
        else:
            write(left - 0.06, top - (row + 0.5) * panel.pitch, wrapped, ha="right")


def _cut(picture: np.ndarray, tile: Tile) -> np.ndarray:
    left, top, width, height = (round(_DPI * one) for one in (tile.left, tile.top, PANEL_WIDTH, tile.height))
    return np.ascontiguousarray(picture[top : top + height, left : left + width])


def _png(picture: np.ndarray) -> bytes:
    file = io.BytesIO()
    imsave(file, picture, format="png", dpi=_DPI, origin="upper", pil_kwargs={"compress_level": 3})
    return file.getvalue()


def _tallest(texts: Iterable[str]) -> float:
    """The height in inches of the text with the most lines."""
    return _LINE * max((text.count("\n") + 1 for text in texts), default=0)


def _wrapped(text: str, width: int) -> str:
    """Wraps text to `width` characters, and spells out any that the font lacks."""
    return "\n".join(part for line in text.split("\n") for part in textwrap.wrap(_drawable(line), width))


@cache
def _drawable(text: str) -> str:
    """Writes each character that the font lacks as its code point, since all would be the same empty box."""
    font = get_font(findfont(_FONT))
    return "".join(one if font.get_char_index(ord(one)) else f"[U+{ord(one):04X}]" for one in text)
