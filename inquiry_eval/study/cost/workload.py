"""How many calls and tokens an episode takes, found by playing it with stand-ins for the models."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from inspect_ai.model import ModelUsage

from inquiry_eval.chat.conversation import Conversation
from inquiry_eval.datasets.problems import Problem
from inquiry_eval.guides.moves import Ask
from inquiry_eval.guides.notebook import into_range
from inquiry_eval.lab.adaptive import AdaptiveLab
from inquiry_eval.lab.lab import Lab
from inquiry_eval.step_lines import written
from inquiry_eval.steps import Advice, Finish, Hypothesis, LearnerStep, Polled, Set, Thought

CHARACTERS_PER_TOKEN = 4
USUAL_LEVEL = 8


@dataclass(frozen=True)
class Usage:
    calls: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    repeated_tokens: float = 0
    """The part of the input that repeats the request before it, which a provider's cache can hold."""
    rereads: float = 0
    """How many times a call reads one of the earlier replies."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def __mul__(self, times: float) -> "Usage":
        return Usage(*(amount * times for amount in astuple(self)))

    def with_replies_of(self, tokens: int) -> "Usage":
        """If every reply were that long."""
        longer = max(0, tokens - self.output_tokens / max(self.calls, 1))
        cached_rereads = max(0, self.rereads - self.calls) if self.repeated_tokens else 0
        return replace(
            self,
            input_tokens=self.input_tokens + longer * self.rereads,
            output_tokens=self.calls * tokens,
            repeated_tokens=self.repeated_tokens + longer * cached_rereads,
        )

    @property
    def as_billed(self) -> ModelUsage:
        return ModelUsage(
            input_tokens=round(self.input_tokens - self.repeated_tokens),
            input_tokens_cache_read=round(self.repeated_tokens),
            output_tokens=round(self.output_tokens),
        )


class Cases(NamedTuple):
    """One model's usage, by how the learner plays."""

    least: Usage = Usage()
    """It is terse, knows the answer, and gives it as soon as the guide allows."""
    whole_budget: Usage = Usage()
    """It is never right, and runs every experiment that it may."""
    most: Usage = Usage()
    """It goes on to the engine's cap on calls, and no request is cached."""


@dataclass(frozen=True, eq=False)
class Workload:
    """Of one episode. Equations of one size share it."""

    by_role: dict[str, Cases]
    """For the learner, each role that the guide consults, and a judge, if the study has one."""


def workloads_of(lab: Lab) -> dict[str, Workload]:
    """By sample id."""
    by_size = {problem.size: _workload(lab, problem) for problem in lab.one_of_each_size()}
    return {problem.id: by_size[problem.size] for problem in lab.problems}


def climbing_workload(lab: AdaptiveLab) -> Workload:
    """For an episode whose level is yet to be chosen: the least is at level 1, and the most at the top."""
    top = lab.staircase.top_level
    low, usual, high = (
        _workload(lab, lab.problem_at(level)).by_role for level in (1, min(USUAL_LEVEL, top), top)
    )
    nothing = Cases()
    return Workload(
        {
            role: Cases(low.get(role, nothing).least, usual.get(role, nothing).whole_budget, cases.most)
            for role, cases in high.items()
        }
    )


def _workload(lab: Lab, problem: Problem) -> Workload:
    least = _play(lab.rehearsal(problem), problem, knows=True)
    chat = lab.rehearsal(problem)
    whole = _play(chat, problem, knows=False)

    cap, prompts = chat.episode.max_calls, whole.prompts or [0]
    growth = max((after - before for before, after in pairwise(prompts)), default=0)
    rereads = cap * (cap - 1) / 2
    longest = Usage(cap, cap * prompts[0] + growth * rereads, rereads=rereads)
    by_role = {}
    for role in {"learner", *least.aside, *whole.aside}:
        most = replace(whole.aside[role], repeated_tokens=0) * (cap / len(prompts))
        by_role[role] = Cases(least.aside[role], whole.aside[role], most)
    conversation = Cases(least.conversation, whole.conversation, longest)
    by_role["learner"] = Cases(*map(Usage.__add__, by_role["learner"], conversation))
    # A judge reads the episode once, if it has Thoughts.
    by_role.setdefault("judge", Cases(Usage(), Usage(1, prompts[-1]), Usage(1, prompts[0] + growth * cap)))
    return Workload(by_role)


class _Played(NamedTuple):
    conversation: Usage
    prompts: list[int]
    """The tokens in each request of the conversation."""
    aside: defaultdict[str, Usage]
    """The calls that the guide makes, by role."""


def _play(chat: Conversation, problem: Problem, knows: bool) -> _Played:
    tools = json.dumps(chat.tools) if chat.tools else ""
    conversation, aside = Usage(), defaultdict[str, Usage](Usage)
    prompts: list[int] = []
    previous, steps_seen = "", 0
    while True:
        ask = chat.episode.ask()
        request = tools + "".join(one.content + "".join(map(str, one.calls)) for one in chat.messages)
        steps = chat.episode.notebook.steps
        for step in steps[steps_seen:]:
            for role, usage in _calls_of(step, request, len(prompts)):
                aside[role] += usage
        steps_seen = len(steps)
        if ask is None:
            return _Played(conversation, prompts, aside)
        reply = written(_step(ask, problem, knows, turn=len(prompts) + 1))
        repeated = _tokens(previous) if request.startswith(previous) else 0
        conversation += Usage(1, _tokens(request), 1 + _tokens(reply), repeated, rereads=len(prompts))
        prompts.append(_tokens(request))
        previous = request
        chat.reply(reply)


def _calls_of(step: object, request: str, replies: int) -> Iterator[tuple[str, Usage]]:
    """The calls outside the conversation that a step stands for, after that many replies."""
    if isinstance(step, Advice):
        yield step.role, Usage(1, _tokens(step.prompt), 1, rereads=replies)
    elif isinstance(step, Polled):
        yield "learner", Usage(1, _tokens(request), 1, rereads=replies) * len(step.answers)


def _tokens(text: str) -> int:
    return len(text) // CHARACTERS_PER_TOKEN


def _step(ask: Ask, problem: Problem, knows: bool, turn: int) -> LearnerStep:
    equation = problem.equation
    claim = equation.text if knows else f"{equation.output} = {equation.inputs[0]} + 1000"
    values = {name: Fraction(1 + (turn + place) % 9) for place, name in enumerate(equation.inputs)}
    experiment = Set({name: into_range(value, equation.ranges.get(name)) for name, value in values.items()})
    steps: list[LearnerStep] = [Finish(claim), experiment] if knows else [experiment, Finish(claim)]
    steps.append(Hypothesis(claim))
    return next((step for step in steps if type(step) in ask.kinds), Thought("I see."))
