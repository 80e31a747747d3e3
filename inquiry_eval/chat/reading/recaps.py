"""Finds where a reply repeats its earlier steps, as in `Previous Action: set(A=1)`. Those are never run."""

import re
from collections.abc import Collection, Iterator

from inquiry_eval.chat.reading.actions import closing_of_call
from inquiry_eval.chat.reading.labels import CALL, LINE_START, TEX_OPENING

# "One last experiment" is still to come, and so is a last action that finishes.
_PAST = (
    r"(?:previous(?:ly)?|prev\b\.?|prior|earlier|past|preceding|former|old|latest|recent|completed|already"
    r"|(?<!one )(?<!\ba )last(?![\w ]{0,20}\W{0,9}finish))"
)
_STEP = r"(?:action|step|experiment|trial|test|move|call|turn|attempt|run)s?"
_NAMES_THE_PAST = (
    rf"{_PAST}[ _-](?:\w{{1,12}} )?{_STEP}(?: #?\d{{1,3}}| taken| was| were)?"
    rf"|(?:{_STEP}|hypothesis)(?: \d{{1,3}})? \([\w ]{{0,12}}\b(?:{_PAST}|recap|done)\b[\w ]{{0,20}}\)"
    rf"|{_STEP} (?:\w{{1,12}} ){{0,2}}(?:so far|history|already \w{{1,12}}|previously)"
)
_HEADING = re.compile(
    rf"(?:\b(?:{_NAMES_THE_PAST})|\b(?:recap|history)|{LINE_START}(?:previous(?:ly)?|earlier|so far))"
    r"[*_`}]{0,3} ?(?:[:：]|$)[*_}]{0,3}",
    re.IGNORECASE | re.MULTILINE,
)
_NAMES_SEVERAL = re.compile(rf"{_STEP}(?<=s)|history|recap", re.IGNORECASE)
_ACTION = r"action(?: \d{1,3})?[*_]{0,3}:[*_]{0,3} ?"
_BEFORE_CALL = re.compile(rf"[ \t]{{0,9}}[*_`]{{0,3}}(?:{_ACTION})?`?{TEX_OPENING}", re.IGNORECASE)
_NEW_LINE = rf"\n{LINE_START}"
_RESULT = rf"{_NEW_LINE}(?:observation|result|output)\b[^\n]*"
_RESULTS = re.compile(rf"[^\n:]{{0,9}}(?:{_RESULT})+", re.IGNORECASE | re.MULTILINE)
# Under a heading, an `Action:` is an earlier one only if its result follows. Else it is the next step.
_LISTED_STEPS = re.compile(
    rf"[ \t]{{0,9}}(?:\n(?=\n))?(?:{_NEW_LINE}(?:set|calculate|finish)\}}?[(\\][^\n]*|\n```\w*$|{_RESULT}"
    rf"|(?:{_NEW_LINE}thought\b[^\n]*)?{_NEW_LINE}{_ACTION}[^\n]*{_RESULT})+",
    re.IGNORECASE | re.MULTILINE,
)
_SET_AND_RESULT = re.compile(
    rf"(?:\b{_ACTION}|{LINE_START})`?set\(([^\n()]*)\)[^\n]{{0,9}}\n?"
    rf"{_NEW_LINE}observation[^\n{{]{{0,12}}(\{{[^\n{{}}]*\}})",
    re.IGNORECASE | re.MULTILINE,
)


def find_quotations(text: str, observed: Collection[str]) -> Iterator[tuple[int, int]]:
    """Where the reply gives an experiment with the Observation that it really got, and goes on to act."""
    quotations = list(_SET_AND_RESULT.finditer(text)) if observed else []
    real = set(map(_pairs, observed)) if quotations else set()
    for one in quotations:
        result = _pairs(one[2])
        if result in real and _pairs(one[1]) <= result and CALL.search(text, one.end()):
            yield one.span()


def _pairs(text: str) -> frozenset[str]:
    """The names with their values, in `A=1, B=2` or `{A: 1, B: 2}`."""
    return frozenset(re.sub(r"[\s{}]", "", text).replace(":", "=").split(","))


def find_recaps(text: str) -> Iterator[tuple[int, int]]:
    """Where each recap starts and ends: its heading, the steps that it lists, and their results."""
    position = 0
    while heading := _HEADING.search(text, position):
        position = _end_of_call(text, heading.end()) or _end_of_list(text, heading) or heading.end()
        yield heading.start(), position


def _end_of_call(text: str, start: int) -> int | None:
    """The end of a call on the heading's own line, or of the results under it."""
    gap = _BEFORE_CALL.match(text, start)
    call = CALL.match(text, gap.end() if gap else start)
    closing = closing_of_call(text, call.end()) if call else None
    if closing is None:
        return None
    results = _RESULTS.match(text, closing + 1)
    return results.end() if results else closing + 1


def _end_of_list(text: str, heading: re.Match[str]) -> int | None:
    """The end of the steps listed under a heading, if it has any."""
    steps = _LISTED_STEPS.match(text, heading.end())
    if not steps:
        return None
    before = text[max(0, heading.start() - 60) : heading.start()].rpartition("\n")[2]
    ends_a_sentence = len(re.findall("[A-Za-z]+", re.split("[.:]", before)[-1])) > 2
    # "I double the values of the last run:" leads to the next step, and "Here are my last runs:" does not.
    if ends_a_sentence and not (_NAMES_SEVERAL.search(heading[0]) and CALL.search(text, steps.end())):
        return None
    return steps.end()
