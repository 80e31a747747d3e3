"""Refuses to resume a log whose equations, prompts or guide have changed.

`inspect eval-retry` builds the task again, and keeps the finished episodes and the metadata of the old log.
"""

from collections.abc import Mapping, Sized
from typing import Any

from inquiry_eval.errors import InquiryError
from inquiry_eval.inspect_ext.scoring.run_warnings import RunWarnings


def check_unchanged(logged: Mapping[str, Any], fingerprint: str) -> None:
    """Raises `InquiryError` unless this metadata, from a log or a sample, has the task's fingerprint."""
    if logged.get("fingerprint", fingerprint) != fingerprint:
        raise InquiryError(
            "The equations, prompts, guide or task version have changed since this log was made, so a retry "
            "would mix two different runs. Undo the change and retry the original log, or start a new eval."
        )


class RefusingChanges(RunWarnings):
    """Checks the log's metadata before the first episode, through the one hook that is shown it."""

    def __init__(self, fingerprint: str) -> None:
        super().__init__()
        self._fingerprint = fingerprint

    async def start_task(self, task: Any, samples: Sized, epochs: int) -> str:
        check_unchanged((task.metadata or {}).get("inquiry", {}), self._fingerprint)
        return await super().start_task(task, samples, epochs)
