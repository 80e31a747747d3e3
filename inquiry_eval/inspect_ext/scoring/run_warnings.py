"""Warns at the end of a run whose score says as much about limits or formatting as about inquiry."""

import logging
from collections import Counter
from collections.abc import Sized
from typing import Any

from inspect_ai.scorer import SampleScore

from inquiry_eval.analysis.obstacles import deciding_limit, failed_on_format

logger = logging.getLogger(__name__)

_FORMAT_FAILURES_WORTH_A_WARNING = 0.1


class RunWarnings:
    """Counts the episodes as they end, and logs the warnings after the last.

    It is an `EarlyStopping` that stops nothing, since that is the hook by which a task hears of its end.
    """

    def __init__(self) -> None:
        self._graded: dict[tuple[str | int, int], dict[str, Any]] = {}
        self._planned = 0

    async def start_task(self, task: object, samples: Sized, epochs: int) -> str:
        self._graded.clear()
        self._planned = len(samples) * epochs
        return "run_warnings"

    async def schedule_sample(self, id: str | int, epoch: int) -> None:
        return None

    async def complete_sample(self, id: str | int, epoch: int, scores: dict[str, SampleScore]) -> None:
        if graded := scores.get("exact_match"):
            self._graded[id, epoch] = graded.score.metadata or {}

    async def complete_task(self) -> dict[str, Any]:
        episodes = self._graded.values()
        if episodes and (unscored := self._planned - len(episodes)) > 0:
            solved = sum(graded.get("outcome") == "correct" for graded in episodes)
            logger.warning(
                "%d of %d episodes have no score, so the share solved lies between %.3f and %.3f.",
                unscored,
                self._planned,
                solved / self._planned,
                (solved + unscored) / self._planned,
            )
        limits = Counter(filter(None, map(deciding_limit, episodes)))
        if limits:
            logger.warning(
                "%d of %d episodes were cut short by a limit (%s) and count as wrong, so this score measures "
                "the limits as well as inquiry. Raise the limit; for cut_off it is --max-tokens.",
                limits.total(),
                len(episodes),
                ", ".join(f"{name}: {count}" for name, count in limits.most_common()),
            )
        spoiled = sum(map(failed_on_format, episodes))
        if spoiled and spoiled >= _FORMAT_FAILURES_WORTH_A_WARNING * len(episodes):
            logger.warning(
                "%d of %d episodes failed because the replies could not be used, so this score measures "
                "formatting as well as inquiry. Read those episodes; -T shots=1 or another -T protocol "
                "may help.",
                spoiled,
                len(episodes),
            )
        return {"format_failures": spoiled, "limited": limits.total()}
