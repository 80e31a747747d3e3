"""Draws the true regimes beside an answer's, with the experiments, as SVG."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import cycle, groupby

import numpy as np
from numpy.typing import NDArray

from inquiry_eval.equations.syntax.tree import plain
from inquiry_eval.regimes.boxes import AXES, GRID, INPUTS, Spot
from inquiry_eval.regimes.grading import UNDEFINED, Map
from inquiry_eval.regimes.laws import LAWS

# Paul Tol's light colours and then his pale ones. Lines part the regimes too, so colour is only for the key.
_COLOURS = (
    *("#77AADD", "#EEDD88", "#44BB99", "#FFAABB", "#99DDFF", "#BBCC33", "#EE8866", "#AAAA00"),
    *("#BBCCEE", "#CCDDAA", "#FFCCCC", "#EEEEBB", "#CCEEFF"),
)
_OTHER, _WRONG = "#CCCCCC", "#B2182B"
_WIDTH, _PANEL, _TOP, _LEFTS, _LINE, _KEY_COLUMNS = 340, 146, 20, (26, 188), 15, 3
_HATCH = (
    '<pattern id="regimes-wrong" width="3" height="3" patternUnits="userSpaceOnUse" '
    f'patternTransform="rotate(45)"><rect width="0.8" height="3" fill="{_WRONG}"/></pattern>'
)


def picture_of(truth: Map, answer: Map, opening: Sequence[Spot], experiments: Sequence[Spot]) -> str:
    """One slice of the grid, chosen to show where the answer goes wrong."""
    wrong = truth.places != answer.places
    fixed, at = _best_slice(truth.places, wrong)
    across, up = (axis for axis in AXES if axis != fixed)
    true_slice, answer_slice = (one.places.take([at], fixed).squeeze() for one in (truth, answer))
    shown = [law for law in np.union1d(true_slice, answer_slice).tolist() if 0 <= law < len(LAWS)]
    colours = dict(zip(shown, cycle(_COLOURS))) | {UNDEFINED: "white"}

    marks = ""
    for spot in (*opening, *experiments):
        if truth.places[tuple(value - 1 for value in spot)] in true_slice:
            marks += (
                f'<rect x="{spot[across] - 2}" y="{spot[up] - 2}" width="3" height="3" '
                f'rx="{0 if spot in opening else 2}" fill="black" stroke="white" stroke-width="0.5"/>'
            )
    is_wrong = true_slice != answer_slice
    hatched = f'<path d="{_area(is_wrong)}" fill="url(#regimes-wrong)"/>{_lines(is_wrong, _WRONG, 0.9)}'
    parts = [
        _panel(_LEFTS[0], "Truth", INPUTS[across], _regions(true_slice, colours) + marks),
        _panel(_LEFTS[1], "Answer", INPUTS[across], _regions(answer_slice, colours) + hatched + marks),
    ]
    for y, label in ((9, GRID.side), (_PANEL // 2 + 4, INPUTS[up]), (_PANEL, 1)):
        parts.append(_text(_LEFTS[0] - 4, _TOP + y, label, "end"))

    key = {plain(LAWS[law]): colours[law] for law in shown}
    if answer_slice.max() >= len(LAWS):
        key["another formula"] = _OTHER
    if answer_slice.min() == UNDEFINED:
        key["no value"] = colours[UNDEFINED]
    y = _TOP + _PANEL + _LINE + 4
    for place, (label, colour) in enumerate(key.items()):
        x, y = 2 + place % _KEY_COLUMNS * (_WIDTH // _KEY_COLUMNS), y + _LINE * (place % _KEY_COLUMNS == 0)
        parts.append(f'<rect x="{x}" y="{y - 9}" width="10" height="10" fill="{colour}" stroke="#555"/>')
        parts.append(_text(x + 14, y, label))
    caption = (
        f"The slice at {INPUTS[fixed]} = {at + 1}. Red marks where the answer differs.",
        f"Dots are the experiments in these regimes, at any {INPUTS[fixed]}.",
        "Squares are the free observations.",
    )
    parts += [_text(2, y + 4 + _LINE * number, line) for number, line in enumerate(caption, 1)]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {y + 8 + _LINE * len(caption)}" '
        f'role="img" aria-label="The true regimes beside the answer. {caption[0]}" font-size="11" '
        f'font-family="sans-serif">{_HATCH}{"".join(parts)}</svg>'
    )


def _best_slice(truth: NDArray[np.int32], wrong: NDArray[np.bool_]) -> tuple[int, int]:
    """The input to fix, and the place along it, that show the most outline of the errors and the regimes."""
    scores = np.zeros((len(AXES), GRID.side))
    for along in AXES:
        outline = 10 * np.diff(wrong, axis=along) + (np.diff(truth, axis=along) != 0)
        for fixed in {*AXES} - {along}:
            scores[fixed] += outline.sum(axis=tuple({*AXES} - {fixed}))
    # A slice in which nothing is wrong comes last.
    scores += scores.max() * np.array([wrong.any(axis=tuple({*AXES} - {fixed})) for fixed in AXES])
    best = np.argwhere(scores == scores.max())
    fixed, at = best[len(best) // 2].tolist()
    return fixed, at


def _panel(left: int, title: str, across: str, content: str) -> str:
    """`content` is drawn in the grid's own units, with the second input pointing up."""
    scale, bottom, middle = _PANEL / GRID.side, _TOP + _PANEL, left + _PANEL // 2
    return (
        f'<g transform="translate({left} {bottom}) scale({scale} {-scale})">{content}'
        f'<rect width="{GRID.side}" height="{GRID.side}" fill="none" stroke="#555" stroke-width="0.5"/></g>'
        + _text(middle, _TOP - 6, title, "middle")
        + _text(left, bottom + 13, 1)
        + _text(middle, bottom + 13, across, "middle")
        + _text(left + _PANEL, bottom + 13, GRID.side, "end")
    )


def _regions(places: NDArray[np.int32], colours: dict[int, str]) -> str:
    areas = (
        f'<path d="{_area(places == place)}" fill="{colours.get(place, _OTHER)}"/>'
        for place in np.unique(places).tolist()
    )
    return "".join(areas) + _lines(places, "#333", 0.5)


def _lines(values: NDArray[np.int32 | np.bool_], colour: str, width: float) -> str:
    """Lines between the neighbours that differ."""
    upright = (f"M{x} {y}v{h}" for x, row in enumerate(values[1:] != values[:-1], 1) for y, h in _runs(row))
    level = (f"M{x} {y}h{w}" for y, row in enumerate(values.T[1:] != values.T[:-1], 1) for x, w in _runs(row))
    return f'<path d="{"".join((*upright, *level))}" stroke="{colour}" stroke-width="{width}"/>'


def _area(mask: NDArray[np.bool_]) -> str:
    """A path of rectangles. Columns that are alike share theirs."""
    path, x = "", 0
    for runs, alike in groupby(list(_runs(column)) for column in mask):
        width = len(list(alike))
        path += "".join(f"M{x} {y}h{width}v{height}h{-width}z" for y, height in runs)
        x += width
    return path


def _runs(line: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
    """The start and the length of each stretch of true values."""
    edges = np.flatnonzero(np.diff(line, prepend=False, append=False)).tolist()
    return ((start, end - start) for start, end in zip(edges[::2], edges[1::2], strict=True))


def _text(x: int, y: int, content: object, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(str(content))}</text>'
