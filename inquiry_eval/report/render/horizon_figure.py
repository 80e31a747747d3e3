"""The ladder's figure: share solved against level, and under it each horizon with its interval."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log2

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.markers import CARETLEFT, CARETRIGHT
from matplotlib.typing import LineStyleType

from inquiry_eval.analysis.horizon import Floats, Horizon
from inquiry_eval.report.render.charts import DASHES, level_axis, side_step
from inquiry_eval.report.render.figures import PAGE_HEIGHT, tallest, wrapped_for_figure
from inquiry_eval.report.render.looks import Look
from inquiry_eval.report.text import counted, estimate_in_words, lines

_WIDTH, _CURVES, _MARGINS = 6.5, 1.9, 0.7  # inches
_FONT_SIZE = 8
_MOST_POINTS = 8


@dataclass(frozen=True)
class Climb:
    """One run on a ladder."""

    panel: str
    """The model and, on further lines, its settings."""
    name: str
    look: Look
    horizon: Horizon
    is_limited: bool
    """Whether any of its episodes failed at a limit."""


def horizon_pages(climbs: Sequence[Climb]) -> list[Figure]:
    """A panel for each model, one under another on one scale."""
    panels: dict[str, list[Climb]] = defaultdict(list)
    for climb in climbs:
        panels[climb.panel].append(climb)
    pages: list[list[list[Climb]]] = [[]]
    for panel in panels.values():
        if pages[-1] and sum(map(_panel_height, [*pages[-1], panel])) > PAGE_HEIGHT:
            pages.append([])
        pages[-1].append(panel)
    levels = [count.level for climb in climbs for count in climb.horizon.counts]
    return [_page(page, min(levels), max(levels)) for page in pages]


def _page(panels: list[list[Climb]], lowest: int, highest: int) -> Figure:
    limits = lowest / 1.3, highest * 1.3
    page = Figure((_WIDTH, sum(map(_panel_height, panels))), layout="constrained")
    heights = [height for climbs in panels for height in (_CURVES, _strip_height(climbs))]
    grid = page.subplots(len(heights), sharex=True, height_ratios=heights)
    level_axis(grid[0], highest)
    grid[0].set_xlim(limits)
    for climbs, (curves, strip) in zip(panels, grid.reshape(-1, 2), strict=True):
        _curves(curves, climbs, spread=min(0.3, 0.025 * len(climbs) * log2(limits[1] / limits[0])))
        _intervals(strip, climbs, limits[0] * 1.04, limits[1] / 1.04)
        for axes in (curves, strip):
            axes.tick_params(labelsize=_FONT_SIZE)
            axes.grid(axis="x")
    return page


def _curves(axes: Axes, climbs: list[Climb], spread: float) -> None:
    """Draws the shares solved as points, shifted apart over `spread` doublings, and each fitted curve."""
    axes.set_title(_title(climbs), loc="left", fontsize=_FONT_SIZE + 1)
    axes.set(ylim=(-5, 105), yticks=range(0, 101, 25))
    axes.set_ylabel("Equations solved (%)", fontsize=_FONT_SIZE)
    axes.axhline(50, color="#888888", linewidth=0.6)
    for number, climb in enumerate(climbs):
        counts, colour = climb.horizon.counts, climb.look.colour
        tried = np.geomspace(counts[0].level, counts[-1].level, 60)
        if (curve := climb.horizon.curve(tried)) is not None:
            axes.plot(tried, 100 * curve, color=colour, linewidth=1.6, linestyle=_stroke(climbs, number))
        levels, shares, equations = _points(climb.horizon)
        aside, sizes = levels * 2 ** (spread * side_step(number, len(climbs))), 10 * np.sqrt(equations)
        look = {"fc": _fill(climbs, number), "ec": colour, "lw": 0.8, "marker": climb.look.shape}
        axes.scatter(aside, 100 * shares, np.minimum(sizes, 70), zorder=3, **look)  # type: ignore[arg-type]


def _points(horizon: Horizon) -> tuple[Floats, Floats, Floats]:
    """Each point's level, share solved and equations. Where levels are many, neighbours share a point."""
    levels, solved, tried = np.array(horizon.counts).T
    group = np.arange(len(levels))
    if len(levels) > _MOST_POINTS:
        before = np.cumsum(tried) - tried
        group = np.unique(before // ceil(tried.sum() / _MOST_POINTS), return_inverse=True)[1]
    logs, solved, tried = (np.bincount(group, one) for one in (tried * np.log2(levels), solved, tried))
    return 2 ** (logs / tried), solved / tried, tried.astype(float)


def _intervals(axes: Axes, climbs: list[Climb], left: float, right: float) -> None:
    """Draws each horizon with its interval. An arrow stands for an end that is open, or off the axis."""
    axes.set_ylim(len(climbs) - 0.5, -0.5)
    axes.set_yticks(range(len(climbs)), list(map(_name, climbs)))
    axes.tick_params(left=False, labelbottom=True)
    axes.set_xlabel("Level, and each horizon with its 95% interval or bound", fontsize=_FONT_SIZE)
    for row, climb in enumerate(climbs):
        horizon, colour = climb.horizon, climb.look.colour
        low, high = np.clip([horizon.low, horizon.high], left, right)
        axes.plot([low, high], [row, row], color=colour, linewidth=1.6)
        axes.plot(low, row, color=colour, marker=CARETLEFT if horizon.low < left else "|", markersize=5)
        axes.plot(high, row, color=colour, marker=CARETRIGHT if horizon.high > right else "|", markersize=5)
        if horizon.value is not None:
            axes.plot(horizon.value, row, color=colour, mfc=_fill(climbs, row), marker=climb.look.shape)
        axes.text(1.02, row, _result(climb), transform=axes.get_yaxis_transform(), va="center")


def _stroke(climbs: list[Climb], number: int) -> LineStyleType:
    """A curve's dashes. Curves that coincide take turns, so that each can be seen."""
    alike = [at for at, climb in enumerate(climbs) if climb.horizon == climbs[number].horizon]
    if len(alike) == 1:
        return DASHES[_repeat(climbs, number) % len(DASHES)]
    return 4 * alike.index(number), (4, 4 * len(alike) - 4)


def _fill(climbs: list[Climb], number: int) -> str:
    return "white" if _repeat(climbs, number) % 2 else climbs[number].look.colour


def _repeat(climbs: list[Climb], number: int) -> int:
    """How many earlier runs in the panel have the same guide, and so the same colour."""
    return sum(climb.look == climbs[number].look for climb in climbs[:number])


def _title(climbs: list[Climb]) -> str:
    least, most = (pick(climb.horizon.equations for climb in climbs) for pick in (min, max))
    equations = counted(most, "equation") if least == most else f"{least} to {most} equations"
    model, *settings = climbs[0].panel.split("\n")
    if len(climbs) > 1:
        equations += " for each guide"
    return wrapped_for_figure(lines(f"{model}: {equations}", " · ".join(settings)), 60)


def _name(climb: Climb) -> str:
    return wrapped_for_figure(climb.name, 16)


def _result(climb: Climb) -> str:
    horizon = climb.horizon
    remarks = [str(horizon.edge or ""), "" if horizon.fits else "poor fit", "met limits" * climb.is_limited]
    return lines(estimate_in_words(horizon), *remarks)


def _strip_height(climbs: list[Climb]) -> float:
    return len(climbs) * (0.07 + tallest([*map(_name, climbs), *map(_result, climbs)]))


def _panel_height(climbs: list[Climb]) -> float:
    return tallest([_title(climbs)]) + _CURVES + _strip_height(climbs) + _MARGINS
