"""Matches brackets in text that may not be a formula."""

import re

BRACKETS = {"(": ")", "[": "]", "{": "}"}


def closing_bracket(text: str, start: int) -> int | None:
    """Where the bracket that opens at `start` closes."""
    opening, depth = text[start], 0
    for match in re.compile(re.escape(opening) + "|" + re.escape(BRACKETS[opening])).finditer(text, start):
        depth += 1 if match[0] == opening else -1
        if depth == 0:
            return match.start()
    return None
