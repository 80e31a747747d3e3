"""Cuts a reply into passages, one for each label or unlabelled action."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from inquiry_eval.chat.reading.actions import closing_of_call
from inquiry_eval.chat.reading.embedded import Embedded, find_embedded
from inquiry_eval.chat.reading.labels import (
    CALL,
    CALL_STARTING_A_LINE,
    FINAL_ANSWER,
    INVENTED_REQUEST,
    LABEL,
    LABELS,
    TEX_OPENING,
)
from inquiry_eval.chat.reading.plain_text import PlainText
from inquiry_eval.chat.reading.recaps import find_quotations, find_recaps
from inquiry_eval.steps import Offer

_ENDS_LINE = re.compile(
    rf"(?:[ \t*_`$.;}}]|\\[\])]){{0,20}}(?:$|#|//|(?:{LABELS}):|set\()", re.IGNORECASE | re.MULTILINE
)
_OPENING_MARK = re.compile(r"([*_`]{1,3})\w[^*_`]*$")
_LISTED = re.compile(r"[ \t]*[-*+•] |.*\d")
_ITS_RESULT = re.compile(
    r"[ *`]{0,4}(?:gave|yielded|returned|produced|resulted|\((?:previous|already|earlier))"
)
_BEFORE_CALL = re.compile(rf" ?{TEX_OPENING}")
_FENCE_LINE = re.compile(r"^[ \t]{0,8}```\w{0,20}[ \t]{0,8}$", re.MULTILINE)
_MOST_PASSAGES = 200


class _Mark(NamedTuple):
    """The label, call or embedded stretch with which a passage starts."""

    start: int
    end: int
    label: str
    offers: Sequence[Offer] = ()
    is_weak: bool = False
    """Whether it gives way to a later action, as `Possible action:` does."""


class Passage(NamedTuple):
    """A label, and the text from it to the next one."""

    label: str
    """One of `LABELS`, or "lead" for the text before any label, "embedded" for code, JSON or a list of calls,
    "request" for one that the model wrote to itself, or "answer" for a `Final Answer:`."""
    start: int
    body_start: int
    """For an embedded passage, where it ends."""
    body: str
    offers: Sequence[Offer] = ()
    """The steps of an embedded passage."""


def passages_of(
    plain: PlainText, cut_off: bool, with_final_answer: bool = False, observed: Collection[str] = ()
) -> list[Passage]:
    """The lead, which may be empty, and then each passage in order.

    Args:
        plain: The reply.
        cut_off: Whether the reply ran into the token limit.
        with_final_answer: Whether the first `Final Answer:` is a label, and not just words.
        observed: The observations so far, as they were shown.
    """
    text = plain.text
    embedded = list(find_embedded(plain, cut_off))
    recaps = list(islice(find_recaps(text), _MOST_PASSAGES))
    prose = _hidden(_hidden(text, [(one.start, one.end) for one in embedded]), recaps)
    prose = _hidden(prose, list(find_quotations(prose, observed)))
    embedded = [one for one in embedded if not any(start <= one.start < end for start, end in recaps)]
    marks = _labels(prose)
    if with_final_answer and (answer := FINAL_ANSWER.search(prose)):
        marks.append(_Mark(answer.start(), answer.end(), "answer"))
    labelled = [one for one in embedded if one.labelled][:_MOST_PASSAGES]
    marks += [_Mark(one.start, one.end, "embedded", one.offers) for one in labelled]
    marks.sort(key=lambda mark: mark.start)
    marks = [mark for mark in marks if not (mark.is_weak and _action_follows(mark.start, marks))]
    marks += list(_unlabelled_actions(prose, embedded, marks))
    marks += _invented_requests(prose, marks)
    marks.sort(key=lambda mark: mark.start)

    starts = [mark.start for mark in marks] + [len(text)]
    passages = [Passage("lead", 0, 0, _FENCE_LINE.sub("", text[: starts[0]]))]
    for mark, stop in zip(marks, starts[1:], strict=True):
        body = _without_closing_mark(text[mark.start : mark.end], text[mark.end : stop], mark.label)
        passages.append(Passage(mark.label, mark.start, mark.end, body, mark.offers))
    return passages


def _hidden(text: str, spans: list[tuple[int, int]]) -> str:
    """The text with each span overwritten, so that no label is found in it. Nothing else moves."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], ")" * (end - start)]
        position = end
    return "".join(pieces) + text[position:]


