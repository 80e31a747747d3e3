"""Carries out a conversation's errands outside an eval: with plain functions, or with stand-ins."""

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from inquiry_eval.chat.conversation import Conversation
from inquiry_eval.chat.reading.reasoning import without_reasoning
from inquiry_eval.environment.engine import Errand
from inquiry_eval.environment.rehearsal import stand_in_result, wrong_claim
from inquiry_eval.errors import InquiryError
from inquiry_eval.guides.moves import LEARNER, Consult, Poll
from inquiry_eval.guides.notebook import Notebook

Role = Callable[[str], str]


@dataclass(frozen=True)
class Functions:
    roles: Mapping[str, Role]

    def __call__(self, chat: Conversation, errand: Errand) -> str | Sequence[str]:
        if isinstance(errand, Consult):
            return without_reasoning(self._ask(errand.role, errand.prompt)).strip()
        if isinstance(errand, Poll):
            prompt = chat.poll_prompt(errand)
            return chat.polled_answers(
                errand, [(self._ask(LEARNER, prompt), False) for _ in range(errand.count)]
            )
        from inquiry_eval.sandbox.bubblewrap import run_here

        return run_here(str(errand.arguments.get("code", "")), observed_data(chat.episode.notebook))

    def _ask(self, role: str, prompt: str) -> str:
        if role not in self.roles:
            raise InquiryError(
                f"The guide asks the {role}. Give Lab a function for it: roles={{{role!r}: ask}}."
            )
        return self.roles[role](prompt)


def stand_ins(chat: Conversation, errand: Errand) -> str | Sequence[str]:
    return stand_in_result(errand, wrong_claim(chat.episode.notebook))


def observed_data(notebook: Notebook) -> dict[str, list[float]]:
    """A column for each variable, as a learner's code gets it."""
    rows = [{**seen.values, notebook.output: seen.result} for seen in notebook.observations]
    return {name: [_float(row[name]) for row in rows] for name in (*notebook.inputs, notebook.output)}


def _float(value: Fraction | None) -> float:
    if value is None:
        return math.nan
    if abs(value) > sys.float_info.max:
        return math.inf if value > 0 else -math.inf
    return float(value)
