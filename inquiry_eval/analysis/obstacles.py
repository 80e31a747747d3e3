"""Tells whether a limit or the format of the replies, and not inquiry, decided an episode.

Both functions read the metadata of the episode's `exact_match` score, which a log's summaries hold too.
"""

from collections.abc import Mapping
from typing import Any


def deciding_limit(graded: Mapping[str, Any]) -> str | None:
    """The limit that cut an unsolved episode short, or None if there was none or the episode was solved.

    It is `context`, `cut_off` (replies ran into `max_tokens`), `calls`, or one of Inspect's, such as `token`
    or `time`. The budget of observations is part of the task, so it is no such limit.
    """
    end, closed_by = graded.get("end"), graded.get("closed_by")
    if graded.get("outcome") == "correct":
        return None
    if end == "limit":
        return str(graded.get("limit") or "unnamed")
    if end == "context":
        return "context"
    if end == "cut_off" or (closed_by == "format" and graded.get("cut_off")):
        return "cut_off"
    return "calls" if closed_by == "call_limit" else None


def failed_on_format(graded: Mapping[str, Any]) -> bool:
    """Whether an episode went unsolved because its replies could not be used, and no limit was the cause."""
    if graded.get("outcome") == "correct" or deciding_limit(graded):
        return False
    end = graded.get("end")
    agent_never_called_a_tool = end == "stopped" and graded.get("calls") == 0
    gave_up_on_replies = "format" in (end, graded.get("closed_by"))
    return gave_up_on_replies or agent_never_called_a_tool or graded.get("outcome") == "unreadable"
