"""Reads the steps in a text reply, as models write them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inquiry_eval import limits
from inquiry_eval.chat.arguments import read_set
from inquiry_eval.equations.answers import closing_bracket, readable, unwrap
from inquiry_eval.equations.tree import variables
from inquiry_eval.guides.moves import Ask
from inquiry_eval.steps import Calculate, Finish, Hypothesis, Malformed, Offer, Set, Thought

_LINE_START = r"^[ \t>#*_`+•-]{0,20}(?:(?:step ?)?\d{1,3} ?[.):][ \t*_`]{0,6})?"
_LABELS = "thought|hypothesis|action|observation|verdict"
_LABEL_END = r"(?: ?#?\d{1,3})?(?: \([\w ]{1,30}\))?[*_`]{0,3} ?[:：](?:[*_]{2,3}|[*_](?=\s))?"
_LABEL = re.compile(
    rf"(?:{_LINE_START}(?:(?:my|final|next|new|first|revised|updated|current) ){{0,2}}(?P<line>{_LABELS})"
    rf"|(?<=[.!?;)] )[*_]{{0,2}}(?P<sentence>(?-i:{_LABELS.title()}))"
    rf"|(?<=[^\"'`“‘\s] )[*_]{{0,2}}(?P<inline>action)){_LABEL_END}"
    rf"|^#{{1,6}} [*_]{{0,2}}(?P<heading>{_LABELS})(?: \d{{1,3}})?[*_ ]{{0,4}}$",
    re.IGNORECASE | re.MULTILINE,
)
_VERBS = {"set": Set, "finish": Finish, "calculate": Calculate}
_CALL = re.compile(r"(?<![A-Za-z])(set|finish|calculate)[*`}]{0,2} ?(?=[(\[])", re.IGNORECASE)
_BARE_CALL = re.compile(rf"{_LINE_START}\$?(set|finish|calculate) ?(?=\()", re.IGNORECASE | re.MULTILINE)
_WITHOUT_BRACKETS = re.compile(r"[\s*`]{0,20}(set|finish)(?:: ?| )([^\n#]{1,2000})", re.IGNORECASE)
_ENDS_LINE = re.compile(rf"[ \t*_`$.;]{{0,20}}(?:$|#|//|(?:{_LABELS}):|set\()", re.IGNORECASE | re.MULTILINE)
# After the bracket, more formula or another answer means that the bracket did not hold the whole answer.
_CONTINUES = re.compile(
    r"[ \t*`]{0,6}(?:,? ?\(?or\b|(?:[+/^×÷·⋅]|\\cdot|\\times) ?[\w(]|[^\n()]{0,200}\)[ \t]{0,9}$"
    r"|[-−–*] ?(?!I[ '’][a-z])(?:[\d(]|\w\b|[A-Z]{2}|\w{1,64} ?(?:[-+*/^]|\.?$)))",
    re.MULTILINE,
)
_OPENING_MARK = re.compile(r"([*_`]{1,3})\w[^*_`]*$")
_LISTED = re.compile(r"[ \t]*[-*+•] |.*\d")
_ITS_RESULT = re.compile(r"[ *`]{0,4}(?:gave|yielded|returned|produced|resulted)\b")
_RETRACTION = re.compile(r"\b(?:wait|actually|wrong|mistake|should be|instead|rather|correction)\b", re.I)
_MORE_FORMULA = re.compile(r"\n[ \t]*([-+*/](?!.*\w \w)[\w +*/^().-]+)$", re.MULTILINE)
_RIVAL = re.compile(r"^[\W_]{0,9}(?:or|alternatively)\b", re.IGNORECASE | re.MULTILINE)
_FENCE_LINE = re.compile(r"^[ \t]{0,8}```\w{0,20}[ \t]{0,8}$", re.MULTILINE)
_OPENS_REASONING = re.compile(r"<think(?:ing)?>|\[THINK\]")
_CLOSES_REASONING = re.compile(r"</think(?:ing)?>|\[/THINK\]")
_BLANK_FORM = re.compile(r"\W{0,6}(?:\w{1,64} ?[:=]\W{0,6}){0,3}<(?:text|formula)>\W{0,12}")
_PLAIN = str.maketrans("\r（）\u00a0\u202f", "\n()  ")
_MOST_SECTIONS = 200


class _Section(NamedTuple):
    label: str  # "" for the text before the first label; "call" for an action with no label
    body: str


def has_reasoning(text: str) -> bool:
    return bool(_OPENS_REASONING.search(text) or _CLOSES_REASONING.search(text))


def without_reasoning(text: str) -> str:
    """What follows the last closing tag, up to any tag that never closes."""
    return _OPENS_REASONING.split(_CLOSES_REASONING.split(text)[-1], maxsplit=1)[0]


def read_reply(text: str, ask: Ask, inputs: Sequence[str], output: str, cut_off: bool = False) -> list[Offer]:
    """Every step in the reply, in order. The engine decides which to take."""
    text = without_reasoning(text)
    if len(text) > limits.REPLY_CHARACTERS:
        text, cut_off = text[: limits.REPLY_CHARACTERS], True
    text = _FENCE_LINE.sub("", storable(text).replace("\r\n", "\n").translate(_PLAIN))
    sections = _sections(text)
    offers: list[Offer] = []
    for position, (label, body) in enumerate(sections):
        # The end of a reply that was cut off can look whole: "D = A + B" from "D = A + B*C".
        unfinished = cut_off and position == len(sections) - 1
        if _BLANK_FORM.fullmatch(body.strip()):
            continue  # the prompt's form, copied and not filled in
        if label == "thought" and (thought := body.strip()):
            offers.append(Thought(thought))
        elif label == "hypothesis" and body.strip():
            offers += _hypothesis(body, inputs, output, unfinished)
        elif label in ("action", "call"):
            offers += _actions(body, unfinished)
    return _with_unlabelled(
        sections[0].body.strip(), offers, ask, inputs, output, cut_off and len(sections) == 1
    )


def storable(text: str) -> str:
    """Without the lone surrogates that JSON can carry and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def _with_unlabelled(
    lead: str, offers: list[Offer], ask: Ask, inputs: Sequence[str], output: str, unfinished: bool
) -> list[Offer]:
    """The text before any label is the Thought or Hypothesis asked for, or the reasoning behind a step."""
    kinds = {type(offer) for offer in offers}
    if not re.search(r"\w", lead) or _BLANK_FORM.fullmatch(lead):
        return offers
    if ask.kinds == {Hypothesis} and Hypothesis not in kinds:
        found = _hypothesis(lead, inputs, output, unfinished)
        if not offers or (found and readable(found[0].equation, inputs, output)):
            return [*found, *offers]
    elif Thought not in kinds and (offers or not ask.kinds & {Set, Finish}):
        return [Thought(lead), *offers]
    return offers