def _labels(text: str) -> list[_Mark]:
    marks: list[_Mark] = []
    for match in islice(LABEL.finditer(text), 10 * _MOST_PASSAGES):
        label = match[match.lastgroup or 0].lower()
        gap = _BEFORE_CALL.match(text, match.end()) or match
        call = CALL.search(text, gap.end(), gap.end() + 20)
        if match["inline"] and not (call and _stands_alone(text, call.end())):
            continue
        if match["sentence"] and label == "action" and not call:
            continue
        if _is_recap(match, label, call, [mark.label for mark in marks]):
            continue
        marks.append(_Mark(match.start(), match.end(), label, is_weak=_is_qualified(match)))
        if len(marks) == _MOST_PASSAGES:
            break
    return marks


def _is_qualified(label: re.Match[str]) -> bool:
    """Whether the word before `action:` may belong to it. In `Thought: vary B Action:` it does not."""
    line = label.string[label.string.rfind("\n", 0, label.start()) + 1 : label.start()]
    return bool(label["inline"]) and (label["inline"].islower() or not LABEL.search(line))


def _is_recap(match: re.Match[str], label: str, call: re.Match[str] | None, earlier: list[str]) -> bool:
    """Whether a label inside a Thought only lists something that has happened already."""
    in_a_thought = not earlier or earlier[-1] == "thought"
    if "action" in earlier or not in_a_thought:
        return False
    text = match.string
    if label == "observation":
        return bool(_LISTED.match(match[0])) and not CALL.search(text, 0, match.start())
    if label != "action" or not call:
        return False
    end = closing_of_call(text, call.end())
    return end is not None and bool(_ITS_RESULT.match(text, end + 1) and CALL.search(text, end))


def _unlabelled_actions(prose: str, embedded: list[Embedded], labels: list[_Mark]) -> Iterator[_Mark]:
    """The calls that stand alone on a line. Those before a labelled action only list experiments."""
    for one in islice((one for one in embedded if not one.labelled), _MOST_PASSAGES):
        if not _action_follows(one.start, labels):
            yield _Mark(one.start, one.end, "embedded", one.offers)
    for call in islice(CALL_STARTING_A_LINE.finditer(prose), _MOST_PASSAGES):
        before = [mark.label for mark in labels if mark.start < call.start()]
        if before[-1:] == ["action"] or _action_follows(call.start(), labels):
            continue
        if _stands_alone(prose, call.end()):
            yield _Mark(call.start(), call.start(1), "action")


def _invented_requests(prose: str, marks: list[_Mark]) -> list[_Mark]:
    found = islice(INVENTED_REQUEST.finditer(prose), _MOST_PASSAGES)
    return [
        _Mark(request.start(), request.end(), "request")
        for request in found
        if not any(request.start() <= mark.start < request.end() for mark in marks)
    ]


def _action_follows(position: int, labels: list[_Mark]) -> bool:
    """Whether a labelled action comes after the position, with no Observation before it."""
    for mark in labels:
        if mark.start > position and mark.label in ("action", "embedded", "observation"):
            return mark.label != "observation"
    return False


def _stands_alone(text: str, bracket: int) -> bool:
    end = closing_of_call(text, bracket)
    return end is None or bool(_ENDS_LINE.match(text, end + 1))


def _without_closing_mark(heading: str, body: str, label: str) -> str:
    """The body without fences, and without emphasis or a code span that opened before the label."""
    # An action's body keeps its length, so that the place where the action ends can be found in the reply.
    keep_length = label == "action"
    body = _FENCE_LINE.sub(lambda fence: " " * len(fence[0]) if keep_length else "", body)
    opened = _OPENING_MARK.search(heading) if label != "embedded" else None
    if not opened:
        return body
    closing = rf"(?<=\S){re.escape(opened[1][::-1])}(?=[.,;!]?(?:\s|$))"
    return re.sub(closing, " " * len(opened[1]) if keep_length else "", body, count=1)
