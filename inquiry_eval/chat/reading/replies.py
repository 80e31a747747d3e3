"""Reads the steps in a text reply, as models write them."""

import re
from collections.abc import Collection, Sequence

from inquiry_eval.chat.reading.actions import read_actions
from inquiry_eval.chat.reading.hypotheses import read_hypothesis
from inquiry_eval.chat.reading.labels import CALL, FINAL_ANSWER, is_blank_form
from inquiry_eval.chat.reading.passages import Passage, passages_of
from inquiry_eval.chat.reading.plain_text import PlainText
from inquiry_eval.equations.answers.reading import readable
from inquiry_eval.equations.syntax.tree import variables
from inquiry_eval.guides.moves import Ask
from inquiry_eval.steps import ACTIONS, Finish, Hypothesis, Malformed, Offer, Set, Thought

# What closes the emphasis, tag or box in which an action stands.
_CLOSING_MARKS = re.compile(
    r"(?:[*_`$}]|\\[\])]){0,6}(?:\s{0,9}(?:</[\w:]{1,40}>|<\|\w{0,20}end\w{0,20}\|>)){0,3}", re.I
)
_CLOSING_FENCE = re.compile(r"\s{0,9}```")


def read_reply(
    text: str,
    ask: Ask,
    inputs: Sequence[str],
    output: str,
    cut_off: bool = False,
    observed: Collection[str] = (),
) -> list[Offer]:
    """Every step in the reply, in order. The engine decides which to take.

    Args:
        text: The reply, with any reasoning that the server left in it.
        ask: The request that it answers, which says what text with no label stands for.
        inputs: The names of the inputs.
        output: The name of the output.
        cut_off: Whether the reply ran into the token limit.
        observed: The observations so far, as they were shown. An action quoted with one is not run again.
    """
    plain = PlainText(text)
    cut_off = cut_off or plain.too_long

    def read(with_final_answer: bool) -> list[Offer]:
        lead, *passages = passages_of(plain, cut_off, with_final_answer, observed)
        offers: list[Offer] = []
        for passage in passages:
            offers += _steps_in(passage, inputs, output, unfinished=cut_off and passage is passages[-1])
        return (
            _steps_in_lead(lead.body.strip(), offers, ask, inputs, output, cut_off and not passages) + offers
        )

    offers = read(with_final_answer=False)
    # A `Final Answer:` stands for finish only in a reply that attempts no action.
    if Finish in ask.kinds and not _attempts_action(offers) and FINAL_ANSWER.search(plain.text):
        answered = read(with_final_answer=True)
        if _attempts_action(answered):
            return [offer for offer in answered if not isinstance(offer, Malformed) or offer.kind in ACTIONS]
    return offers


def up_to_first_action(text: str, observed: Collection[str] = ()) -> str:
    """The reply as written, to the end of its first action or to an invented Observation or Verdict."""
    plain = PlainText(text)
    for passage in passages_of(plain, cut_off=False, observed=observed):
        if passage.label in ("observation", "verdict"):
            return text[: plain.end_in_reply(passage.start)].rstrip()
        end = _end_of_action(passage)
        if end is not None:
            end = len(plain.text[:end].rstrip())
            return text[: _past_closing_marks(text, plain.end_in_reply(end), plain.text[:end])]
    return text


def _steps_in(passage: Passage, inputs: Sequence[str], output: str, unfinished: bool) -> list[Offer]:
    if passage.label == "action":
        return read_actions(passage.body, unfinished).offers
    if passage.label == "answer":
        return [] if unfinished else _final_answer(passage.body, inputs, output)
    if passage.label == "hypothesis":
        hypothesis = read_hypothesis(passage.body, inputs, output, unfinished)
        return [hypothesis] if hypothesis else []
    if passage.label == "thought":
        thought = passage.body.strip()
        return [Thought(thought)] if thought and not is_blank_form(thought) else []
    return list(passage.offers)


def _final_answer(body: str, inputs: Sequence[str], output: str) -> list[Offer]:
    """The finish that follows `Final Answer:`. Words such as `not known yet`, or a bare value, are none."""
    call = CALL.search(body)
    if call and "=" not in body[: call.start()] and "\n" not in body[: call.start()].strip("\n $`"):
        return read_actions(body, unfinished=False).offers
    answer = read_hypothesis(body, inputs, output, unfinished=False)
    if answer is None:
        return []
    formula = readable(answer.equation, inputs, output)
    is_attempt = variables(formula) if formula else re.search(rf"\b{output}\W{{0,3}}=", answer.equation)
    return [Finish(answer.equation)] if is_attempt else []


def _steps_in_lead(
    lead: str, later: list[Offer], ask: Ask, inputs: Sequence[str], output: str, unfinished: bool
) -> list[Offer]:
    """Reads the text before any label as the Thought or Hypothesis asked for, or as a step's reasoning."""
    if not re.search(r"\w", lead) or is_blank_form(lead):
        return []
    later_kinds = {type(offer) for offer in later}
    if ask.kinds == {Hypothesis} and Hypothesis not in later_kinds:
        hypothesis = read_hypothesis(lead, inputs, output, unfinished)
        if hypothesis and (not later or readable(hypothesis.equation, inputs, output)):
            return [hypothesis]
        return []
    action_is_missing = not later and bool(ask.kinds & {Set, Finish})
    return [] if Thought in later_kinds or action_is_missing else [Thought(lead)]


def _end_of_action(passage: Passage) -> int | None:
    """Where the passage's first action ends in the plain text, if it attempts one."""
    offers, length = passage.offers, 0
    if passage.label == "action":
        offers, length = read_actions(passage.body, unfinished=False)
    return passage.body_start + length if _attempts_action(offers) else None


def _attempts_action(offers: Sequence[Offer]) -> bool:
    return any((offer.kind if isinstance(offer, Malformed) else type(offer)) in ACTIONS for offer in offers)


def _past_closing_marks(text: str, end: int, answer_so_far: str) -> int:
    in_a_fence = answer_so_far.count("```") % 2 == 1
    if in_a_fence and (fence := _CLOSING_FENCE.match(text, end)):
        end = fence.end()
    marks = _CLOSING_MARKS.match(text, end)
    return marks.end() if marks else end
