"""What a figure shows, and how one panel of it is drawn. Series differ in shape or pattern, and in colour."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import ceil, isnan, nan
from typing import Any, Literal

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullLocator

# Okabe and Ito's colours, which stay apart under each kind of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#777777")
MARKERS = "os^DvPX*<>h"
HATCHES = ("", "/////", ".....", "\\\\\\\\\\", "xxxxx", "-----", "|||||")
_DASHES = ("-", "--", "-.", ":")
_REFERENCE: dict[str, Any] = {"marker": "x", "color": "black", "markersize": 3.5, "mew": 0.7, "linestyle": ""}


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
    scale: Literal["percent", "signed", "count", "log"] = "percent"
    reference_label: str = ""


def draw_panel(axes: Axes, chart: Chart, panel: str, names: list[str] | None) -> None:
    """`names` labels the rows. It is None where the panel to the left has the labels."""
    drawer = {"dots": _dots, "lines": _lines, "bars": _bars}[chart.kind]
    drawer(axes, chart, [mark for mark in chart.marks if mark.panel == panel])
    _scale(axes, chart, names)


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


def _scale(axes: Axes, chart: Chart, names: list[str] | None) -> None:
    is_lines = chart.kind == "lines"
    values = axes.yaxis if is_lines else axes.xaxis
    if chart.scale == "log":
        (axes.set_yscale if is_lines else axes.set_xscale)("log")
        values.set_major_locator(LogLocator(numticks=5))
        values.set_minor_locator(NullLocator())
    else:
        ticks = 5 if chart.scale == "percent" else 4
        values.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 2.5, 5, 10], integer=True))
    values.set_major_formatter(EngFormatter(sep=""))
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
        return 1, max(1.15 * high, 10)
    if chart.scale == "count":
        return 0, 1.1 * high
    if chart.scale == "signed":
        margin = 1 + 0.04 * (high - low)
        return min(low, 0) - margin, max(high, 0) + margin
    return 0, 100 if chart.kind == "bars" else min(100, 10 * (high // 10 + 1))


def legend(chart: Chart) -> tuple[list[Artist], list[str]]:
    handles: list[Artist] = [
        Patch(**_fill_look(number))
        if chart.kind == "bars"
        else Line2D([], [], **(_line_look(number) if chart.kind == "lines" else _look(number)))
        for number in range(len(chart.series))
    ]
    labels = list(chart.series)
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
