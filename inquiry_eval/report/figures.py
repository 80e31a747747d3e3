"""Small multiples, the width of a printed page. Series differ in shape or pattern as well as in colour."""

import io
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import ceil, isnan, nan
from typing import Any, Literal

from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullLocator

# Okabe and Ito's colours, which stay apart under each kind of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#777777")
MARKERS = "os^DvPX*<>h"
HATCHES = ("", "/////", ".....", "\\\\\\\\\\", "xxxxx", "-----", "|||||")
_DASHES = ("-", "--", "-.", ":")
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
}
_WIDTH, _CHARACTER, _LINE = 7.0, 0.062, 0.125  # inches
_DPI, _MOST_PIXELS = 200, 30_000


@dataclass(frozen=True)
class Mark:
    panel: str
    place: str | int
    """The row's name or, in a line chart, the position along the axis."""
    series: str
    value: float
    low: float = nan
    high: float = nan
    reference: float = nan


@dataclass(frozen=True)
class Chart:
    kind: Literal["dots", "lines", "bars"]
    marks: list[Mark]
    value_label: str
    series: Sequence[str]
    rows: Sequence[str] = field(default_factory=list)
    place_label: str = ""
    scale: Literal["percent", "signed", "log"] = "percent"
    reference_label: str = ""


def draw(chart: Chart) -> dict[str, bytes]:
    """The figure's files, by suffix."""
    files = {}
    with style.context(["default", _STYLE]):
        figure = figure_of(chart)
        dpi = min(_DPI, _MOST_PIXELS / figure.get_figheight())
        for suffix, metadata in (("png", {}), ("pdf", {"CreationDate": None})):
            figure.savefig(buffer := io.BytesIO(), format=suffix, dpi=dpi, metadata=metadata)
            files[suffix] = buffer.getvalue()
    return files


def figure_of(chart: Chart) -> Figure:
    """Laid out by arithmetic, since Matplotlib's layout engines take seconds on a full grid."""
    panels = list(dict.fromkeys(mark.panel for mark in chart.marks))
    across = len(panels) if len(panels) <= 4 else 3 if len(panels) % 3 == 0 else 4
    down, is_lines = ceil(len(panels) / across), chart.kind == "lines"
    names = [_wrapped(row, 30) for row in chart.rows]
    left = 0.62 if is_lines else 0.2 + _CHARACTER * max(map(_longest_line, names))
    gap = 0.22
    width = min(4.2, (_WIDTH - left) / across - gap)
    total_width = max(left + across * (width + gap), 5.0)
    row_height = max(
        0.06 + _LINE * max((name.count("\n") + 1 for name in names), default=1),
        0.06 + 0.065 * len(chart.series) * (chart.kind == "dots"),
    )
    height = min(2.2, 0.8 * width) if is_lines else max(0.45, row_height * len(names))
    titles = [_wrapped(panel, int((width + gap / 2) / _CHARACTER)) for panel in panels]
    above, below = 0.1 + _LINE * max(title.count("\n") + 1 for title in titles), 0.26

    handles, labels = _legend(chart)
    legend_across = max(1, min(len(labels), int(total_width / (0.55 + _CHARACTER * max(map(len, labels))))))
    top = 0.1 + 0.16 * ceil(len(labels) / legend_across)
    total_height = top + down * (above + height + below) + 0.2
    figure = Figure(figsize=(total_width, total_height))
    for number, (panel, title) in enumerate(zip(panels, titles, strict=True)):
        row, column = divmod(number, across)
        x, y = left + column * (width + gap), total_height - top - row * below - (row + 1) * (above + height)
        axes = figure.add_axes(
            (x / total_width, y / total_height, width / total_width, height / total_height)
        )
        axes.set_title(title, loc="left", fontsize=7, pad=4, y=1)
        _DRAWERS[chart.kind](axes, chart, [mark for mark in chart.marks if mark.panel == panel])
        _scale(axes, chart, names if column == 0 else None)
    figure.legend(handles, labels, loc="upper center", ncols=legend_across, frameon=False, columnspacing=1.4)
    middle = (left + (across * (width + gap) - gap) / 2) / total_width
    figure.text(middle, 0.08 / total_height, chart.place_label or chart.value_label, ha="center")
    return figure


