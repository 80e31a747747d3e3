"""Counts the calls and tokens that an episode takes, by playing it with stand-ins for the models."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from inspect_ai.model import ModelUsage

from inquiry_eval.chat.conversation import Conversation
from inquiry_eval.datasets.problems import Problem
from inquiry_eval.environment.rehearsal import stand_in_reply, wrong_claim
from inquiry_eval.guides.moves import LEARNER
from inquiry_eval.lab.adaptive import AdaptiveLab
from inquiry_eval.lab.lab import Lab
from inquiry_eval.profile.probe import Probe
from inquiry_eval.step_lines import written
from inquiry_eval.steps import Advice, Finish, Polled

CHARACTERS_PER_TOKEN = 4
USUAL_LEVEL = 8
"""The level at which an episode is priced if its level is yet to be chosen."""


@dataclass(frozen=True)
class Usage:
    """What one model reads and writes over some calls."""

    calls: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    repeated_tokens: float = 0
    """The part of the input that repeats the request before it, which a provider's cache can hold."""
    rereads: float = 0
    """How many earlier replies the calls read, in all. A longer reply adds to the input that many times."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def __mul__(self, times: float) -> "Usage":
        return Usage(*(amount * times for amount in astuple(self)))

    def with_replies_of(self, tokens: int) -> "Usage":
        """Returns the usage if every reply were that many tokens long."""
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
    """The usage of one episode. Equations of one size share a workload."""

    by_role: dict[str, Cases]
    """For the learner, each role that the guide consults, and a judge, if the study has one."""


def workloads_of(lab: Lab) -> dict[str, Workload]:
    """Returns the workload of each of the lab's problems, by sample id."""
    by_size = {problem.size: _workload(lab, problem) for problem in lab.one_of_each_size()}
    return {problem.id: by_size[problem.size] for problem in lab.problems}


def climbing_workload(lab: AdaptiveLab) -> Workload:
    """Returns the workload of an episode of unknown level: least at level 1, and most at the top level."""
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


def probe_workload(probe: Probe) -> Workload:
    """Returns the workload of an item of a profile: one call or, at most, one more for each correction."""
    prompts = []
    while not probe.record.end:
        prompts.append(_tokens(json.dumps(probe.tools) + "".join(one.content for one in probe.messages)))
        probe.reply("")
    calls, once = len(prompts), Usage(1, prompts[0], 1)
    return Workload({LEARNER: Cases(once, once, Usage(calls, sum(prompts), rereads=calls * (calls - 1) / 2))})


def _workload(lab: Lab, problem: Problem) -> Workload:
    """Plays the first two cases. The third extends the second to the cap on calls, at its fastest growth."""
    least = _play(lab.rehearsal(problem), problem, knows=True)
    chat = lab.rehearsal(problem)
    whole = _play(chat, problem, knows=False)

    cap, prompts = chat.episode.max_calls, whole.prompts or [0]
    growth = max((after - before for before, after in pairwise(prompts)), default=0)
    rereads = cap * (cap - 1) / 2
    longest = Usage(cap, cap * prompts[0] + growth * rereads, rereads=rereads)
    by_role = {}
    for role in {LEARNER, *least.aside, *whole.aside}:
        most = replace(whole.aside[role], repeated_tokens=0) * (cap / len(prompts))
        by_role[role] = Cases(least.aside[role], whole.aside[role], most)
    conversation = Cases(least.conversation, whole.conversation, longest)
    by_role[LEARNER] = Cases(*map(Usage.__add__, by_role[LEARNER], conversation))
    # A judge reads the episode once, if it has Thoughts.
    by_role.setdefault("judge", Cases(Usage(), Usage(1, prompts[-1]), Usage(1, prompts[0] + growth * cap)))
    return Workload(by_role)


class _Played(NamedTuple):
    conversation: Usage
    """The learner's own turns."""
    prompts: list[int]
    """The tokens in each request of the conversation."""
    aside: defaultdict[str, Usage]
    """The calls that the guide makes, by role."""


def _play(chat: Conversation, problem: Problem, knows: bool) -> _Played:
    """Plays an episode to its end, as a terse learner that `knows` the answer, or as one that never does."""
    notebook = chat.episode.notebook
    claim = problem.equation.text if knows else wrong_claim(notebook)
    tools = json.dumps(chat.tools) if chat.tools else ""
    conversation, aside = Usage(), defaultdict[str, Usage](Usage)
    prompts: list[int] = []
    previous, steps_seen = "", 0
    while True:
        ask = chat.episode.ask()
        request = tools + "".join(one.content + "".join(map(str, one.calls)) for one in chat.messages)
        steps = notebook.steps
        for step in steps[steps_seen:]:
            for role, usage in _calls_of(step, request, len(prompts)):
                aside[role] += usage
        steps_seen = len(steps)
        if ask is None:
            return _Played(conversation, prompts, aside)
        said = stand_in_reply(ask, notebook, claim, thought="I see.")
        if knows:
            said = [Finish(claim)] if Finish in ask.kinds else said[-1:]
        reply = "\n".join(map(written, said))
        repeated = _tokens(previous) if request.startswith(previous) else 0
        conversation += Usage(1, _tokens(request), 1 + _tokens(reply), repeated, rereads=len(prompts))
        prompts.append(_tokens(request))
        previous = request
        chat.reply(reply)


def _calls_of(step: object, request: str, replies: int) -> Iterator[tuple[str, Usage]]:
    """Yields the role and usage of any calls that a step took outside the conversation."""
    if isinstance(step, Advice):
        yield step.role, Usage(1, _tokens(step.prompt), 1, rereads=replies)
    elif isinstance(step, Polled):
        yield LEARNER, Usage(1, _tokens(request), 1, rereads=replies) * len(step.answers)


def _tokens(text: str) -> int:
    return len(text) // CHARACTERS_PER_TOKEN
