"""What a Thought is checked against, and what a check finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from inquiry_eval.equations.numeric.floats import as_float
from inquiry_eval.equations.syntax.numbers import show
from inquiry_eval.steps import Observation


@dataclass
class Context:
    """What the learner had before it at the time of a Thought. It grows as the episode goes on."""

    inputs: tuple[str, ...]
    output: str
    noise: float = 0.0
    digits: int | None = None
    descriptions: Mapping[str, str] = field(default_factory=dict)
    hypothesis: str | None = None
    """The latest Hypothesis, as it was written."""
    seen: list[Observation] = field(default_factory=list, init=False)
    shown: set[str] = field(default_factory=set, init=False)
    """The outputs in `seen`, as they were written."""
    rows: list[list[float]] = field(default_factory=list, init=False)
    """Each observation in floating point: the inputs, then the output."""

    def observe(self, observation: Observation) -> None:
        self.seen.append(observation)
        self.shown.add(show(observation.result))
        values = (*(observation.values[name] for name in self.inputs), observation.result)
        self.rows.append(list(map(as_float, values)))


class Finding(NamedTuple):
    """The result of checking one claim or one sum."""

    holds: bool | None
    """None if the observations neither bear it out nor contradict it."""
    fault: str = ""
    """What was false or confounded, in words."""
    confounded: bool | None = None
    """Whether it credits a change to some inputs when others moved too. None if it credits no input."""
