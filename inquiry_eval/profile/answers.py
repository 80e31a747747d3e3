"""Reads the answer in a reply. An experiment or an equation is read as in an episode."""

import re
from collections.abc import Sequence

from inquiry_eval.chat.messages import ToolCall
from inquiry_eval.chat.reading.calls import read_call, tool_name
from inquiry_eval.chat.reading.plain_text import PlainText
from inquiry_eval.chat.reading.replies import read_reply
from inquiry_eval.environment.apparatus import checked_values
from inquiry_eval.environment.selection import select
from inquiry_eval.equations.answers.reading import read_answer
from inquiry_eval.errors import Unreadable
from inquiry_eval.guides.moves import Ask
from inquiry_eval.profile.items import Answer, Question
from inquiry_eval.profile.wording import ANSWER_TOOL
from inquiry_eval.steps import Finish, Malformed, Set

_MARKS = r"(?:[\s*_`\"'$({\[<]|\\(?:boxed|text\w{0,2}|math\w\w)\{|\\[\[(]){0,12}"
# In `no other equation fits`, `no` is part of a sentence, which may mean either answer.
_WORD = r"(yes|no(?![ \t]{1,9}(?!(?:because|since|as|it)\b)[a-z]))(?![^\W_]|-\w)"
_RIVAL = r"(?![\W_]{0,9}(?:or\b|answer\b(?![ *_]{0,4}:)|/)[^\n]{0,12}\b(?:yes|no)\b)"
_LABELLED = re.compile(
    rf"(?:(?<![a-z])answer[*_`\"'}} ]{{0,4}}(?:[:：=(]|is:|\n)|\\boxed\{{){_MARKS}{_WORD}{_RIVAL}", re.I
)
_IN_WORDS = re.compile(rf"\banswer is{_MARKS}{_WORD}{_RIVAL}", re.I)
_OPENING = re.compile(rf"{_MARKS}{_WORD}{_RIVAL}", re.I)
_ALONE = re.compile(r"[\W_]{0,12}(yes|no)[\W_]{0,12}", re.I)
_ANY = re.compile(rf"\b{_WORD}", re.I)
_HEDGE = re.compile(r"\b(?:if|unless|wait|actually|but|however)\b", re.I)


def read(question: Question, text: str, calls: Sequence[ToolCall], cut_off: bool) -> Answer:
    """The answer in a reply's calls or, if it has none, in its text. Raises `Unreadable` with the cause."""
    whole_calls = calls[:-1] if cut_off else calls
    if question.skill in ("check", "stop"):
        return _one_of(_in_calls(whole_calls) if calls else _in_text(text, cut_off))
    inputs, output = question.inputs, question.output
    ask = Ask({Set if question.skill == "explore" else Finish})
    offers = [*map(read_call, whole_calls)] if calls else read_reply(text, ask, inputs, output, cut_off)
    if cut_off:
        offers = [offer for offer in offers if not isinstance(offer, Malformed)]
    # The prompt says to end with the answer, so an earlier action is a draft.
    (step,) = select(offers[::-1], ask, set())
    if isinstance(step, Finish):
        try:
            read_answer(step.equation, inputs, output)
        except Unreadable as problem:
            raise Unreadable(f"the equation cannot be read: {problem}") from None
        return step.equation
    assert isinstance(step, Set)
    values = checked_values(step.values, inputs, output)
    for name in inputs:
        if values.get(name) not in range(1, 101):
            raise Unreadable(f"{name} needs a whole number from 1 to 100")
    return tuple(int(values[name]) for name in inputs)


def _one_of(words: list[str]) -> bool:
    said = {word.lower() for word in words}
    if len(said) != 1:
        raise Unreadable("it answers both yes and no" if said else "it has no answer of yes or no")
    return said == {"yes"}


def _in_calls(calls: Sequence[ToolCall]) -> list[str]:
    words = []
    for call in calls:
        if tool_name(call.name) == ANSWER_TOOL:
            words += [match[1] for match in _LABELLED.finditer(call.error)]
            for value in call.arguments.values():
                text = ("yes" if value else "no") if isinstance(value, bool) else str(value)
                words += _in_text(text, cut_off=False)
    return words


def _in_text(reply: str, cut_off: bool) -> list[str]:
    """Every labelled yes or no. With none, one that the last line states, or that opens a one-line reply."""
    plain = PlainText(reply)
    text = plain.text.strip()
    if cut_off or plain.too_long:
        return _LABELLED.findall(text.rpartition("\n")[0])  # `Answer: no` may be the start of `not sure`
    if labelled := _LABELLED.findall(text):
        return labelled
    last = text.rpartition("\n")[2]
    if alone := _ALONE.fullmatch(last):
        return [alone[1]]
    if _HEDGE.search(last):
        return []
    if in_words := _IN_WORDS.findall(last):
        return in_words
    return _ANY.findall(text) if text == last and _OPENING.match(text) else []
