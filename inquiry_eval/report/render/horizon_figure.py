"""The ladder's figure: share solved against level, and under it each horizon with its interval."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log2, sqrt
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.markers import CARETLEFT, CARETRIGHT
from matplotlib.ticker import NullLocator
from matplotlib.typing import LineStyleType

from inquiry_eval.analysis.horizon import Horizon
from inquiry_eval.report.render.charts import DASHES, level_ticks, side_step
from inquiry_eval.report.render.figures import wrapped_for_figure
from inquiry_eval.report.render.looks import Look
from inquiry_eval.report.render.text import counted, estimate_in_words, lines

# Inches.
_WIDTH, _HEIGHT, _LEFT, _RIGHT = 6.5, 9.5, 1.2, 1.3
_TITLE_LINE, _CURVES, _ROW_LINE, _GAP, _BELOW, _FOOT = 0.16, 1.9, 0.15, 0.1, 0.5, 0.2
_FONT_SIZE = 8
_NAME_WIDTH, _TITLE_WIDTH = 16, 68  # characters
_MOST_POINTS = 8
_ROOM_BEYOND = 4  # how many times lower or higher than the levels tried the axis may go
_LOWEST_END = 0.6  # levels start at 1, so an interval gets little room below that


class Point(NamedTuple):
    level: float
    solved: float
    equations: int


@dataclass(frozen=True)
class Climb:
    """One run on a ladder."""

    panel: str
    """The model and, on further lines, its settings."""
    name: str
    look: Look
    points: Sequence[Point]
    """From the lowest level up."""
    horizon: Horizon


def horizon_pages(climbs: Sequence[Climb]) -> list[Figure]:
    """A panel for each model, one under another on one scale."""
    panels: dict[str, list[Climb]] = defaultdict(list)
    for climb in climbs:
        panels[climb.panel].append(climb)
    pages: list[list[list[Climb]]] = [[]]
    for panel in panels.values():
        if pages[-1] and sum(map(_panel_height, [*pages[-1], panel])) > _HEIGHT - _FOOT:
            pages.append([])
        pages[-1].append(panel)
    return [_page(page, _axis_limits(climbs)) for page in pages]


def _axis_limits(climbs: Sequence[Climb]) -> tuple[float, float]:
    """Room for the levels tried and, within reason, for each horizon and its interval."""
    levels = [point.level for climb in climbs for point in climb.points]
    values = [climb.horizon.value for climb in climbs if climb.horizon.value]
    ends = [end for one in climbs for end in (one.horizon.low, one.horizon.high) if 0 < end < np.inf]
    wanted = levels + values + [max(end, _LOWEST_END) for end in ends]
    low = max(min(wanted), min(levels) / _ROOM_BEYOND)
    high = min(max(wanted), max(levels) * _ROOM_BEYOND)
    return low / 1.35, high * 1.35


def _page(panels: list[list[Climb]], limits: tuple[float, float]) -> Figure:
    height = sum(map(_panel_height, panels)) + _FOOT
    figure, top = Figure(figsize=(_WIDTH, height)), height
    left, width = _LEFT / _WIDTH, 1 - (_LEFT + _RIGHT) / _WIDTH
    for climbs in panels:
        bottom = top - _panel_height(climbs) + _BELOW
        strip = figure.add_axes((left, bottom / height, width, _strip_height(climbs) / height))
        bottom += _strip_height(climbs) + _GAP
        curves = figure.add_axes((left, bottom / height, width, _CURVES / height))
        for axes in (curves, strip):
            _level_axis(axes, *limits)
        _curves(curves, climbs, limits)
        _intervals(strip, climbs, limits)
        top -= _panel_height(climbs)
    note = "Points: the share solved. Curves: logistic fits, dotted beyond the levels tried."
    figure.text(left + width / 2, 0.08 / height, note, ha="center", color="#555555")
    return figure


def _level_axis(axes: Axes, low: float, high: float) -> None:
    axes.set_xscale("log", base=2)
    axes.set_xlim(low, high)
    ticks = level_ticks(low, high)
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.tick_params(labelsize=_FONT_SIZE)
    axes.xaxis.grid(True)


def _curves(axes: Axes, climbs: list[Climb], limits: tuple[float, float]) -> None:
    axes.set_title(_title(climbs), loc="left", fontsize=_FONT_SIZE + 1, pad=6, y=1)
    axes.set_ylim(-5, 105)
    axes.set_yticks([0, 25, 50, 75, 100])
    axes.set_ylabel("Equations solved (%)", fontsize=_FONT_SIZE)
    axes.tick_params(labelbottom=False)
    axes.axhline(50, color="#888888", linewidth=0.6)
    everywhere = np.geomspace(*limits, 120)
    spread = min(0.3, 0.025 * len(climbs) * log2(limits[1] / limits[0]))
    for number, climb in enumerate(climbs):
        levels, shares, equations = map(np.array, zip(*_pooled(climb.points), strict=True))
        colour, repeat = climb.look.colour, _repeat(climbs, number)
        tried = np.geomspace(climb.points[0].level, climb.points[-1].level, 60)
        if (beyond := climb.horizon.curve(everywhere)) is not None:
            within = np.asarray(climb.horizon.curve(tried))
            dotted, solid = _strokes(climbs, number)
            axes.plot(everywhere, 100 * beyond, color=colour, linewidth=0.8, linestyle=dotted)
            axes.plot(tried, 100 * within, color=colour, linewidth=1.6, linestyle=solid)
        aside = levels * 2 ** (spread * side_step(number, len(climbs)))
        sizes = [min(70, 10 * sqrt(count)) for count in equations]
        fill = "white" if repeat % 2 else colour
        axes.scatter(
            aside, 100 * shares, sizes, fc=fill, ec=colour, lw=0.8, marker=climb.look.shape, zorder=3
        )


def _strokes(climbs: list[Climb], number: int) -> tuple[LineStyleType, LineStyleType]:
    """A curve's style beyond the levels tried, and within them. Curves that coincide take turns."""
    alike = [at for at, climb in enumerate(climbs) if climb.horizon == climbs[number].horizon]
    if len(alike) == 1:
        return ":", DASHES[_repeat(climbs, number) % 3]
    turn, turns = alike.index(number), len(alike)
    return (3 * turn, (1, 3 * turns - 1)), (4 * turn, (4, 4 * turns - 4))


