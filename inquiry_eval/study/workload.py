"""How many calls and tokens an episode takes, found by playing it with stand-ins for a model."""

import json
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from inquiry_eval.chat.conversation import Conversation
from inquiry_eval.chat.wording import written
from inquiry_eval.datasets.problems import Problem
from inquiry_eval.guides.moves import Ask
from inquiry_eval.lab.lab import Lab
from inquiry_eval.steps import Finish, Hypothesis, LearnerStep, Set, Thought

CHARACTERS_PER_TOKEN = 4


class Usage(NamedTuple):
    calls: int
    input_tokens: int
    output_tokens: int

    def with_replies_of(self, tokens: int) -> "Usage":
        """If every reply were that long. Each is read again by all the later calls."""
        longer = max(0.0, tokens - self.output_tokens / max(self.calls, 1))
        reread = round(longer * self.calls * (self.calls - 1) / 2)
        return Usage(self.calls, self.input_tokens + reread, self.calls * tokens)


@dataclass(frozen=True)
class Workload:
    shortest: Usage
    """A terse learner that knows the answer, and gives it as soon as the guide allows."""
    whole_budget: Usage
    """A terse learner that is never right, and runs every experiment that it may."""
    longest: Usage
    """Empty replies up to the engine's cap on calls, each followed by the longest request seen."""


def workloads_of(lab: Lab) -> dict[int, Workload]:
    """By number of inputs."""
    return {len(problem.equation.inputs): _workload(lab, problem) for problem in lab.one_of_each_size()}


def _workload(lab: Lab, problem: Problem) -> Workload:
    shortest, _ = _play(lab.conversation(problem), problem, knows=True)
    chat = lab.conversation(problem)
    whole_budget, prompts = _play(chat, problem, knows=False)
    cap = chat.episode.max_calls
    growth = max((after - before for before, after in pairwise(prompts)), default=0)
    longest = Usage(cap, cap * max(prompts[:1], default=0) + growth * cap * (cap - 1) // 2, 0)
    return Workload(shortest, whole_budget, longest)


def _play(chat: Conversation, problem: Problem, knows: bool) -> tuple[Usage, list[int]]:
    """The usage, and the tokens in each prompt."""
    tools = len(json.dumps(chat.tools)) if chat.tools else 0
    prompts: list[int] = []
    wrote = 0
    while ask := chat.episode.ask():
        characters = sum(
            len(one.content) + sum(len(str(c.arguments)) for c in one.calls) for one in chat.messages
        )
        prompts.append((tools + characters) // CHARACTERS_PER_TOKEN)
        reply = written(_step(ask, problem, knows, turn=len(prompts)))
        wrote += 1 + len(reply) // CHARACTERS_PER_TOKEN
        chat.reply(reply)
    return Usage(len(prompts), sum(prompts), wrote), prompts


def _step(ask: Ask, problem: Problem, knows: bool, turn: int) -> LearnerStep:
    equation = problem.equation
    claim = equation.text if knows else f"{equation.output} = {equation.inputs[0]} + 1000"
    experiment = Set({name: Fraction(1 + (turn + place) % 9) for place, name in enumerate(equation.inputs)})
    steps: list[LearnerStep] = [Finish(claim), experiment] if knows else [experiment, Finish(claim)]
    steps.append(Hypothesis(claim))
    return next((step for step in steps if type(step) in ask.kinds), Thought("I see."))
