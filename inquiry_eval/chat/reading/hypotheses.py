"""Finds the equation in what follows the label `Hypothesis:` or `Final Answer:`."""

import re
from collections.abc import Sequence

from inquiry_eval.chat.reading.actions import RIVAL
from inquiry_eval.chat.reading.labels import is_blank_form
from inquiry_eval.equations.answers.reading import readable
from inquiry_eval.equations.syntax.tree import is_cases, variables
from inquiry_eval.steps import Hypothesis

_RETRACTION = re.compile(r"\b(?:wait|actually|wrong|mistake|should be|instead|rather|correction)\b", re.I)
_ANOTHER_FORMULA = re.compile(r"=[ (-]*[A-Za-z]")
# A line that starts with an operator, and is not a bullet before words.
_MORE_FORMULA = re.compile(r"\n[ \t]*([-+*/](?!.*\w \w)[\w +*/^().-]+)$", re.MULTILINE)
# A line that makes the equation one case of several.
_ANOTHER_CASE = re.compile(
    r"^[\W_]{0,9}(?:otherwise|else|(?:if|when|for|unless) \w+ ?[<>≤≥])|\botherwise\W{0,9}$",
    re.I | re.MULTILINE,
)
_PROSE = re.compile(
    r"\n(?!(?:If|When|For|Otherwise|Else|Except|Unless|But)\b)(?=[A-Z][a-z']*(?: [a-z]{2,}){2})"
)
_MOST_LINES = 40


def read_hypothesis(body: str, inputs: Sequence[str], output: str, unfinished: bool) -> Hypothesis | None:
    """The equation: the whole text if that can be read, or else the one line that can, or else the text.

    Args:
        body: The text from the label to the next one.
        inputs: The names of the inputs.
        output: The name of the output.
        unfinished: Whether the token limit cut this text short.
    """
    if unfinished:
        # The last line can look whole: "D = A + B" from "D = A + B*C".
        body = body.rpartition("\n")[0]
    body = body.strip()
    if not body or is_blank_form(body):
        return None
    if readable(body, inputs, output) is not None or RIVAL.search(body):
        return Hypothesis(body)
    line = _cases_before_prose(body, inputs, output)
    if line is None and not _ANOTHER_CASE.search(body):
        line = _only_equation(body, inputs, output)
    if line is None or _is_taken_back(line, body):
        return Hypothesis(body)
    return Hypothesis(line)


def _cases_before_prose(body: str, inputs: Sequence[str], output: str) -> str | None:
    """The lines before the first sentence, if they are a list of cases and no more cases follow."""
    prose = _PROSE.search(body)
    if not prose or _ANOTHER_CASE.search(body, prose.end()) or _ANOTHER_FORMULA.search(body, prose.end()):
        return None
    lines = body[: prose.start()].strip()
    formula = readable(lines, inputs, output)
    return lines if formula and is_cases(formula) else None


def _only_equation(body: str, inputs: Sequence[str], output: str) -> str | None:
    joined = _MORE_FORMULA.sub(r" \1", body)
    lines = [line.strip() for line in joined.split("\n")[:_MOST_LINES] if "=" in line]
    lines += [line.removesuffix("**") for line in lines if line.endswith("**")]
    by_formula = {}
    for line in lines:
        formula = readable(line, inputs, output)
        if formula is not None and variables(formula):
            by_formula[formula] = line
    return next(iter(by_formula.values())) if len(by_formula) == 1 else None


def _is_taken_back(line: str, body: str) -> bool:
    retraction = _RETRACTION.search(body, max(0, body.find(line)))
    return bool(retraction and _ANOTHER_FORMULA.search(body, retraction.end()))
