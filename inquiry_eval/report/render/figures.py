"""Puts a chart's panels on printed pages, and turns pages into PDF and PNG files."""

import io
import textwrap
from collections.abc import Callable, Iterable
from functools import cache
from itertools import zip_longest
from math import ceil

import numpy as np
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.image import imsave

from inquiry_eval.report.render.charts import Chart, draw_panel, legend, scale_axes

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
PAGE_HEIGHT = 9.5  # inches
_DPI, _MOST_PIXELS = 200, 30_000


def draw(make_pages: Callable[[], list[Figure]]) -> dict[str, bytes]:
    """A figure's files, by suffix. The PNG has the PDF's pages one under another."""
    pdf, png, pictures = io.BytesIO(), io.BytesIO(), []
    with style.context(["default", _STYLE]), PdfPages(pdf, metadata={"CreationDate": None}) as document:
        pages = make_pages()
        dpi = min(_DPI, _MOST_PIXELS // sum(page.get_figheight() for page in pages))
        for page in pages:
            document.savefig(page)
            page.set_layout_engine("none")  # the PNG keeps the layout that the PDF got
            page.set_dpi(dpi)
            pixels, (width, height) = FigureCanvasAgg(page).print_to_buffer()  # type: ignore[no-untyped-call]
            pictures.append(np.frombuffer(pixels, np.uint8).reshape(height, width, 4))
    imsave(png, np.vstack(pictures), format="png", dpi=dpi, origin="upper")
    return {"pdf": pdf.getvalue(), "png": png.getvalue()}


def pages_of(chart: Chart) -> list[Figure]:
    """Puts a chart's panels in a grid, on as many pages as they need."""
    panels = list(dict.fromkeys(mark.panel for mark in chart.marks))
    across = min(len(panels), 2 if len(panels) == 4 else 3)
    names = [wrapped_for_figure(row, 30) for row in chart.rows]
    titles = {one: wrapped_for_figure(one, (70 if names else 90) // across) for one in panels}
    handles, labels = legend(chart)
    # A legend leaves out a label that starts with an underscore.
    labels = [" " + wrapped_for_figure(label, 70) for label in labels]
    legend_across = max(1, 80 // (8 + max(map(len, labels), default=0)))

    for_marks = 0.1 + 0.06 * len(chart.series) if chart.kind == "dots" else 0.18
    plot = len(names) * max(for_marks, tallest(names)) if names else 2.2 - 0.4 * (across - 1)
    pitch = max(plot, 0.3) + tallest(titles.values()) + 0.3
    margins = 0.3 + ceil(len(labels) / legend_across) * (tallest(labels) + 0.04)
    on_a_page = across * max(1, int((PAGE_HEIGHT - margins) / pitch))

    pages = []
    for start in range(0, len(panels), on_a_page):
        own = panels[start : start + on_a_page]
        down = ceil(len(own) / across)
        page = Figure((7.0 if across > 1 else 5.5, margins + down * pitch), layout="constrained")
        grid = page.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
        for axes, panel in zip_longest(grid, own):
            if panel is None:
                axes.remove()
                continue
            axes.set_title(titles[panel], loc="left", fontsize=7, y=1)
            axes.tick_params(labelbottom=True, left=not names)
            draw_panel(axes, chart, panel)
        scale_axes(grid[0], chart)
        if names:
            grid[0].set_yticks(range(len(names)), names)
        else:
            page.supylabel(chart.value_label, fontsize=7)
        page.supxlabel(chart.place_label or chart.value_label, fontsize=7)
        if labels:
            page.legend(handles, labels, loc="outside upper center", ncols=legend_across)
        pages.append(page)
    return pages


def tallest(texts: Iterable[str]) -> float:
    """The height in inches of the text with the most lines."""
    return 0.13 * max((text.count("\n") + 1 for text in texts), default=0)


def wrapped_for_figure(text: str, width: int) -> str:
    """Wraps text to `width` characters, and spells out any that the font lacks."""
    return "\n".join(part for line in text.split("\n") for part in textwrap.wrap(_drawable(line), width))


@cache
def _drawable(text: str) -> str:
    """Writes each character that the font lacks as its code point, since all would be the same empty box."""
    font = get_font(findfont(_FONT))
    return "".join(one if font.get_char_index(ord(one)) else f"[U+{ord(one):04X}]" for one in text)
