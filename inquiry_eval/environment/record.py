"""What is kept of an episode, and its stored form."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any, Literal, get_args

from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.grading import Grade
from inquiry_eval.equations.simulator import Simulator
from inquiry_eval.equations.syntax.numbers import show_exactly, value_from
from inquiry_eval.equations.world import World
from inquiry_eval.errors import InquiryError
from inquiry_eval.regimes.world import Regimes
from inquiry_eval.steps import Finish, Observation, Step

FORMAT = 3
# Each format only added kinds of step, and fields that have defaults, so the earlier ones read as they stand.
_READABLE_FORMATS = (1, 2, 3)

End = Literal["finished", "format", "cut_off", "context", "limit", "stopped", "error"]
ClosedBy = Literal["learner", "guide", "budget", "over_budget", "format", "call_limit", "runaway_guide"]
Outcome = Literal["correct", "incorrect", "unreadable", "missing"]

_WORLDS: dict[str, type[World]] = {world.kind: world for world in (Equation, Simulator, Regimes)}
_KINDS = {kind.__name__.lower(): kind for kind in get_args(Step)}


@dataclass(frozen=True)
class Record:
    """An episode's hidden equation, its steps up to the final answer, and how it ended."""

    equation: World
    steps: tuple[Step, ...]
    end: End | None
    """How the episode ended; None while it runs."""
    closed_by: ClosedBy | None
    """What brought the experimenting to an end."""
    noise: float = 0.0
    calls: int = 0
    cut_off: int = 0
    """The replies that were cut off at the token limit."""
    limit: str | None = None
    """Which limit ended the episode: `calls`, or one of Inspect's, such as `token` or `time`."""
    decoding: Mapping[str, float | None] = field(default_factory=dict, hash=False)
    """The `temperature` and `max_tokens` that reached the server, None if unset. Empty where unknown."""
    debrief: tuple[Step, ...] = ()
    """The steps after the final answer. No score reads them."""
    debrief_problem: str = ""
    """Why the debrief was cut short, if it was."""

    @property
    def observations(self) -> list[Observation]:
        return [step for step in self.steps if isinstance(step, Observation)]

    @property
    def experiments(self) -> list[Observation]:
        """The observations, less those with which the world opened."""
        return [seen for seen in self.observations if seen.chosen_by != "world"]

    @property
    def answer(self) -> str | None:
        return next((step.equation for step in self.steps if isinstance(step, Finish)), None)

    @property
    def outcome(self) -> Outcome:
        return "missing" if self.answer is None else self.grade(self.answer).value

    def grade(self, claim: str) -> Grade:
        """As `equation.grade`, and a claim that one of the episode's observations refutes is incorrect."""
        return self.equation.grade(claim, [seen.values for seen in self.observations])

    def to_json(self) -> dict[str, Any]:
        plain = {one.name: getattr(self, one.name) for one in fields(self)}
        steps = {name: list(map(_step_to_json, plain[name])) for name in ("steps", "debrief")}
        return {"format": FORMAT} | plain | steps | {"equation": self.equation.to_json()}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Record":
        if data.get("format") not in _READABLE_FORMATS:
            raise InquiryError(
                f"The episode is stored in format {data.get('format')!r}, and this version reads formats "
                f"up to {FORMAT}. Upgrade inquiry-eval."
            )
        return cls(
            _WORLDS[data["equation"].get("kind", Equation.kind)].from_json(data["equation"]),
            tuple(map(_step_from_json, data["steps"])),
            data.get("end"),
            data.get("closed_by"),
            debrief=tuple(map(_step_from_json, data.get("debrief", ()))),
            **{
                name: data[name]
                for name in ("noise", "calls", "cut_off", "limit", "decoding", "debrief_problem")
                if name in data
            },
        )


def _step_to_json(step: Step) -> dict[str, Any]:
    data: dict[str, Any] = {"kind": type(step).__name__.lower()} | {
        name: v for name, v in vars(step).items() if v is not None
    }
    # Numbers are text, since JSON's would lose digits.
    if "values" in data:
        data["values"] = {name: show_exactly(value) for name, value in data["values"].items()}
    if isinstance(step, Observation) and step.result is not None:
        data["result"] = show_exactly(step.result)
    if "answers" in data:
        data["answers"] = list(data["answers"])
    return data


_fraction = lru_cache(maxsize=4096)(value_from)  # each scorer reads the same few numbers


def _step_from_json(stored: Mapping[str, Any]) -> Step:
    data = dict(stored)
    kind = _KINDS[data.pop("kind")]
    if "values" in data:
        data["values"] = {name: _fraction(value) for name, value in data["values"].items()}
    if kind is Observation:
        data["result"] = _fraction(data["result"]) if "result" in data else None
    if "answers" in data:
        data["answers"] = tuple(data["answers"])
    step: Step = kind(**data)
    return step
