"""What a figure shows, and how one panel of it is drawn."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import isnan, log2, nan
from typing import Any, Literal

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullLocator

from inquiry_eval.report.looks import Look

DASHES = ("-", "--", "-.", ":")
_REFERENCE: dict[str, Any] = {"marker": "x", "color": "black", "markersize": 3.5, "mew": 0.7, "linestyle": ""}
_MOST_MARKERS = 10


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


def draw_panel(axes: Axes, chart: Chart, panel: str, names: list[str] | None) -> None:
    """`names` labels the rows. It is None where the panel to the left has the labels."""
    marks = [mark for mark in chart.marks if mark.panel == panel]
    axes.set_autoscale_on(False)
    _value_axis(axes, chart)
    if chart.kind == "lines":
        _lines(axes, chart, marks)
        _place_axis(axes, chart, is_first=names is not None)
        return
    if chart.kind == "dots":
        _dots(axes, chart, marks)
    else:
        _bars(axes, chart, marks)
    axes.set_ylim(len(chart.rows) - 0.5, -0.5)
    # As text, since ticks take most of the time that Matplotlib needs for a panel.
    axes.yaxis.set_visible(False)
    for row, name in enumerate(names or []):
        axes.annotate(
            name, (0, row), (-4, 0), axes.get_yaxis_transform(), "offset points", ha="right", va="center"
        )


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


def level_axis(axes: Axes, low: float, high: float) -> None:
    """A log axis, with a tick at each small level and then at each doubling."""
    axes.set_xscale("log", base=2)
    axes.set_xlim(low, high)
    ticks = [1, 2, 3, 4, 6, 8] if high < 12 else [2**power for power in range(10)]
    ticks = [tick for tick in [0.25, 0.5, *ticks] if low <= tick <= high]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())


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
        axes.add_collection(PolyCollection(boxes, **_fill_style(look)), autolim=False)


def _value_axis(axes: Axes, chart: Chart) -> None:
    axis, set_limits = (axes.yaxis, axes.set_ylim) if chart.kind == "lines" else (axes.xaxis, axes.set_xlim)
    if chart.scale == "log":
        axes.set_yscale("log")
        axis.set_major_locator(LogLocator(numticks=5))
        axis.set_minor_locator(NullLocator())
    else:
        ticks = 5 if chart.scale == "percent" else 4
        axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 2.5, 5, 10], integer=True))
    axis.set_major_formatter(EngFormatter(sep=""))
    set_limits(*chart.limits)
    axis.grid(chart.kind != "bars")


def _place_axis(axes: Axes, chart: Chart, is_first: bool) -> None:
    places = [int(mark.place) for mark in chart.marks]
    if chart.is_by_level:
        level_axis(axes, min(places) / 1.2, max(places) * 1.2)
    else:
        axes.set_xlim(min(places) - 0.4, max(places) + 0.4)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    if is_first:
        axes.set_ylabel(chart.value_label)
    else:
        axes.tick_params(labelleft=False)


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