def _dots(axes: Axes, chart: Chart, marks: list[Mark]) -> None:
    for number, own in _by_series(chart, marks):
        offset = (number - (len(chart.series) - 1) / 2) * 0.75 / len(chart.series)
        places = [chart.rows.index(str(mark.place)) + offset for mark in own]
        look = _look(number)
        # One broken line draws every interval, far more quickly than one artist each.
        ends = [end for mark in own for end in (mark.low, mark.high, nan)]
        axes.plot(ends, [place for place in places for _ in range(3)], color=look["color"], linewidth=0.9)
        axes.plot([mark.value for mark in own], places, **look, linestyle="", clip_on=False, zorder=3)
        if any(not isnan(mark.reference) for mark in own):
            axes.plot([mark.reference for mark in own], places, **_REFERENCE, clip_on=False, zorder=4)
    for row in range(1, len(chart.rows), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f3f3f3", linewidth=0, zorder=0)
    if chart.scale == "signed":
        axes.axvline(0, color="black", linewidth=0.6)


def _lines(axes: Axes, chart: Chart, marks: list[Mark]) -> None:
    for number, own in _by_series(chart, marks):
        every = ceil(len(own) / 8)
        places, values = [mark.place for mark in own], [mark.value for mark in own]
        axes.plot(places, values, **_line_look(number), markevery=(number % every, every), clip_on=False)


def _bars(axes: Axes, chart: Chart, marks: list[Mark]) -> None:
    filled = dict.fromkeys(chart.rows, 0.0)
    for number, own in _by_series(chart, marks):
        boxes = []
        for mark in own:
            row, start = chart.rows.index(str(mark.place)), filled[str(mark.place)]
            filled[str(mark.place)] = end = start + mark.value
            boxes += [[start, end, end, start], [row - 0.38, row - 0.38, row + 0.38, row + 0.38]]
        axes.fill(*boxes, **_fill_look(number))


_DRAWERS = {"dots": _dots, "lines": _lines, "bars": _bars}
_REFERENCE: dict[str, Any] = {"marker": "x", "color": "black", "markersize": 3.5, "mew": 0.7, "linestyle": ""}


def _scale(axes: Axes, chart: Chart, names: list[str] | None) -> None:
    """`names` is None where the panel to the left has the labels."""
    is_lines = chart.kind == "lines"
    values = axes.yaxis if is_lines else axes.xaxis
    if chart.scale == "log":
        (axes.set_yscale if is_lines else axes.set_xscale)("log")
        values.set_major_locator(LogLocator(numticks=5))
        values.set_minor_locator(NullLocator())
        values.set_major_formatter(EngFormatter(sep=""))
    else:
        values.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10], integer=True))
    (axes.set_ylim if is_lines else axes.set_xlim)(*_limits(chart))
    values.grid(chart.kind != "bars")
    axes.tick_params(length=2, width=0.6, pad=2)
    if is_lines:
        places = [int(mark.place) for mark in chart.marks]
        axes.set_xlim(min(places) - 0.3, max(places) + 0.3)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
        axes.set_ylabel("" if names is None else chart.value_label)
        axes.tick_params(labelleft=names is not None)
    else:
        axes.set_ylim(len(chart.rows) - 0.5, -0.5)
        axes.set_yticks(range(len(names or [])), names or [])
        axes.tick_params(left=False)


def _limits(chart: Chart) -> tuple[float, float]:
    known = [x for one in chart.marks for x in (one.value, one.low, one.high, one.reference) if not isnan(x)]
    low, high = min(known), max(known)
    if chart.scale == "log":
        least = 10 ** (len(str(int(low))) - 1)
        return least, max(1.15 * high, 10 * least)
    if chart.scale == "signed":
        margin = 1 + 0.04 * (high - low)
        return min(low, 0) - margin, max(high, 0) + margin
    return 0, 100 if chart.kind == "bars" else min(100, 10 * (high // 10 + 1))


def _legend(chart: Chart) -> tuple[list[Artist], list[str]]:
    handles: list[Artist] = [
        Patch(**_fill_look(number))
        if chart.kind == "bars"
        else Line2D([], [], **(_line_look(number) if chart.kind == "lines" else _look(number)))
        for number in range(len(chart.series))
    ]
    # A legend leaves out a label that starts with an underscore.
    labels = [" " * name.startswith("_") + _drawable(name) for name in chart.series]
    if any(not isnan(mark.reference) for mark in chart.marks):
        return [*handles, Line2D([], [], **_REFERENCE)], [*labels, chart.reference_label]
    return handles, labels


def _by_series(chart: Chart, marks: list[Mark]) -> Iterable[tuple[int, list[Mark]]]:
    for number, name in enumerate(chart.series):
        if own := [mark for mark in marks if mark.series == name]:
            yield number, own


def _look(number: int) -> dict[str, Any]:
    colour, marker = COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)]
    return {"color": colour, "marker": marker, "markersize": 3.4, "markeredgewidth": 0.4, "linewidth": 0.9}


def _line_look(number: int) -> dict[str, Any]:
    return _look(number) | {"linestyle": _DASHES[number % len(_DASHES)]}


def _fill_look(number: int) -> dict[str, Any]:
    colour, hatch = COLOURS[number % len(COLOURS)], HATCHES[number % len(HATCHES)]
    return {"facecolor": colour, "hatch": hatch, "edgecolor": "white", "linewidth": 0.4}


def _wrapped(text: str, width: int) -> str:
    return "\n".join(part for line in text.split("\n") for part in textwrap.wrap(_drawable(line), width))


def _longest_line(text: str) -> int:
    return max(map(len, text.split("\n")))


@cache
def _drawable(text: str) -> str:
    """A character that the font lacks would be an empty box, like any other that it lacks."""
    font = get_font(findfont(_FONT))
    return "".join(one if font.get_char_index(ord(one)) else f"[U+{ord(one):04X}]" for one in text)
