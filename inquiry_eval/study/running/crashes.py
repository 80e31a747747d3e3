"""Finds why a vLLM server or a worker died, in what it printed."""

import re
from pathlib import Path

from inquiry_eval.errors import excerpt

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# vLLM starts a line with its process, and a logged one with its level, time and source too.
_PREFIX = re.compile(r"^(?:\([^()]* pid=\d+\) |\[rank\d+\]: ?)*(?:(?:ERROR|CRITICAL) [\d :.,-]+\[\S+\] ?)?")
_ROUTINE = re.compile(r"(?:DEBUG|INFO|WARNING)\b|\[W\d")
_EXCEPTION = re.compile(r"[\w.]*(?:Error|Exception)(?::|$)|[\w .]+: error:")
_POINTS_UP = re.compile(r"\bSee\b.*\broot cause\b", re.IGNORECASE)


def cause_of_death(output: Path) -> str:
    """Returns the last exception in a process's output, or its last line if there is none.

    The search ends at an exception that only says to see the root cause above, as vLLM's outer processes
    raise. It passes over routine messages, and over what Python says that it ignored while shutting down.
    """
    text = _COLOUR.sub("", output.read_text(errors="replace")) if output.exists() else ""
    cause, last_line, is_ignored, may_go_on = "", "it gave no reason.", False, False
    for line in (_PREFIX.sub("", line).rstrip() for line in text.splitlines()):
        if not line or _ROUTINE.match(line):
            continue
        last_line = line
        if may_go_on and line.startswith(" "):  # as in pydantic's errors, whose first line is only a count
            cause += line
            continue
        may_go_on = False
        if line.startswith("Exception ignored"):
            is_ignored = True
        elif _EXCEPTION.match(line):
            if _POINTS_UP.search(line):
                break
            if not is_ignored:
                cause, may_go_on = line, True
            is_ignored = False
    return excerpt(cause or last_line, 500)
