"""Warns at the end of a run whose score says more of the model's formatting than of its inquiry."""

import logging
from typing import Any

from inspect_ai.scorer import SampleScore

logger = logging.getLogger(__name__)

_WORTH_A_WARNING = 0.1


class FormatWarning:
    """Inspect's `EarlyStopping`, which stops nothing here: it is how a task can hear of its end."""

    def __init__(self) -> None:
        self._episodes = self._spoiled = 0

    async def start_task(self, task: object, samples: object, epochs: int) -> str:
        self._episodes = self._spoiled = 0
        return "format_warning"

    async def schedule_sample(self, id: str | int, epoch: int) -> None:
        return None

    async def complete_sample(self, id: str | int, epoch: int, scores: dict[str, SampleScore]) -> None:
        if graded := scores.get("exact_match"):
            self._episodes += 1
            self._spoiled += _failed_on_format(graded.score.metadata or {})

    async def complete_task(self) -> dict[str, Any]:
        if self._spoiled and self._spoiled >= _WORTH_A_WARNING * self._episodes:
            logger.warning(
                "%d of %d episodes failed because the replies could not be used, so this score measures "
                "formatting as well as inquiry. Read those episodes; more --max-tokens, -T shots=1 or "
                "another -T protocol may help.",
                self._spoiled,
                self._episodes,
            )
        return {"format_failures": self._spoiled}


def _failed_on_format(about: dict[str, Any]) -> bool:
    if about.get("outcome") == "correct":
        return False
    was_cut_short = about.get("end") in ("format", "cut_off") or about.get("closed_by") == "format"
    agent_never_called_a_tool = about.get("end") == "stopped" and about.get("calls") == 0
    return was_cut_short or agent_never_called_a_tool or about.get("outcome") == "unreadable"
