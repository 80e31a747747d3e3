"""Exact reasoning about a world of regimes, from the observations alone."""

from functools import lru_cache

from inquiry_eval.equations.numeric.evaluation import Point
from inquiry_eval.equations.syntax.tree import plain
from inquiry_eval.learners.view import Seen, View
from inquiry_eval.regimes.boxes import INPUTS
from inquiry_eval.regimes.candidates import RegimeCandidates


def most_disputed(view: View) -> Point:
    return _candidates(view.seen, view.free_observations).good_point()


def fitting_world(view: View) -> str:
    """One that no verdict has rejected. The truth always fits, so there is one."""
    examples = _candidates(view.seen, view.free_observations).examples(len(view.rejected) + 1)
    guesses = [f"{view.output} = {plain(example)}" for example in examples]
    return next((guess for guess in guesses if guess not in view.rejected), guesses[0])


def is_mapped(view: View) -> bool:
    return len(_candidates(view.seen, view.free_observations).layouts(2)) == 1


@lru_cache(maxsize=64)
def _candidates(seen: tuple[Seen, ...], regimes: int) -> RegimeCandidates:
    observed = [(dict(zip(INPUTS, values, strict=True)), result) for values, result in seen]
    left = RegimeCandidates.opened(observed[:regimes])
    for point, result in observed[regimes:]:
        left = left.after(point, result)
    return left.at_hand
