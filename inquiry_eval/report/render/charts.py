"""What a figure shows, and how one panel of it is drawn."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import isnan, log2, log10, nan
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.markers import TICKDOWN
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.ticker import EngFormatter, MaxNLocator
from matplotlib.transforms import Transform
from matplotlib.typing import LineStyleType

from inquiry_eval.report.render.looks import Look

DASHES: tuple[LineStyleType, ...] = ("-", "--", "-.", ":")
_REFERENCE: dict[str, Any] = {"marker": "x", "color": "black", "markersize": 3.5, "mew": 0.7, "linestyle": ""}
_TICK: dict[str, Any] = {"marker": TICKDOWN, "color": "black", "markersize": 2, "mew": 0.6, "linestyle": ""}
_MOST_MARKERS = 10
_SHORT = EngFormatter(sep="")  # 20k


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
    series: Mapping[str, Look]
    rows: Mapping[str, str | None] = field(default_factory=dict)
    """Each row's name, and the colour of its dots if they do not take their series' colour."""
    place_label: str = ""
    scale: Literal["percent", "signed", "count", "log"] = "percent"
    is_by_level: bool = False
    reference_label: str = ""

    @cached_property
    def limits(self) -> tuple[float, float]:
        """Of the values, which all panels share."""
        ends = (end for one in self.marks for end in (one.value, one.low, one.high, one.reference))
        known = [end for end in ends if not isnan(end)]
        low, high = min(known), max(known)
        if self.scale == "log":
            return 0.8, max(1.25 * high, 10)
        if self.scale == "count":
            return 0, max(1.1 * high, 1)
        if self.scale == "signed":
            margin = 1 + 0.04 * (high - low)
            return min(low, 0) - margin, max(high, 0) + margin
        return 0, 100 if self.kind == "bars" else min(100, 10 * (high // 10 + 1))

    @cached_property
    def ticks(self) -> list[float]:
        low, high = self.limits
        if self.scale == "log":
            return [10.0**power for power in range(int(log10(high)) + 1)]
        return _round_numbers(low, high, 5 if self.scale == "percent" else 4)


def draw_panel(axes: Axes, chart: Chart, panel: str, names: list[str] | None) -> None:
    """`names` labels the rows. It is None where the panel to the left has the labels."""
    marks = [mark for mark in chart.marks if mark.panel == panel]
    axes.set_autoscale_on(False)
    # Matplotlib's own ticks are slow to make and to draw, and a report may have a hundred panels.
    axes.xaxis.set_visible(False)
    axes.yaxis.set_visible(False)
    if chart.kind == "lines":
        _scale_lines(axes, chart, is_first=names is not None)
        _lines(axes, chart, marks)
        return
    axes.set(xlim=chart.limits, ylim=(len(chart.rows) - 0.5, -0.5))
    _mark_x(axes, chart.ticks)
    _grid(axes, [[(tick, 0), (tick, 1)] for tick in chart.ticks], axes.get_xaxis_transform())
    _label_y(axes, dict(enumerate(names or [])))
    if chart.kind == "dots":
        _dots(axes, chart, marks)
    else:
        _bars(axes, chart, marks)


def legend(chart: Chart) -> tuple[list[Artist], list[str]]:
    """Empty where it would only repeat what the panels say."""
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


def level_ticks(low: float, high: float) -> list[float]:
    """For a log axis: each small level or, on a long axis, each doubling."""
    ticks = [1, 2, 3, 4, 6, 8, 12] if high < 14 else [2**power for power in range(10)]
    return [tick for tick in [0.25, 0.5, *ticks] if low <= tick <= high]


def side_step(number: int, count: int) -> float:
    """From about -1/2 to 1/2: where the series of this number stands among others at one place."""
    return (number - (count - 1) / 2) / count


def _dots(axes: Axes, chart: Chart, marks: list[Mark]) -> None:
    rows = {name: row for row, name in enumerate(chart.rows)}
    stripes = [[(0, y - 0.5), (1, y - 0.5), (1, y + 0.5), (0, y + 0.5)] for y in range(1, len(rows), 2)]
    across = axes.get_yaxis_transform()
    axes.add_collection(
        PolyCollection(stripes, fc="#f3f3f3", lw=0, zorder=0, transform=across), autolim=False
    )
    for number, look, own in _by_series(chart, marks):
        places = [rows[str(mark.place)] + 0.75 * side_step(number, len(chart.series)) for mark in own]
        colours = [chart.rows[str(mark.place)] or look.colour for mark in own]
        intervals = [[(mark.low, y), (mark.high, y)] for mark, y in zip(own, places, strict=True)]
        axes.add_collection(LineCollection(intervals, colors=colours, linewidths=0.9), autolim=False)
        values = [mark.value for mark in own]
        axes.scatter(values, places, 16, colours, marker=look.shape, linewidths=0, clip_on=False, zorder=3)
        if any(not isnan(mark.reference) for mark in own):
            axes.plot([mark.reference for mark in own], places, **_REFERENCE, clip_on=False, zorder=4)
    if chart.scale == "signed":
        axes.axvline(0, color="black", linewidth=0.6)


def _lines(axes: Axes, chart: Chart, marks: list[Mark]) -> None:
    """Series step aside a little, and long ones take turns with their markers, so that none hides another."""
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
    filled = dict.fromkeys(rows.values(), 0.0)
    for _, look, own in _by_series(chart, marks):
        boxes = []
        for mark in own:
            row = rows[str(mark.place)]
            start, end = filled[row], filled[row] + mark.value
            filled[row] = end
            boxes.append([(start, row - 0.38), (end, row - 0.38), (end, row + 0.38), (start, row + 0.38)])
        # As one path, since the hatch is rendered anew for each.
        axes.add_artist(PathPatch(Path.make_compound_path_from_polys(np.array(boxes)), **_fill_style(look)))


def _scale_lines(axes: Axes, chart: Chart, is_first: bool) -> None:
    places = {int(mark.place) for mark in chart.marks}
    first, last = min(places), max(places)
    if chart.is_by_level:
        axes.set_xscale("log")
        axes.set_xlim(first / 1.2, last * 1.2)
        _mark_x(axes, level_ticks(first, last) or sorted(places))
    else:
        axes.set_xlim(first - 0.4, last + 0.4)
        _mark_x(axes, _round_numbers(first - 0.4, last + 0.4, 5))
    if chart.scale == "log":
        axes.set_yscale("log")
    axes.set_ylim(*chart.limits)
    across = axes.get_yaxis_transform()
    _grid(axes, [[(0, tick), (1, tick)] for tick in chart.ticks], across)
    if is_first:
        _label_y(axes, {tick: _SHORT.format_eng(tick) for tick in chart.ticks})
        axes.annotate(
            chart.value_label, (0, 0.5), (-34, 0), "axes fraction", "offset points", rotation=90, va="center"
        )


def _round_numbers(low: float, high: float, most: int) -> list[float]:
    ticks = MaxNLocator(most, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1).tick_values(low, high)
    return [float(tick) for tick in ticks if low <= tick <= high]


def _grid(axes: Axes, lines: list[list[tuple[float, float]]], transform: Transform) -> None:
    grid = LineCollection(lines, colors="#e2e2e2", linewidths=0.5, zorder=0.5, transform=transform)
    axes.add_collection(grid, autolim=False)


def _mark_x(axes: Axes, ticks: list[float]) -> None:
    axes.plot(ticks, [0] * len(ticks), **_TICK, transform=axes.get_xaxis_transform(), clip_on=False)
    below = axes.get_xaxis_text1_transform(4)[0]
    for tick in ticks:
        axes.text(tick, 0, _SHORT.format_eng(tick), transform=below, ha="center", va="top")


def _label_y(axes: Axes, labels: Mapping[float, str]) -> None:
    beside = axes.get_yaxis_text1_transform(4)[0]
    for place, label in labels.items():
        axes.text(0, place, label, transform=beside, ha="right", va="center")


def _by_series(chart: Chart, marks: list[Mark]) -> Iterable[tuple[int, Look, list[Mark]]]:
    for number, (name, look) in enumerate(chart.series.items()):
        if own := [mark for mark in marks if mark.series == name]:
            yield number, look, own


def _dot_style(look: Look) -> dict[str, Any]:
    return {"color": look.colour, "marker": look.shape, "markersize": 3.6, "mew": 0.6, "linewidth": 0.9}


def _line_style(chart: Chart, number: int) -> dict[str, Any]:
    """Of several series of one guide, every second has hollow markers."""
    looks = list(chart.series.values())
    style = _dot_style(looks[number]) | {"linestyle": DASHES[number % len(DASHES)]}
    return style | {"mfc": "white"} if looks[:number].count(looks[number]) % 2 else style


def _fill_style(look: Look) -> dict[str, Any]:
    return {"facecolor": look.colour, "hatch": look.shape, "edgecolor": "white", "linewidth": 0.4}
