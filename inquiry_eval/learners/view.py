"""What a reference learner makes of the messages. It reads their fixed labels, and none of their prose."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from inquiry_eval.chat.messages import Message
from inquiry_eval.chat.writing.opening import (
    ALLOWED_RANGES,
    CHOICES,
    DISTRACTORS,
    FREE_OBSERVATIONS,
    NOISE,
    PRECISION,
)
from inquiry_eval.chat.writing.wording import kinds_asked_for
from inquiry_eval.equations.syntax.numbers import UNDEFINED, Choice, rounded, value_from
from inquiry_eval.errors import InquiryError

Seen = tuple[tuple[Fraction, ...], Fraction | None]

_NAMES = re.compile(r"^Inputs: (.+)\nOutput: (\w+)$", re.MULTILINE)
_RANGE = re.compile(r"(\w+) from (\S+) to ([^\s,]+)")
_WHOLE = re.compile(r"(\w+) is a whole number from (-?\d+) to (-?\d+)(?: in steps of (\d+))?")
_NAMED = re.compile(r"(\w+) is one of ([^,]+)")


@dataclass(frozen=True)
class View:
    inputs: tuple[str, ...]
    output: str
    noise: float
    has_distractors: bool
    ranges: Mapping[str, tuple[Fraction, Fraction]]
    """Only those that are enforced."""
    digits: int | None
    seen: tuple[Seen, ...]
    stated: tuple[str, ...]
    rejected: frozenset[str]
    wanted: frozenset[type]
    whole: Mapping[str, range] = field(default_factory=dict)
    """The inputs that take only whole numbers."""
    held: Mapping[str, Choice] = field(default_factory=dict)
    """The first choice of each named input. Those are not among `inputs`, and no learner varies them."""
    free_observations: int = 0
    """How many of `seen` the world opened with."""


def view_of(messages: Sequence[Message]) -> View:
    first = next((message.content for message in messages if message.role == "user"), "")
    headers = list(_NAMES.finditer(first))
    if not headers:
        raise InquiryError("The reference learners play only inquiry_eval tasks.")
    # The worked examples come before the task's own names.
    task, inputs = first[headers[-1].end() :], tuple(headers[-1][1].split(", "))
    lines = task.split("\n")
    for message in messages[[m.content for m in messages].index(first) + 1 :]:
        lines += message.content.split("\n")
        lines += [
            f"Hypothesis: {call.arguments.get('equation')}"
            for call in message.calls
            if call.name == "hypothesis"
        ]

    seen: list[Seen] = []
    stated: list[str] = []
    rejected = set()
    given: dict[str, Fraction] = {}
    for line in lines:
        label, _, rest = line.partition(": ")
        if label == "Experiment" and rest.startswith("set("):
            given |= {name: value_from(value) for name, value in re.findall(r"(\w+)=([^,)]+)", rest)}
        elif label == "Observation" and rest.startswith("{"):
            seen.append(_seen(rest, inputs, given))
        elif label in ("Hypothesis", "Submitted for you"):
            stated.append(rest)
        elif label == "Verdict" and rest.startswith("no,") and stated:
            rejected.add(stated[-1])

    labelled = (line.partition(": ") for line in task.split("\n\n")[0].split("\n"))
    facts = {label: rest.partition(". ")[0] for label, _, rest in labelled}
    bounds = _RANGE.findall(facts.get(ALLOWED_RANGES, ""))
    held = {name: Choice(first) for name, first in _NAMED.findall(facts.get(CHOICES, ""))}
    whole = _WHOLE.findall(facts.get(CHOICES, ""))
    return View(
        tuple(name for name in inputs if name not in held),
        headers[-1][2],
        float(facts.get(NOISE, "0%").removesuffix("%")) / 100,
        DISTRACTORS in facts,
        {name: (Fraction(low), Fraction(high)) for name, low, high in bounds},
        int(facts[PRECISION]) if PRECISION in facts else None,
        tuple(seen),
        tuple(stated),
        frozenset(rejected),
        kinds_asked_for(messages[-1].content),
        {name: range(int(low), int(high) + 1, int(step or 1)) for name, low, high, step in whole},
        held,
        int(facts.get(FREE_OBSERVATIONS, 0)),
    )


def _seen(text: str, inputs: tuple[str, ...], given: dict[str, Fraction]) -> Seen:
    """An Observation rounds its inputs, so a given experiment's exact values stand in where they agree."""
    *values, result = (pair.partition(": ")[2] for pair in text.strip("{}").split(", "))
    shown = dict(zip(inputs, map(value_from, values), strict=True))
    exact = (
        given[name] if name in given and rounded(given[name]) == value else value
        for name, value in shown.items()
        if not isinstance(value, Choice)
    )
    return tuple(exact), None if result == UNDEFINED else Fraction(result)
