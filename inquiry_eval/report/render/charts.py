"""What a figure shows, and how one panel of it is drawn."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import isnan, log2, nan
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, MaxNLocator
from matplotlib.typing import LineStyleType

from inquiry_eval.report.render.looks import Look

DASHES: tuple[LineStyleType, ...] = ("-", "--", "-.", ":")
_REFERENCE: dict[str, Any] = {"marker": "x", "color": "black", "markersize": 3.5, "mew": 0.7, "linestyle": ""}
_MOST_MARKERS = 10


@dataclass(frozen=True)
class Mark:
    """One value in a chart, perhaps with an interval and a published figure to compare it with."""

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
    """A figure as data. Its panels are those that its marks name."""

    kind: Literal["dots", "lines", "bars"]
    marks: list[Mark]
    value_label: str
    series: Mapping[str, Look]
    rows: Mapping[str, str | None] = field(default_factory=dict)
    """Each row's name, and the colour of its dots if they do not take their series' colour."""
    place_label: str = ""
    scale: Literal["percent", "signed", "count", "log"] = "percent"
    is_by_level: bool = False
    reference_label: str = ""


def draw_panel(axes: Axes, chart: Chart, panel: str) -> None:
    """Draws the marks of one panel. All the panels of a page share their axes."""
    marks = [mark for mark in chart.marks if mark.panel == panel]
    if chart.kind == "lines":
        _lines(axes, chart, marks)
    elif chart.kind == "dots":
        _dots(axes, chart, marks)
    else:
        _bars(axes, chart, marks)
    axes.grid(axis="y" if chart.kind == "lines" else "x")


def scale_axes(axes: Axes, chart: Chart) -> None:
    """Sets the scales and limits from the whole chart, so that every page has the same."""
    ends = np.array([(one.value, one.low, one.high, one.reference) for one in chart.marks])
    low, high = np.nanmin(ends), np.nanmax(ends)
    limits = {
        "percent": (0, 100 if chart.kind == "bars" else min(100, 10 * (high // 10 + 1))),
        "signed": (min(low, 0) - 2, max(high, 0) + 2),
        "count": (0, max(1.1 * high, 1)),
        "log": (0.8, max(1.25 * high, 10)),
    }[chart.scale]
    if chart.kind == "lines":
        axes.set(yscale="log" if chart.scale == "log" else "linear", ylim=limits)
        if chart.is_by_level:
            level_axis(axes, max(int(mark.place) for mark in chart.marks))
        else:
            axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    else:
        axes.set(xlim=limits, ylim=(len(chart.rows) - 0.5, -0.5))
    (axes.yaxis if chart.kind == "lines" else axes.xaxis).set_major_formatter(EngFormatter(sep=""))  # 20k
    axes.minorticks_off()


def level_axis(axes: Axes, highest: int) -> None:
    """Gives the levels a log scale, with a tick at each doubling or, if they are few, at each."""
    axes.set_xscale("log", base=2)
    if highest < 8:
        axes.set_xticks(range(1, highest + 1))
    axes.xaxis.set_major_formatter("{x:g}")


def legend(chart: Chart) -> tuple[list[Artist], list[str]]:
    """The legend's handles and labels. A series with no name gets none."""
    handles: list[Artist] = []
    for number, look in enumerate(chart.series.values()):
        if chart.kind == "bars":
            handles.append(Patch(**_fill_style(look)))
        elif chart.kind == "lines":
            handles.append(Line2D([], [], **_line_style(chart, number)))
        else:
            handles.append(Line2D([], [], **_dot_style(look)))
    entries = {label: handle for label, handle in zip(chart.series, handles, strict=True) if label}
    if any(not isnan(mark.reference) for mark in chart.marks):
        entries[chart.reference_label] = Line2D([], [], **_REFERENCE)
    return list(entries.values()), list(entries)


def side_step(number: int, count: int) -> float:
    """How far to shift one of `count` series that share a place, from about -1/2 to 1/2."""
    return (number - (count - 1) / 2) / count


def _dots(axes: Axes, chart: Chart, marks: list[Mark]) -> None:
    rows = {name: row for row, name in enumerate(chart.rows)}
    for row in range(1, len(rows), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f3f3f3", linewidth=0, zorder=0)
    for number, look, own in _by_series(chart, marks):
        places = [rows[str(mark.place)] + 0.75 * side_step(number, len(chart.series)) for mark in own]
        colours = [chart.rows[str(mark.place)] or look.colour for mark in own]
        axes.hlines(places, [mark.low for mark in own], [mark.high for mark in own], colours, linewidth=0.9)
        values = [mark.value for mark in own]
        axes.scatter(values, places, 16, colours, marker=look.shape, linewidths=0, clip_on=False, zorder=3)
        if any(not isnan(mark.reference) for mark in own):
            axes.plot([mark.reference for mark in own], places, **_REFERENCE, clip_on=False, zorder=4)
    if chart.scale == "signed":
        axes.axvline(0, color="black", linewidth=0.6)


def _lines(axes: Axes, chart: Chart, marks: list[Mark]) -> None:
    """Draws each series a little aside, and long ones with fewer markers, so that none hides another."""
    drawn = list(_by_series(chart, marks))
    for turn, (number, _, own) in enumerate(drawn):
        step = side_step(turn, len(drawn)) * min(0.6, 0.12 * len(drawn))
        if chart.is_by_level:
            places = [2 ** (log2(int(mark.place)) + step / 2) for mark in own]
        else:
            places = [int(mark.place) + step for mark in own]
        every = 1 if len(own) <= _MOST_MARKERS or chart.is_by_level else max(len(drawn), 3)
        values = [mark.value for mark in own]
        axes.plot(
            places, values, **_line_style(chart, number), markevery=(turn % every, every), clip_on=False
        )


def _bars(axes: Axes, chart: Chart, marks: list[Mark]) -> None:
    rows = {name: row for row, name in enumerate(chart.rows)}
    filled = np.zeros(len(rows))
    for _, look, own in _by_series(chart, marks):
        places, widths = [rows[str(mark.place)] for mark in own], [mark.value for mark in own]
        axes.barh(places, widths, 0.76, filled[places], **_fill_style(look))
        filled[places] += widths


def _by_series(chart: Chart, marks: list[Mark]) -> Iterable[tuple[int, Look, list[Mark]]]:
    for number, (name, look) in enumerate(chart.series.items()):
        if own := [mark for mark in marks if mark.series == name]:
            yield number, look, own


def _dot_style(look: Look) -> dict[str, Any]:
    return {"color": look.colour, "marker": look.shape, "markersize": 3.6, "mew": 0.6, "linewidth": 0.9}


def _line_style(chart: Chart, number: int) -> dict[str, Any]:
    """The style of one series. Of several with the same guide, every second has hollow markers."""
    looks = list(chart.series.values())
    style = _dot_style(looks[number]) | {"linestyle": DASHES[number % len(DASHES)]}
    return style | {"mfc": "white"} if looks[:number].count(looks[number]) % 2 else style


def _fill_style(look: Look) -> dict[str, Any]:
    return {"facecolor": look.colour, "hatch": look.shape, "edgecolor": "white", "linewidth": 0.4}
