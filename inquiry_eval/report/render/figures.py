"""Lays a chart's panels out on printed pages: by arithmetic, since Matplotlib's layout engines are slow."""

import io
import textwrap
from collections.abc import Callable
from functools import cache
from math import ceil

import numpy as np
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.image import imsave

from inquiry_eval.report.render.charts import Chart, draw_panel, legend

_FONT = "DejaVu Sans"
_STYLE = {
    "font.family": _FONT,
    "font.size": 7,
    "text.parse_math": False,
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": "#e2e2e2",
    "grid.linewidth": 0.5,
    "hatch.linewidth": 0.5,
    "legend.frameon": False,
    "legend.columnspacing": 1.4,
    "legend.handletextpad": 0.4,
    **{f"{axis}tick.major.size": 2 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    **{f"{axis}tick.major.pad": 2 for axis in "xy"},
}
# Inches.
_WIDTH, _LEAST_WIDTH, _HEIGHT = 7.0, 5.0, 9.5
_CHARACTER, _LINE = 0.062, 0.125
_GAP, _BELOW, _FOOT = 0.22, 0.24, 0.2

_DPI, _MOST_PIXELS = 200, 30_000


def draw(make_pages: Callable[[], list[Figure]]) -> dict[str, bytes]:
    """A figure's files, by suffix. The PNG has the PDF's pages one under another."""
    pdf, png, pictures = io.BytesIO(), io.BytesIO(), []
    with style.context(["default", _STYLE]), PdfPages(pdf, metadata={"CreationDate": None}) as document:
        pages = make_pages()
        dpi = min(_DPI, _MOST_PIXELS // sum(page.get_figheight() for page in pages))
        for page in pages:
            document.savefig(page)
            page.set_dpi(dpi)
            pixels, (width, height) = FigureCanvasAgg(page).print_to_buffer()  # type: ignore[no-untyped-call]
            pictures.append(np.frombuffer(pixels, np.uint8).reshape(height, width, 4))
    imsave(png, np.vstack(pictures), format="png", dpi=dpi, origin="upper")
    return {"pdf": pdf.getvalue(), "png": png.getvalue()}


def pages_of(chart: Chart) -> list[Figure]:
    layout = _Layout(chart)
    rows = ceil(len(layout.titles) / layout.across)
    pages = ceil(rows / max(1, (_HEIGHT - layout.top - _FOOT) // layout.pitch))
    panels, on_a_page = list(layout.titles), ceil(rows / pages) * layout.across
    return [layout.page(panels[start : start + on_a_page]) for start in range(0, len(panels), on_a_page)]


class _Layout:
    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        panels = list(dict.fromkeys(mark.panel for mark in chart.marks))
        self.across = 3 if len(panels) % 3 == 0 else min(len(panels), 4)
        self.names = [wrapped_for_figure(row, 30) for row in chart.rows]
        self.left = 0.2 + _CHARACTER * max(map(_longest_line, self.names)) if self.names else 0.62
        self.width = min(4.2, (_WIDTH - self.left) / self.across - _GAP)
        self.page_width = max(self.left + self.across * (self.width + _GAP), _LEAST_WIDTH)
        if self.names:
            for_text = 0.01 + _LINE * max(map(_line_count, self.names))
            for_marks = 0.1 + 0.06 * len(chart.series) if chart.kind == "dots" else 0.18
            self.height = max(0.3, max(for_text, for_marks) * len(self.names))
        else:
            self.height = min(2.2, 0.72 * self.width)
        self.titles = {
            one: wrapped_for_figure(one, int((self.width + _GAP / 2) / _CHARACTER)) for one in panels
        }
        self.pitch = 0.08 + _LINE * max(map(_line_count, self.titles.values())) + self.height + _BELOW

        self.handles, labels = legend(chart)
        # A legend leaves out a label that starts with an underscore.
        self.labels = [" " + wrapped_for_figure(label, 70) for label in labels]
        entries = [0.45 + _CHARACTER * _longest_line(label) for label in self.labels]
        if sum(entries) < self.page_width:
            self.legend_across = max(1, len(entries))
        else:
            self.legend_across = max(1, int(self.page_width / max(entries)))
        self.top = 0.1 + 0.16 * ceil(sum(map(_line_count, self.labels)) / self.legend_across)

    def page(self, panels: list[str]) -> Figure:
        wide, high = self.page_width, self.top + ceil(len(panels) / self.across) * self.pitch + _FOOT
        figure = Figure(figsize=(wide, high))
        for number, panel in enumerate(panels):
            row, column = divmod(number, self.across)
            x, y = self.left + column * (self.width + _GAP), high - self.top - (row + 1) * self.pitch + _BELOW
            axes = figure.add_axes((x / wide, y / high, self.width / wide, self.height / high))
            axes.set_title(self.titles[panel], loc="left", fontsize=7, pad=5, y=1)
            draw_panel(axes, self.chart, panel, self.names if column == 0 else None)
        if self.labels:
            figure.legend(self.handles, self.labels, loc="upper center", ncols=self.legend_across)
        middle = self.left + (self.across * (self.width + _GAP) - _GAP) / 2
        figure.text(middle / wide, 0.08 / high, self.chart.place_label or self.chart.value_label, ha="center")
        return figure


def _line_count(text: str) -> int:
    return text.count("\n") + 1


def wrapped_for_figure(text: str, width: int) -> str:
    """In lines of at most `width` characters, each of which the font has."""
    return "\n".join(part for line in text.split("\n") for part in textwrap.wrap(_drawable(line), width))


def _longest_line(text: str) -> int:
    return max(map(len, text.split("\n")))


@cache
def _drawable(text: str) -> str:
    """A character that the font lacks would be an empty box, like any other that it lacks."""
    font = get_font(findfont(_FONT))
    return "".join(one if font.get_char_index(ord(one)) else f"[U+{ord(one):04X}]" for one in text)
