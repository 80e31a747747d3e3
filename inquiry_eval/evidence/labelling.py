"""Gives each step of an episode its behaviour labels. docs/scores.md defines them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeGuard

from inquiry_eval.evidence.hypotheses import HypothesisHistory
from inquiry_eval.evidence.thoughts.context import Context
from inquiry_eval.evidence.thoughts.rules import ThoughtLabel, label_thought
from inquiry_eval.steps import Hypothesis, Observation, Step, Thought, is_learners

_Point = tuple[tuple[int, int], ...]  # numerators and denominators, which hash far faster than fractions


class StepLabels(NamedTuple):
    """The labels of one step."""

    words: tuple[str, ...] = ()
    """Such as `("strategic", "controlled")` or `("quantitative", "claim_false")`."""
    thought: ThoughtLabel | None = None
    """For a Thought, the same as fields, with what was false in it."""


class Labeller:
    """Labels one episode while it grows. A step's labels depend only on the steps up to it.

    Args:
        inputs: The names of the inputs.
        output: The name of the output.
        noise: The relative noise on the output.
        digits: The significant digits of the output, if not the usual precision.
        ranges: The ranges that the learner was told. Where one excludes 0, the first experiment has nothing
            to be compared with, and gets no label.
        descriptions: What the variables stand for, so that a Thought may call them that.
    """

    def __init__(
        self,
        inputs: Sequence[str],
        output: str,
        noise: float = 0.0,
        digits: int | None = None,
        *,
        ranges: Mapping[str, tuple[Fraction, Fraction]] | None = None,
        descriptions: Mapping[str, str] | None = None,
    ) -> None:
        self._context = Context(tuple(inputs), output, noise, digits, descriptions or {})
        self._hypotheses = HypothesisHistory(tuple(inputs), output)
        starts_at_zero = all(low <= 0 <= high for low, high in (ranges or {}).values())
        self._experiments = _ExperimentHistory(tuple(inputs), starts_at_zero)
        self._labels: list[StepLabels] = []

    def labels(self, steps: Sequence[Step]) -> list[StepLabels]:
        """The labels of each of the episode's steps so far. Those labelled by an earlier call are kept."""
        for position in range(len(self._labels), len(steps)):
            self._labels.append(self._label_next(steps[position]))
        return self._labels[: len(steps)]

    def _label_next(self, step: Step) -> StepLabels:
        if isinstance(step, Observation):
            self._context.observe(step)
            return StepLabels(self._experiments.label_next(step))
        if isinstance(step, Hypothesis):
            self._context.hypothesis = step.equation
            if not step.tag and is_learners(step) and (word := self._hypotheses.label_next(step.equation)):
                return StepLabels((word,))
        elif is_labelled_thought(step):
            thought = label_thought(step.text, self._context)
            return StepLabels(thought.words, thought)
        return StepLabels()


def is_labelled_thought(step: Step) -> TypeGuard[Thought]:
    """Whether the step is a Thought that gets labels: it has text, and no guide asked for it with a tag."""
    return isinstance(step, Thought) and bool(step.text) and not step.tag


class _ExperimentHistory:
    """The points observed so far, against which the learner's next experiment is labelled."""

    def __init__(self, inputs: tuple[str, ...], starts_at_zero: bool) -> None:
        self._inputs = inputs
        self._previous: _Point | None = ((0, 1),) * len(inputs) if starts_at_zero else None
        self._earlier: set[_Point] = set()
        # Two points are one change apart if they are equal once the same input is left out of both.
        self._with_one_left_out: set[tuple[int, _Point]] = set()

    def label_next(self, seen: Observation) -> tuple[str, ...]:
        point = tuple(seen.values[name].as_integer_ratio() for name in self._inputs)
        with_one_left_out = {(place, point[:place] + point[place + 1 :]) for place in range(len(point))}
        is_controlled = not with_one_left_out.isdisjoint(self._with_one_left_out)
        words = self._words(point, is_controlled) if seen.chosen_by == "learner" else ()
        self._earlier.add(point)
        self._with_one_left_out |= with_one_left_out
        if seen.chosen_by not in ("verifier", "world"):  # these leave the inputs where they were
            self._previous = point
        return words

    def _words(self, point: _Point, is_controlled: bool) -> tuple[str, ...]:
        if point in self._earlier:
            return ("repeated_point",)
        if len(point) == 1:  # changing one input at a time is then no choice
            return ("new_point",)
        if self._previous is None:
            return ()
        if sum(now != then for now, then in zip(point, self._previous, strict=True)) == 1:
            return "strategic", "controlled"
        return ("random", "controlled") if is_controlled else ("random",)
