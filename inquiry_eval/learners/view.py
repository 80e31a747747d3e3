"""What a reference learner makes of the messages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from inquiry_eval.chat.messages import Message
from inquiry_eval.chat.tool_calls import TOOLS
from inquiry_eval.equations.numbers import UNDEFINED, rounded
from inquiry_eval.errors import InquiryError
from inquiry_eval.prompts import DEFAULTS
from inquiry_eval.steps import Finish, Hypothesis, Set, Thought

Seen = tuple[tuple[Fraction, ...], Fraction | None]

_NAMES = re.compile(r"^Inputs: (.+)\nOutput: (\w+)$", re.MULTILINE)
_NOISE = re.compile(r"([0-9]+(?:\.[0-9]+)?) ?%")
_FORMS = {Thought: "`Thought:", Hypothesis: "`Hypothesis:", Set: "`Action: set(", Finish: "`Action: finish("}


@dataclass(frozen=True)
class View:
    inputs: tuple[str, ...]
    output: str
    noise: float
    has_distractors: bool
    seen: tuple[Seen, ...]
    stated: tuple[str, ...]
    rejected: frozenset[str]
    wanted: frozenset[type]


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
            f"Hypothesis: {call.arguments['equation']}" for call in message.calls if call.name == "hypothesis"
        ]

    seen: list[Seen] = []
    stated: list[str] = []
    rejected = set()
    given: dict[str, Fraction] = {}
    for line in lines:
        label, _, rest = line.partition(": ")
        if label == "Experiment" and rest.startswith("set("):
            given |= {name: Fraction(value) for name, value in re.findall(r"(\w+)=([^,)]+)", rest)}
        elif label == "Observation" and rest.startswith("{"):
            seen.append(_seen(rest, inputs, given))
        elif label == "Hypothesis":
            stated.append(rest)
        elif label == "Verdict" and rest == DEFAULTS["verdict_false"] and stated:
            rejected.add(stated[-1])

    facts = task.split("\n\n")[0].split("\n")
    noise = next((match for fact in facts if "nois" in fact.lower() and (match := _NOISE.search(fact))), None)
    return View(
        inputs,
        headers[-1][2],
        float(noise[1]) / 100 if noise else 0.0,
        DEFAULTS["distractors"] in facts,
        tuple(seen),
        tuple(stated),
        frozenset(rejected),
        frozenset(
            kind for kind, form in _FORMS.items() if form in lines[-1] or _tool_form(kind) in lines[-1]
        ),
    )


def _tool_form(kind: type) -> str:
    return f"tool `{TOOLS[kind][0]}`" if kind in TOOLS else _FORMS[kind]


def _seen(text: str, inputs: tuple[str, ...], given: dict[str, Fraction]) -> Seen:
    """An Observation rounds its inputs, so a given experiment's exact values stand in where they agree."""
    *values, result = (pair.partition(": ")[2] for pair in text.strip("{}").split(", "))
    shown = dict(zip(inputs, map(Fraction, values), strict=True))
    exact = (
        given[name] if name in given and rounded(given[name]) == value else value
        for name, value in shown.items()
    )
    return tuple(exact), None if result == UNDEFINED else Fraction(result)
