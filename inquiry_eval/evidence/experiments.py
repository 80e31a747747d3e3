"""Labels for the learner's own experiments."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from inquiry_eval.steps import Observation, Step

Values = tuple[tuple[int, int], ...]  # numerators and denominators, which hash far faster than fractions


class ExperimentLabel(NamedTuple):
    kind: Literal["strategic", "repeated_point", "random"]
    controlled: bool
    """New, and one change away from any earlier point."""


def label_experiments(steps: Sequence[Step], inputs: Sequence[str]) -> Iterator[tuple[int, ExperimentLabel]]:
    """The position of each observation that the learner chose, and its label."""
    previous: Values = ((0, 1),) * len(inputs)
    earlier: set[Values] = set()
    with_one_blank: set[tuple[int, Values]] = set()
    for position, step in enumerate(steps):
        if not isinstance(step, Observation):
            continue
        values = tuple(step.values[name].as_integer_ratio() for name in inputs)
        blanks = {(place, values[:place] + values[place + 1 :]) for place in range(len(values))}
        if step.chosen_by == "learner":
            if values in earlier:
                yield position, ExperimentLabel("repeated_point", False)
            elif sum(now != then for now, then in zip(values, previous, strict=True)) == 1:
                yield position, ExperimentLabel("strategic", True)
            else:
                yield position, ExperimentLabel("random", not blanks.isdisjoint(with_one_blank))
        earlier.add(values)
        with_one_blank |= blanks
        if step.chosen_by != "verifier":  # a counter-example leaves the inputs where they were
            previous = values
