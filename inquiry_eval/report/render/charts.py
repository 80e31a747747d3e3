"""What a figure shows, and how one panel of it is drawn."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import isnan, nan, sqrt
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.markers import CARETLEFT, CARETRIGHT
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, MaxNLocator
from numpy.typing import ArrayLike

from inquiry_eval.report.render.looks import Look

_DASHES = ("-", "--", "-.", ":")
_REFERENCE: dict[str, Any] = {"marker": "x", "color": "black", "markersize": 4, "mew": 0.7, "linestyle": ""}
_MOST_MARKERS = 10
_BOX = np.array([(0, -0.5), (1, -0.5), (1, 0.5), (0, 0.5)])


@dataclass(frozen=True)
class Mark:
    """One value in a chart, perhaps with an interval and another figure to compare it with."""

    panel: str
    place: str | float
    """The row's name or, in a line chart, the position along the axis."""
    series: str
    value: float
    low: float = nan
    high: float = nan
    reference: float = nan
    note: str = ""
    """Words to set at the end of its row."""
    weight: float = 1
    """Among curves, the number of equations that the point stands for."""


@dataclass(frozen=True)
class Chart:
    """A figure as data. Its panels are those that its marks name, and they share their scales."""

    kind: Literal["dots", "bars", "lines", "curves"]
    marks: list[Mark]
    value_label: str
    series: Mapping[str, Look]
    rows: Mapping[str, str | None] = field(default_factory=dict)
    """The rows in order, each with any colour that replaces its series'. If empty, the marks order them."""
    place_label: str = ""
    scale: Literal["percent", "signed", "count", "log"] = "percent"
    top_level: int = 0
    """If it is not 0, the horizontal axis is of levels, up to this one."""
    reference_label: str = ""
    ruled: Collection[str] = ()
    """The series whose value is also drawn as a line across the panel."""
    curves: Mapping[str, tuple[ArrayLike, ArrayLike]] = field(default_factory=dict)

    @property
    def has_rows(self) -> bool:
        return self.kind in ("dots", "bars")

    @cached_property
    def span(self) -> tuple[float, float]:
        """The first and last place of a line chart."""
        return min(float(one.place) for one in self.marks), max(float(one.place) for one in self.marks)

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The ends of the axis of values."""
        if self.scale == "percent":
            return 0, 100
        ends = np.array([(one.value, one.low, one.high, one.reference) for one in self.marks])
        low, high = np.nanmin(ends), np.nanmax(ends)
        return {
            "signed": (min(low, 0) - 2, max(high, 0) + 2),
            "count": (0, max(1.1 * high, 1)),
            "log": (0.8, max(1.25 * high, 10)),
        }[self.scale]


def draw_marks(axes: Axes, chart: Chart, marks: Sequence[Mark], rows: Sequence[str], share: float) -> None:
    """Draws one panel's marks and scales. Marks take the lower `share` of a row, and its name the rest."""
    if chart.top_level:
        axes.set_xscale("log", base=2)
        axes.set_xlim(1 / 1.2, chart.top_level * 1.2)
        levels = range(1, chart.top_level + 1)
        axes.set_xticks([level for level in levels if len(levels) < 8 or level.bit_count() == 1])
        axes.xaxis.set_major_formatter("{x:g}")
    elif chart.has_rows:
        axes.set_xlim(chart.limits)
        _number_ticks(axes.xaxis)
    else:
        axes.set_xlim(chart.span[0] - 0.5, chart.span[1] + 0.5)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    if chart.has_rows:
        axes.set_ylim(len(rows), 0)
        axes.yaxis.set_visible(False)
        axes.spines.left.set_visible(False)
        bands = [np.add(_BOX, (0, row + 0.5)) for row in range(0, len(rows), 2)]
        shade = PolyCollection(bands, color="#f3f3f3", lw=0, zorder=0, transform=axes.get_yaxis_transform())
        axes.add_collection(shade, autolim=False)
        middles = {name: row + 1 - share / 2 for row, name in enumerate(rows)}
        (_dots if chart.kind == "dots" else _bars)(axes, chart, marks, middles, 0.75 * share)
    else:
        axes.set(yscale="log" if chart.scale == "log" else "linear", ylim=chart.limits)
        _number_ticks(axes.yaxis)
        _lines(axes, chart, marks)
    axes.minorticks_off()
    axes.grid(axis="x" if chart.has_rows else "y")


def legend(chart: Chart) -> dict[str, Artist]:
    """The legend's entries. A series with no name gets none."""
    entries: dict[str, Artist] = {}
    for name, look in chart.series.items():
        if chart.kind == "bars":
            entries[name] = Patch(**_fill_style(look))
        elif chart.has_rows:
            entries[name] = Line2D([], [], **_dot_style(look), linestyle="--" if name in chart.ruled else "-")
        else:
            entries[name] = Line2D([], [], **_line_style(chart, name))
    if any(not isnan(mark.reference) for mark in chart.marks):
        entries[chart.reference_label] = Line2D([], [], **_REFERENCE)
    return {name: handle for name, handle in entries.items() if name}