def _sections(text: str) -> list[_Section]:
    marks: list[tuple[int, int, str]] = []
    for match in _LABEL.finditer(text):
        label = match[match.lastgroup or 0].lower()
        call = _CALL.search(text, match.end(), match.end() + 16)
        if match["inline"] and not (call and _stands_alone(text, call.end())):
            continue
        if match["sentence"] and label == "action" and not call:
            continue
        if _is_recap(match, label, call, [earlier for _, _, earlier in marks]):
            continue
        marks.append((match.start(), match.end(), label))
        if len(marks) == _MOST_SECTIONS:
            break
    marks = sorted(marks + list(_bare_calls(text, marks)))
    starts = [start for start, _, _ in marks] + [len(text)]
    labelled = [
        _Section(label, _without_closing_mark(text[start:end], text[end:stop]))
        for (start, end, label), stop in zip(marks, starts[1:], strict=True)
    ]
    return [_Section("", text[: starts[0]]), *labelled]


def _is_recap(match: re.Match[str], label: str, call: re.Match[str] | None, earlier: list[str]) -> bool:
    """Whether a label inside a Thought only lists something that has happened already."""
    if "action" in earlier or earlier[-1:] not in ([], ["thought"]):
        return False
    text = match.string
    if label == "observation":
        return bool(_LISTED.match(match[0])) and not _CALL.search(text, 0, match.start())
    end = _closing(text, call.end()) if call and label == "action" else None
    return bool(end and _ITS_RESULT.match(text, end + 1) and _CALL.search(text, end))


