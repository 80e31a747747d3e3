"""Reads what follows the label `Action:`."""

import re
from typing import NamedTuple

from inquiry_eval import limits
from inquiry_eval.chat.reading.arguments import read_set
from inquiry_eval.chat.reading.calls import KINDS, read_written_call, tool_name
from inquiry_eval.chat.reading.labels import CALL, CALL_STARTING_A_LINE, INPUT_LABEL, is_blank_form
from inquiry_eval.chat.reading.literals import end_of_brackets
from inquiry_eval.equations.answers.reading import unwrap
from inquiry_eval.equations.syntax.tokens import closing_bracket
from inquiry_eval.steps import Calculate, Finish, Malformed, Offer

_LONGEST_CALL = 8 * limits.EXPRESSION_CHARACTERS
# A longer answer is cut to this, which is still long enough for the grader to refuse it as too long.
_LONGEST_ANSWER = 2 * limits.EXPRESSION_CHARACTERS

_NAME_THEN_INPUT = re.compile(
    rf"[\s*`\"]{{0,20}}(set|finish|calculate|final[ _]answer)(?:\(\))?[\s*`\",]{{1,20}}"
    rf"(?:{INPUT_LABEL}|(?=\{{\s*\"))[\s`]*",
    re.IGNORECASE,
)
_WITHOUT_BRACKETS = re.compile(r"[\s*`]{0,20}(set|finish)(?:: ?| )([^\n#]{1,2000})", re.IGNORECASE)
_QUOTED_KEYWORD = re.compile(r"""^(?:equation|expression|answer) ?[=:] ?(?=["'])""")
# What the brackets of `\left(...\right)` or `\text{finish(}...\text{)}` leave inside them.
_TEX_OF_BRACKETS = re.compile(r"\A\}|\\{1,2}(?:right|[Bb]igg?r?|(?:text|math)[a-z]{0,6}\{) ?\Z")
_REMARK = re.compile(r"#|//| \((?=[a-z]{2}|I )")
# After the bracket, any of these means that the bracket did not hold the whole answer.
_CONTINUES = re.compile(
    r"[ \t*`}$]{0,6}(?:"
    r",? ?\(?or\b"  # another answer
    r"|(?:[+/^×÷·⋅]|\\cdot|\\times) ?[\w(]"  # an operator
    r"|[^\n()]{0,200}(?<!\\)\)[ \t]{0,9}$"  # a second closing bracket
    # A dash or a star may also be punctuation, so what follows it must look like a formula.
    r"|[-−–*] ?(?!I[ '’][a-z])(?:[\d(]|\w\b|[A-Z]{2}|\w{1,64} ?(?:[-+*/^]|\.?$))"
    r")",
    re.MULTILINE,
)
# A line that offers another answer.
RIVAL = re.compile(r"^[\W_]{0,9}(?:or|alternatively)\b", re.IGNORECASE | re.MULTILINE)


class Actions(NamedTuple):
    """The actions under one label, and where in that text the first of them ends."""

    offers: list[Offer]
    end: int


def read_actions(body: str, unfinished: bool) -> Actions:
    """The first call after the label, and the next of another kind that starts a line of its own.

    Args:
        body: The text from the label to the next one.
        unfinished: Whether the token limit cut this text short.
    """
    if name := _NAME_THEN_INPUT.match(body):
        return _with_input(name, unfinished)
    first = CALL.search(body)
    if not first:
        return _without_brackets(body, unfinished)
    offers, end = _call(body, first)
    for later in CALL_STARTING_A_LINE.finditer(body, first.end()):
        if not offers:
            return _call(body, later)
        if tool_name(later[1]) != tool_name(first[1]):
            return Actions(offers + _call(body, later).offers, end)
    return Actions(offers, end)


def closing_of_call(text: str, bracket: int) -> int | None:
    """Where the bracket of a call closes, if it does within the length that a call may have."""
    end = closing_bracket(text[bracket : bracket + _LONGEST_CALL], 0)
    return None if end is None else bracket + end


def _with_input(name: re.Match[str], unfinished: bool) -> Actions:
    """Reads a verb such as `set`, with its arguments after `Action Input:`."""
    body, verb, start = name.string, tool_name(name[1]), name.end()
    if body.startswith("{", start) and (end := end_of_brackets(body, start)):
        if verb == "set":
            return Actions(_action(verb, body[start:end]), end)
        return Actions([read_written_call(verb, body[start:end])], end)
    # An answer may go on over several lines, and the grader must see them all.
    arguments = body[start:] if verb == "finish" else body[start:].partition("\n")[0]
    end = start + len(arguments)
    if not arguments or (unfinished and end == len(body)):
        return Actions([Malformed(KINDS[verb], f"the input of {verb} is not complete")], end)
    return Actions(_action(verb, arguments.rstrip("` \n")[:_LONGEST_CALL]), end)


def _without_brackets(body: str, unfinished: bool) -> Actions:
    """Reads an action such as `set A=1, B=2`."""
    match = _WITHOUT_BRACKETS.match(body)
    if match and re.search("[=:]", match[2]) and not (unfinished and match.end() == len(body)):
        return Actions(_action(match[1].lower(), match[2]), match.end())
    return Actions([Malformed(Malformed, "its Action is not one of those offered")], len(body))


def _call(body: str, call: re.Match[str]) -> Actions:
    verb, bracket = tool_name(call[1]), call.end()
    closing = closing_of_call(body, bracket)
    if closing is None:
        if verb == "finish" and len(body) - bracket > _LONGEST_CALL:
            return Actions([Finish(body[bracket + 1 :][:_LONGEST_ANSWER])], len(body))
        return Actions([Malformed(KINDS[verb], f"the bracket after {verb} is never closed")], len(body))
    arguments = _TEX_OF_BRACKETS.sub("", body[bracket + 1 : closing])
    if arguments.count("`") % 2 and not arguments.endswith("``"):
        arguments = arguments.removesuffix("`")  # it opens a code span round the closing bracket
    offers = _action(verb, arguments)
    if offers and verb == "finish" and _answer_goes_on(body[closing + 1 :]):
        return Actions([Finish(body[bracket:].strip()[:_LONGEST_ANSWER])], len(body))
    return Actions(offers, closing + 1)


def _answer_goes_on(rest: str) -> bool:
    line = rest.partition("\n")[0]
    before_remark = _REMARK.split(line, maxsplit=1)[0]
    return bool(_CONTINUES.match(before_remark) or RIVAL.match(rest.lstrip()))


def _action(verb: str, arguments: str) -> list[Offer]:
    if is_blank_form(arguments):
        return []
    if verb == "set":
        return [read_set(arguments)]
    if re.match(r"""\s*\{\s*["']""", arguments):
        return [read_written_call(verb, arguments)]
    text = _QUOTED_KEYWORD.sub("", arguments.strip())
    if text.startswith(('"', "'")):
        text = unwrap(text)
    return [Finish(text) if verb == "finish" else Calculate(text)]