def _number_ticks(axis: Axis) -> None:
    if axis.get_scale() == "linear":
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(EngFormatter(sep=""))  # 20k


def _side_step(number: int, count: int) -> float:
    """How far to shift one of `count` series that share a place, from about -1/2 to 1/2."""
    return (number - (count - 1) / 2) / count


def _dots(axes: Axes, chart: Chart, marks: Sequence[Mark], middles: dict[str, float], room: float) -> None:
    drawn, (left, right) = list(_by_series(chart, marks)), axes.get_xlim()
    spread = room if len(marks) > len(middles) else 0
    for turn, (name, look, own) in enumerate(drawn):
        places = [middles[str(mark.place)] + spread * _side_step(turn, len(drawn)) for mark in own]
        colours = [chart.rows.get(str(mark.place)) or look.colour for mark in own]
        lows, highs = np.clip([(mark.low, mark.high) for mark in own], left, right).T
        axes.hlines(places, lows, highs, colours, linewidth=1.1)
        values = [mark.value for mark in own]
        axes.scatter(values, places, 22, colours, marker=look.shape, linewidths=0, clip_on=False, zorder=3)
        if any(not isnan(mark.reference) for mark in own):
            axes.plot([mark.reference for mark in own], places, **_REFERENCE, clip_on=False, zorder=4)
        for mark, place, colour in zip(own, places, colours, strict=True):
            if name in chart.ruled:
                axes.axvline(mark.value, color=colour, linewidth=0.8, linestyle="--", clip_on=False)
            # An arrow stands for an end that is open, or off the axis.
            if mark.low < left:
                axes.plot(left, place, color=colour, marker=CARETLEFT, markersize=5, clip_on=False)
            if mark.high > right:
                axes.plot(right, place, color=colour, marker=CARETRIGHT, markersize=5, clip_on=False)
    if chart.scale == "signed":
        axes.axvline(0, color="#999999", linewidth=0.6)


def _bars(axes: Axes, chart: Chart, marks: Sequence[Mark], middles: dict[str, float], room: float) -> None:
    """Draws each series as one collection, which is quicker than `barh`'s patch for each bar."""
    filled = dict.fromkeys(middles, 0.0)
    for _, look, own in _by_series(chart, marks):
        bars = []
        for mark in own:
            row = str(mark.place)
            bars.append(_BOX * (mark.value, room) + (filled[row], middles[row]))
            filled[row] += mark.value
        axes.add_collection(PolyCollection(bars, **_fill_style(look)), autolim=False)


def _lines(axes: Axes, chart: Chart, marks: Sequence[Mark]) -> None:
    """Draws each series a little aside, and long ones with fewer markers, so that none hides another."""
    drawn = list(_by_series(chart, marks))
    for turn, (name, look, own) in enumerate(drawn):
        step, style = _side_step(turn, len(drawn)) * min(0.6, 0.12 * len(drawn)), _line_style(chart, name)
        places, values = np.array([(float(mark.place), mark.value) for mark in own]).T
        places = places * 2 ** (step / 2) if chart.top_level else places + step
        if chart.kind == "lines":
            every = 1 if len(own) <= _MOST_MARKERS or chart.top_level else max(len(drawn), 3)
            axes.plot(places, values, **style, markevery=(turn % every, every), clip_on=False)
            continue
        sizes = [min(10 * sqrt(mark.weight), 70) for mark in own]
        fill = {"fc": style.get("mfc", look.colour), "ec": look.colour, "lw": 0.8, "marker": look.shape}
        axes.scatter(places, values, sizes, zorder=3, clip_on=False, **fill)
        if name in chart.curves:
            axes.plot(*chart.curves[name], color=look.colour, linestyle=style["linestyle"], linewidth=1.4)


def _by_series(chart: Chart, marks: Sequence[Mark]) -> Iterator[tuple[str, Look, list[Mark]]]:
    for name, look in chart.series.items():
        if own := [mark for mark in marks if mark.series == name]:
            yield name, look, own


def _dot_style(look: Look) -> dict[str, Any]:
    return {"color": look.colour, "marker": look.shape, "markersize": 4, "mew": 0.6, "linewidth": 0.9}


def _line_style(chart: Chart, name: str) -> dict[str, Any]:
    """The style of one series. Of several with the same guide, every second has hollow markers."""
    looks, number = list(chart.series.values()), list(chart.series).index(name)
    style = _dot_style(looks[number]) | {"linestyle": _DASHES[number % len(_DASHES)]}
    return style | {"mfc": "white"} if looks[:number].count(looks[number]) % 2 else style


def _fill_style(look: Look) -> dict[str, Any]:
    return {"facecolor": look.colour, "hatch": look.shape, "edgecolor": "white", "linewidth": 0.4}