def _without_closing_mark(label: str, body: str) -> str:
    """Emphasis or a code span may open before the label, and close only after the step."""
    opened = _OPENING_MARK.search(label)
    if not opened:
        return body
    return re.sub(rf"(?<=\S){re.escape(opened[1][::-1])}(?=[.,;!]?(?:\s|$))", "", body, count=1)


def _bare_calls(text: str, marks: list[tuple[int, int, str]]) -> Iterator[tuple[int, int, str]]:
    """A call alone on its line is an action, unless a labelled action shows it to be part of a list."""
    for count, match in enumerate(_BARE_CALL.finditer(text)):
        if count == _MOST_SECTIONS:
            return
        before = [label for start, _, label in marks if start < match.start()]
        after = [
            label for start, _, label in marks if start > match.start() and label in ("action", "observation")
        ]
        if before[-1:] != ["action"] and after[:1] != ["action"] and _stands_alone(text, match.end()):
            yield match.start(), match.start(1), "call"


def _closing(text: str, start: int) -> int | None:
    end = closing_bracket(text[start : start + 8 * limits.EXPRESSION_CHARACTERS], 0)
    return None if end is None else start + end


def _stands_alone(text: str, bracket: int) -> bool:
    end = _closing(text, bracket)
    return end is None or bool(_ENDS_LINE.match(text, end + 1))


def _actions(body: str, unfinished: bool) -> list[Offer]:
    """The first call after the label, and any others that start a line of their own."""
    first = _CALL.search(body)
    if not first:
        plain = _WITHOUT_BRACKETS.match(body)
        if plain and not (unfinished and plain.end() == len(body)) and re.search("[=:]", plain[2]):
            return [_action(plain[1], plain[2])]
        return [Malformed(Malformed, "its Action is not one of those offered")]
    later = [call for call in _BARE_CALL.finditer(body, first.end()) if call[1].lower() != first[1].lower()]
    return [_call(body, call) for call in (first, *later[:1])]


def _call(body: str, call: re.Match[str]) -> Offer:
    verb, end = call[1].lower(), _closing(body, call.end())
    if end is None:
        if verb == "finish" and len(body) - call.end() > 8 * limits.EXPRESSION_CHARACTERS:
            return Finish(body[call.end() + 1 :][: 2 * limits.EXPRESSION_CHARACTERS])
        return Malformed(_VERBS[verb], f"the bracket after {verb} is never closed")
    if verb == "finish":
        rest = body[end + 1 :].partition("\n")[0]
        code = re.split(r"#|//| \((?=[a-z]{2}|I )", rest, maxsplit=1)[0]
        if _CONTINUES.match(code) or _RIVAL.match(body[end + 1 :].lstrip()):
            return Finish(body[call.end() :].strip()[: 2 * limits.EXPRESSION_CHARACTERS])
    return _action(verb, body[call.end() + 1 : end])


def _action(verb: str, arguments: str) -> Offer:
    if verb.lower() == "set":
        return read_set(arguments)
    text = re.sub(r"""^(?:equation|expression|answer) ?[=:] ?(?=["'])""", "", arguments.strip())
    text = unwrap(text) if text[:1] in "\"'" else text
    return Finish(text) if verb.lower() == "finish" else Calculate(text)


def _hypothesis(body: str, inputs: Sequence[str], output: str, unfinished: bool) -> list[Hypothesis]:
    """The whole text if it reads as an equation; else the one line that does; else the text as it is."""
    body = (body.rpartition("\n")[0] if unfinished else body).strip()
    if not body:
        return []
    if readable(body, inputs, output) is None and not _RIVAL.search(body):
        lines = [line.strip() for line in _MORE_FORMULA.sub(r" \1", body).split("\n")[:40] if "=" in line]
        lines += [line.removesuffix("**") for line in lines if line.endswith("**")]
        found = {
            formula: line
            for line in lines
            if (formula := readable(line, inputs, output)) and variables(formula)
        }
        if len(found) == 1:
            (line,) = found.values()
            retraction = _RETRACTION.search(body, max(0, body.find(line)))
            if not (retraction and re.search(r"=[ (-]*[A-Za-z]", body[retraction.end() :])):
                return [Hypothesis(line)]
    return [Hypothesis(body)]
