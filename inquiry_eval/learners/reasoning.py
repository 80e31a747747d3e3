"""Exact reasoning: which members of the known families fit what has been seen."""

from collections.abc import Iterator
from functools import lru_cache

from inquiry_eval.equations.families.candidates import Candidates, TooManyCandidates, probes
from inquiry_eval.equations.families.members import Family, Inputs
from inquiry_eval.equations.numeric.evaluation import Point
from inquiry_eval.equations.syntax.tree import plain
from inquiry_eval.learners.view import Seen, View


def candidates(view: View) -> Candidates | None:
    """The members that fit, from the simplest family that has any. No one tells the learner the family."""
    for family in _families(view):
        try:
            fitting = _fitting(family, view.inputs, view.noise, view.seen)
        except TooManyCandidates:
            continue
        if len(fitting):
            return fitting
    return None


def best_guess(view: View) -> str | None:
    guesses = (f"{view.output} = {plain(member)}" for member in candidates(view) or ())
    return next((guess for guess in guesses if guess not in view.rejected), None)


def most_informative(view: View) -> Point:
    """Among the probes not yet tried. With one candidate left, any of them is a test of it."""
    tried = {values for values, _ in view.seen}
    fresh = [point for point in probes(view.inputs) if tuple(point.values()) not in tried]
    left = candidates(view)
    if left is None or len(left) == 1:
        return fresh[0] if fresh else probes(view.inputs)[len(view.seen) % len(probes(view.inputs))]
    # Under noise a repeat tells something new.
    pool = probes(view.inputs) if view.noise or not fresh else fresh
    return max(
        pool,
        key=lambda point: (round(_information(left, view.inputs, tuple(point.values())), 9), point in fresh),
    )


@lru_cache(maxsize=256)
def _information(left: Candidates, inputs: Inputs, values: tuple[object, ...]) -> float:
    return left.information(dict(zip(inputs, values, strict=True)))  # type: ignore[arg-type]


@lru_cache(maxsize=2048)
def _fitting(family: Family, inputs: Inputs, noise: float, seen: tuple[Seen, ...]) -> Candidates:
    if not seen:
        return Candidates.of(family, inputs, noise)
    # Filling the cache in strides keeps a long replay from recursing deeply.
    for known in range(100, len(seen), 100):
        _fitting(family, inputs, noise, seen[:known])
    values, result = seen[-1]
    return _fitting(family, inputs, noise, seen[:-1]).after(dict(zip(inputs, values, strict=True)), result)


def _families(view: View) -> Iterator[Family]:
    unused = range(1, len(view.inputs)) if view.has_distractors else [0]
    for options in ({}, {"brackets": True}, {"intercept": True}, {"intercept": True, "coefficients": True}):
        for distractors in unused:
            yield Family(**options, distractors=distractors)
