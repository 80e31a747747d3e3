"""Tells a model's private reasoning from its answer. Nothing in the reasoning is ever acted on."""

import re


def _tags(word: str) -> tuple[str, str]:
    """The ways to bracket a word: <think>, <seed:think>, ◁think▷, <|think|>, <|START_THINKING|> and so on."""
    left, right = "(?:<[|｜]?|◁)", "(?:[|｜]?>|▷)"
    name = rf"(?:[a-z]{{1,16}}[:_▁]){{0,2}}(?:{word})(?:_\w{{1,64}})?"
    attributes = r'(?: \w{1,20}="[^"<>]{0,200}"){0,4}'
    end = rf"/{name}|end[_▁](?:of[_▁])?(?:{word})|(?:{word})_end"
    return f"(?i:{left}{name}{attributes}{right})", f"(?i:{left}(?:{end}){right})"


# What opens reasoning, and what closes it. A token that fits both, such as <end_of_thought>, closes.
_DELIMITERS = (
    _tags("think|thinking"),
    _tags("thoughts?"),
    _tags("reason|reasoning"),
    _tags("analysis"),
    _tags("reflection"),
    _tags("scratch_?pad"),
    _tags("monologue"),
    (r"\[THINK(?:ING)?\]", r"\[/THINK(?:ING)?\]"),
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),
    ("<unused94>", "<unused95>"),
    (r"<\|channel>", r"<channel\|>"),
    (r"<\|channel\|>analysis", r"<\|end\|>(?=\s?<\|start\|>assistant)|<\|channel\|>final\s?<\|message\|>"),
    # The same channels, from a server that drops special tokens.
    (r"\A\s{0,9}analysis(?=[^\sa-z:]|\s[A-Z])", r"assistantfinal|assistant(?=commentary)"),
    (r"\AHere are my reasoning steps:", r"\[BEGIN FINAL RESPONSE\]"),
)
_ANY_ROW = "|".join(
    f"(?P<closes_{row}>{closing})|(?P<opens_{row}>{opening})"
    for row, (opening, closing) in enumerate(_DELIMITERS)
)
# The lookahead lists how a delimiter can start, so that the table is not tried at every character.
_DELIMITER = re.compile(rf"(?:\A|(?=[<◁\[]|assistant))(?:{_ANY_ROW})")


def has_reasoning(text: str) -> bool:
    """Whether the text holds a delimiter of reasoning."""
    return bool(_DELIMITER.search(text))


def without_reasoning(text: str) -> str:
    """The answer alone. Reasoning that never closes runs to the end."""
    return "\n".join(text[start:end] for start, end in answer_spans(text))


def answer_spans(text: str) -> list[tuple[int, int]]:
    """Where each stretch of the answer starts and ends."""
    spans = []
    start, open_row = 0, None
    for match in _DELIMITER.finditer(text):
        effect, row = str(match.lastgroup).split("_")
        if effect == "opens" and open_row is None:
            spans.append((start, match.start()))
            open_row = row
        elif effect == "closes" and open_row in (row, None):
            if open_row is None:
                spans = []  # the chat template opened the reasoning, before the reply began
            start, open_row = match.end(), None
    if open_row is None:
        spans.append((start, len(text)))
    spans = [(start, end) for start, end in spans if text[start:end].strip()]
    # Reasoning may be open from the start, so text before the first delimiter counts only if none follows.
    return [(start, end) for start, end in spans if start > 0] or spans
