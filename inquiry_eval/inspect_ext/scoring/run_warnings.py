"""Warns at the end of a run whose score says as much about limits or formatting as about inquiry."""

import logging
from collections import Counter
from typing import Any

from inspect_ai.scorer import SampleScore

from inquiry_eval.analysis.obstacles import deciding_limit, failed_on_format

logger = logging.getLogger(__name__)

_FORMAT_FAILURES_WORTH_A_WARNING = 0.1


class RunWarnings:
    """Counts the episodes as they end. It is an `EarlyStopping` that stops nothing, since that is the only
    hook through which Inspect tells a task of its end.
    """

    def __init__(self) -> None:
        self._graded: dict[tuple[str | int, int], dict[str, Any]] = {}

    async def start_task(self, task: object, samples: object, epochs: int) -> str:
        self._graded.clear()
        return "run_warnings"

    async def schedule_sample(self, id: str | int, epoch: int) -> None:
        return None

    async def complete_sample(self, id: str | int, epoch: int, scores: dict[str, SampleScore]) -> None:
        if graded := scores.get("exact_match"):
            self._graded[id, epoch] = graded.score.metadata or {}

    async def complete_task(self) -> dict[str, Any]:
        episodes = self._graded.values()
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
