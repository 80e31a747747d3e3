"""The environment, with Gymnasium's conventions."""

import copy
import secrets
from collections.abc import Iterator
from functools import partial
from typing import Any

from inquiry_eval.chat.conversation import Conversation
from inquiry_eval.errors import InquiryError, unknown
from inquiry_eval.guides.moves import Move
from inquiry_eval.guides.notebook import Guide, Notebook
from inquiry_eval.lab.lab import Lab
from inquiry_eval.seeding import seeded_below
from inquiry_eval.training.rewards import REWARDS, Information, check_reward, final_reward

Messages = list[dict[str, str]]
Info = dict[str, Any]


class Env:
    """Episodes for a policy that writes text. It can be copied and pickled, in mid-episode too.

    Args:
        guide: The name of a registered guide, or a guide itself.
        reward: `solved`, `information` or `prediction`.
        **task_arguments: As for `Lab`, but under `protocol=text` the default `history` is `verbatim`.
    """

    def __init__(self, guide: str | Guide = "gil", reward: str = "solved", **task_arguments: Any) -> None:
        if reward not in REWARDS:
            raise unknown("reward", reward, REWARDS)
        protocol = str(task_arguments.get("protocol", "text")).lower()
        if protocol == "tools":
            raise InquiryError("A step of Env is text. Use protocol=text or protocol=single_prompt.")
        history: dict[str, Any] = {"history": "verbatim"} if protocol == "text" else {}
        self._lab = Lab(guide, **history | task_arguments)
        for problem in self._lab.one_of_each_size():
            check_reward(reward, problem.equation)
        self._reward = reward
        self._seed: int | None = task_arguments.get("seed")
        self._resets = -1
        self._chat: Conversation | None = None
        self._information = Information()

    def reset(self, *, seed: int | None = None, options: None = None) -> tuple[Messages, Info]:
        """Starts an episode, and gives its messages and an empty info.

        Args:
            seed: Picks the equation and the noise. Without one, the run that the last seed began goes on, or
                a new one begins at random, so that unseeded workers play different equations.
            options: Unused, and here because Gymnasium's wrappers pass it.
        """
        if seed is None and self._seed is not None:
            self._resets += 1
        else:
            self._seed, self._resets = secrets.randbits(63) if seed is None else seed, 0
        draw = seeded_below(2**63, "env", self._seed, self._resets)
        self._chat = self._lab.conversation(self._lab.random_problem(draw), 1 + draw, _without_debrief)
        self._information = Information()
        return _as_json(self._chat), {}

    def step(self, text: str, *, cut_off: bool = False) -> tuple[Messages, float, bool, bool, Info]:
        """Takes a reply, and gives all the messages, the reward, terminated, truncated and the info.

        Only the last info names the equation. An episode is truncated if it reached the cap on calls.

        Args:
            text: The policy's reply.
            cut_off: Whether it ran into the token limit.
        """
        chat = self._chat
        if chat is None or chat.episode.record.end:
            raise InquiryError("No episode is in play. Call reset() first.")
        if not isinstance(text, str):
            raise InquiryError(f"step takes the reply as a str, not {type(text).__name__}.")
        chat.reply(text, cut_off=cut_off)
        record = chat.episode.record
        reward = self._information.gained(record) if self._reward == "information" else 0.0
        if record.end is None:
            return _as_json(chat), reward, False, False, {}
        info = {"equation": record.equation.text, "answer": record.answer, "outcome": record.outcome}
        is_truncated = record.end == "limit"
        reward += final_reward(self._reward, record)
        return _as_json(chat), reward, not is_truncated, is_truncated, info | {"end": record.end}

    def close(self) -> None:
        """Ends the episode in play. There is nothing else to release."""
        self._chat = None

    def __deepcopy__(self, memo: dict[int, Any]) -> "Env":
        """The copy shares the equations, which never change."""
        twin = copy.copy(self)
        twin._chat, twin._information = copy.deepcopy(self._chat, memo), copy.copy(self._information)
        return twin


def _without_debrief(guide: Guide) -> Guide:
    """The episode ends with its reward, so no request or call to a tutor may follow the answer."""
    return partial(_up_to_the_answer, guide)


def _up_to_the_answer(guide: Guide, notebook: Notebook) -> Iterator[Move]:
    for move in guide(notebook):
        yield move
        if notebook.finished:
            return


def _as_json(chat: Conversation) -> Messages:
    return [{"role": message.role, "content": message.content} for message in chat.messages]
