"""The reference learners, and how any of them answers a request."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from inquiry_eval.chat.messages import Message
from inquiry_eval.chat.writing.tool_calls import call_for
from inquiry_eval.equations.equivalence.points import snapped
from inquiry_eval.equations.numeric.evaluation import Point, evaluate
from inquiry_eval.equations.syntax.numbers import show
from inquiry_eval.equations.syntax.tree import Number, Variable, add, multiply, plain
from inquiry_eval.errors import unknown
from inquiry_eval.guides.notebook import into_range
from inquiry_eval.learners.climber import has_searched_enough, searched_guess, spread_point
from inquiry_eval.learners.guesser import next_blind_guess
from inquiry_eval.learners.mapping import fitting_world, is_mapped, most_disputed
from inquiry_eval.learners.reasoning import best_guess, candidates, most_informative
from inquiry_eval.learners.view import View, view_of
from inquiry_eval.profile import players as profile
from inquiry_eval.profile.wording import question_in
from inquiry_eval.seeding import seeded_below
from inquiry_eval.step_lines import written
from inquiry_eval.steps import Finish, Hypothesis, LearnerStep, Set, Thought


@dataclass(frozen=True)
class Learner:
    experiment: Callable[[View], Point]
    guess: Callable[[View], str]
    has_enough: Callable[[View], bool]
    on_the_ladder: "Learner | None" = None
    """Plays in its place where ranges are enforced and the output is rounded."""
    in_regimes: "Learner | None" = None
    """Plays in its place where the world opens with an observation from each regime."""
    is_blind: bool = False
    """Whether the observations are kept from it."""
    in_profile: profile.Player = profile.IDEAL
    """Answers the items of a skill profile in its place."""

    def reply(self, messages: Sequence[Message], with_tools: bool) -> Message:
        if question := question_in(messages[0].content):
            return self.in_profile.reply(question, with_tools)
        view = view_of(messages)
        if self.is_blind:
            view = replace(view, seen=())
        player = self.on_the_ladder if self.on_the_ladder and view.ranges and view.digits else self
        player = self.in_regimes if self.in_regimes and view.free_observations else player
        steps = (player if view.inputs else _WITHOUT_NUMBERS)._steps(view)
        if with_tools:
            return Message("assistant", "", tuple(map(call_for, steps)))
        return Message("assistant", "\n".join(map(written, steps)))

    def _steps(self, view: View) -> list[LearnerStep]:
        wanted = view.wanted
        steps: list[LearnerStep] = []
        if Thought in wanted and (view.seen or len(wanted) == 1):
            steps.append(Thought(_account(view)))
        if Set in wanted and not (Finish in wanted and self.has_enough(view)):
            return [*steps, Set(_allowed(self.experiment(view), view))]
        if wanted == {Thought}:
            return steps
        guess = self.guess(view)
        if Hypothesis in wanted and (guess not in view.stated or Finish not in wanted):
            steps.append(Hypothesis(guess))
            if Set in wanted or Finish not in wanted:
                return steps  # a verdict may follow
        return [*steps, Finish(guess)]


def _allowed(point: Point, view: View) -> Point:
    """Equal values stay equal, so an experiment that changes one input still does."""
    outside = {name for name, (low, high) in view.ranges.items() if not low <= point[name] <= high}
    moved = {name: into_range(point[name], view.ranges[name]) for name in outside}
    return {**snapped({**point, **moved}, view.whole), **view.held}


def _account(view: View) -> str:
    """What the latest experiment changed, and what came of it."""
    if not view.seen:
        return "I have seen nothing yet."
    values, result = view.seen[-1]
    before, earlier = view.seen[-2] if len(view.seen) > 1 else (values, None)
    changed = [place for place, value in enumerate(values) if value != before[place]]
    if len(changed) != 1 or result is None or earlier is None:
        listed = ", ".join(f"{name} = {show(value)}" for name, value in zip(view.inputs, values, strict=True))
        return f"With {listed}, {view.output} is {show(result)}."
    place = changed[0]
    effect = f"{'rose' if result > earlier else 'fell'} by {show(abs(result - earlier))}"
    cause = f"I changed {view.inputs[place]} from {show(before[place])} to {show(values[place])}"
    return f"{cause}, and {view.output} {effect if result != earlier else 'did not change'}."


def _fit_to_latest(view: View) -> str:
    """A sum or a product of two inputs, plus whatever number makes the latest observation come out."""
    if not view.seen or view.seen[-1][1] is None:
        return f"{view.output} = {view.inputs[0]}"
    values, result = view.seen[-1]
    first = seeded_below(len(view.inputs), view.seen)
    pair = [(1, Variable(view.inputs[place])) for place in sorted({first, (first + 1) % len(view.inputs)})]
    form = multiply(pair) if seeded_below(2, "form", view.seen) else add(pair)
    gap = (result or Fraction(0)) - (evaluate(form, dict(zip(view.inputs, values, strict=True))) or 0)
    constant = [(1 if gap > 0 else -1, Number(abs(gap)))] if gap else []
    return f"{view.output} = {plain(add([(1, form), *constant]))}"


def _exact_guess(view: View) -> str:
    return best_guess(view) or _fit_to_latest(view)


def _is_sure(view: View) -> bool:
    """One candidate is left and has passed a further test, or none is and more data cannot help."""
    left = candidates(view)
    return left is None or (len(left) == 1 and len(view.seen) > (2 * len(view.inputs) if view.noise else 1))


def _one_change(view: View) -> Point:
    """All ones, and then each input in turn moves to a value not used before."""
    values = [Fraction(1)] * len(view.inputs)
    for number in range(len(view.seen)):
        values[number % len(values)] = Fraction(number + 2)
    return dict(zip(view.inputs, values, strict=True))


def _small_random(view: View) -> Point:
    return {name: Fraction(1 + seeded_below(5, name, view.seen)) for name in view.inputs}


def _anywhere(view: View) -> Point:
    """A random point, in hundredths of each range, or from 1 to 10 where there is none.

    The first observation is part of the seed, so each world gets other points.
    """
    point = {}
    for name in view.inputs:
        low, high = view.ranges.get(name, (Fraction(1), Fraction(10)))
        values = view.whole.get(name) or [low + (high - low) * step / 100 for step in range(101)]
        point[name] = Fraction(values[seeded_below(len(values), name, view.seen[:1], len(view.seen))])
    return point


_CLIMBER = Learner(
    spread_point,
    lambda view: searched_guess(view) or _fit_to_latest(view),
    has_searched_enough,
    in_profile=profile.CLIMBER,
)
_MAPPER = Learner(most_disputed, fitting_world, is_mapped)

# Where every input is named there is nothing to vary, so the answer is the one value seen.
_WITHOUT_NUMBERS = Learner(
    lambda view: {},
    lambda view: f"{view.output} = {show((view.seen and view.seen[-1][1]) or Fraction(0))}",
    lambda view: bool(view.seen),
)

LEARNERS = {
    # A ladder has no finite family to reason over.
    "ideal": Learner(most_informative, _exact_guess, _is_sure, on_the_ladder=_CLIMBER, in_regimes=_MAPPER),
    "passive": Learner(
        _anywhere,
        _exact_guess,
        _is_sure,
        on_the_ladder=replace(_CLIMBER, experiment=_anywhere),
        in_regimes=replace(_MAPPER, experiment=_anywhere),
        in_profile=profile.PASSIVE,
    ),
    "climber": _CLIMBER,
    "systematic": Learner(
        _one_change,
        _exact_guess,
        lambda view: len(view.seen) > len(view.inputs) and _is_sure(view),
        in_regimes=replace(_MAPPER, experiment=_one_change),
        in_profile=profile.SYSTEMATIC,
    ),
    "novice": Learner(
        _small_random,
        _fit_to_latest,
        lambda view: len(view.seen) > len(view.inputs),
        in_profile=profile.NOVICE,
    ),
    "guesser": Learner(
        _one_change, next_blind_guess, lambda view: True, is_blind=True, in_profile=profile.GUESSER
    ),
}


def learner(name: str) -> Learner:
    if name not in LEARNERS:
        raise unknown("reference learner", name, LEARNERS)
    return LEARNERS[name]
