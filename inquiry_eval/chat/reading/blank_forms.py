"""Spots a form from the request, such as `Hypothesis: D = ...`, that was copied and not filled in."""

import re

_GAP = re.compile(
    r"\.\.\.|…|<(?:text|formula|number|expression|input|output|code)>|followed by your[^\n]{0,60}"
)
_FORM_WORDS = re.compile(rf"{_GAP.pattern}|\b\w{{1,64}}[*_`]{{0,3}} ?[:=(]|\bor\b")


def is_blank_form(text: str) -> bool:
    """Whether the text has a gap, and nothing else but labels, names and marks."""
    return bool(_GAP.search(text)) and not re.search(r"[^\W_]", _FORM_WORDS.sub("", text))