def _pooled(points: Sequence[Point]) -> list[Point]:
    """An adaptive run tries many levels once or twice each, so neighbouring levels share a point."""
    if len(points) <= _MOST_POINTS:
        return list(points)
    least = ceil(sum(point.equations for point in points) / _MOST_POINTS)
    groups: list[list[Point]] = [[]]
    for point in points:
        if sum(one.equations for one in groups[-1]) >= least:
            groups.append([])
        groups[-1].append(point)
    pooled = []
    for group in groups:
        levels, shares, counts = zip(*group, strict=True)
        level = 2 ** np.average(np.log2(levels), weights=counts)
        pooled.append(Point(float(level), float(np.average(shares, weights=counts)), sum(counts)))
    return pooled


def _intervals(axes: Axes, climbs: list[Climb], limits: tuple[float, float]) -> None:
    """An arrow stands for an end that is open, or off the axis."""
    low_edge, high_edge = limits[0] * 1.04, limits[1] / 1.04
    axes.set_ylim(len(climbs) - 0.5, -0.5)
    axes.set_yticks(range(len(climbs)), [_name(climb) for climb in climbs])
    axes.tick_params(left=False)
    axes.set_xlabel("Level: occurrences of inputs in the equation", fontsize=_FONT_SIZE)
    beside = axes.get_yaxis_transform()
    axes.text(1.03, -0.6, "Horizon [95% interval]", transform=beside, va="bottom", color="#555555")
    for row, climb in enumerate(climbs):
        horizon, colour = climb.horizon, climb.look.colour
        low, high = np.clip([horizon.low, horizon.high], low_edge, high_edge)
        axes.plot([low, high], [row, row], color=colour, linewidth=1.6)
        axes.plot(low, row, color=colour, marker=CARETLEFT if horizon.low < low_edge else "|", markersize=5)
        axes.plot(
            high, row, color=colour, marker=CARETRIGHT if horizon.high > high_edge else "|", markersize=5
        )
        if horizon.value is not None and low_edge < horizon.value < high_edge:
            fill = "white" if _repeat(climbs, row) % 2 else colour
            axes.plot(horizon.value, row, color=colour, mfc=fill, marker=climb.look.shape, markersize=5.5)
        axes.text(1.03, row, estimate_in_words(horizon), transform=beside, va="center", fontsize=_FONT_SIZE)


def _repeat(climbs: list[Climb], number: int) -> int:
    """How many earlier runs in the panel have the same guide, and so the same colour."""
    return sum(climb.look == climbs[number].look for climb in climbs[:number])


def _title(climbs: list[Climb]) -> str:
    least, most = (pick(climb.horizon.equations for climb in climbs) for pick in (min, max))
    equations = counted(most, "equation") if least == most else f"{least} to {most} equations"
    model, *settings = climbs[0].panel.split("\n")
    if len(climbs) > 1:
        equations += " for each guide"
    return wrapped_for_figure(lines(f"{model}: {equations}", " · ".join(settings)), _TITLE_WIDTH)


def _name(climb: Climb) -> str:
    return wrapped_for_figure(climb.name, _NAME_WIDTH)


def _strip_height(climbs: list[Climb]) -> float:
    tallest = max(_name(climb).count("\n") + 1 for climb in climbs)
    return len(climbs) * (0.05 + _ROW_LINE * tallest)


def _panel_height(climbs: list[Climb]) -> float:
    title = 0.14 + _TITLE_LINE * (_title(climbs).count("\n") + 1)
    return title + _CURVES + _GAP + _strip_height(climbs) + _BELOW
