"""Reads what a Thought claims about how the output changed. A sentence that is not clear gives no claim.

A *phrase* says how one variable changed: "increasing A from 1 to 2", "D fell by 3". A claim is a phrase on
the output, with the phrases on inputs that are joined to it by known words alone.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from inquiry_eval.evidence.thoughts.cleaning import sentences_of
from inquiry_eval.evidence.thoughts.lexicon import HEDGE


class Amount(NamedTuple):
    """A number as it was written, and whether it came with a word such as "about"."""

    text: str
    hedged: bool = False


@dataclass(frozen=True)
class Change:
    """What is said of one variable. What is not said is None."""

    name: str
    direction: int | None = None
    """1 for up, -1 for down and 0 for no change."""
    by: Amount | None = None
    factor: Amount | None = None
    """The larger value over the smaller, if there is a direction."""
    percent: Amount | None = None
    start: Amount | None = None
    end: Amount | None = None

    @property
    def has_size(self) -> bool:
        return bool(self.by or self.factor or self.percent or (self.start and self.end))


@dataclass(frozen=True)
class Claim:
    """That the output changed in some way, when the inputs in `causes` changed in some way."""

    causes: tuple[Change, ...]
    effect: Change
    is_report: bool
    """It tells what happened, in the past tense, and does not state a rule."""
    words: str
    """What the Thought says of the output."""
    is_latest: bool = False
    """Nothing in the Thought suggests that it is about any but the latest experiment."""
    also_changed: frozenset[str] = frozenset()
    """The inputs of which the Thought says, outside any claim, that they changed."""


# The verbs and nouns of change, each with its direction and the factor that it names.
_VERBS = {
    r"increas(?:e[sd]?|ing)|rais(?:e[sd]?|ing)|rose|ris(?:e[sn]?|ing)|grew|grow(?:[sn]|ing)?": (1, None),
    r"climb(?:s|ed)?|jump(?:s|ed)?|(?:went|goes|go|gone|going) up|higher|larger|bigger": (1, None),
    r"decreas(?:e[sd]?|ing)|reduc(?:e[sd]?|ing|tion)|lower(?:s|ed|ing)?|fell|fall(?:s|en|ing)?": (-1, None),
    r"drop(?:s|ped|ping)?|shr[aiu]nks?|declin(?:e[sd]?|ing)": (-1, None),
    r"(?:went|goes|go|gone|going) down|smaller": (-1, None),
    r"doubl(?:e[sd]?|ing)": (1, "2"),
    r"tripl(?:e[sd]?|ing)": (1, "3"),
    r"quadrupl(?:e[sd]?|ing)": (1, "4"),
    r"halv(?:e[sd]?|ing)": (-1, "2"),
    r"(?:did|does)(?: not|n't) (?:change|affect)|no (?:effect on|change)|unchanged|unaffected": (0, None),
    r"(?:stay|remain)(?:s|ed)? (?:the same|unchanged|constant)": (0, None),
    r"chang(?:e[sd]?|ing)|var(?:ied|ying)|mov(?:e[sd]|ing)|went|goes|took|setting": (None, None),
}
_VERB = "|".join(_VERBS)
_NUMBER = r"[-+]?\d+(?:\.\d+|/[1-9]\d*)?"
_AMOUNT = rf"(?:{HEDGE} ?)?(?:(?:exactly|only|just) )?{_NUMBER}"
_SIZES = [
    re.compile(rf"(?: (?:back|further|again|up|down|\w+ly)){{0,3}},? \(?(?:{pattern})\)?", re.I)
    for pattern in (
        rf"(?:by )?(?P<hedge>{HEDGE} )?a factor of (?P<factor>{_AMOUNT})",
        rf"(?:by )?(?P<factor>{_AMOUNT})(?:x\b|-fold| times\b)",
        rf"(?:by|of) (?P<percent>{_AMOUNT}) ?(?:%|percent)",
        rf"(?:by|of) (?P<by>{_AMOUNT})(?: units?\b)?",
        rf"(?:from )?(?P<start>{_AMOUNT}) (?:to|→|up to|down to) (?P<end>{_AMOUNT})",
        rf"(?:to|resulting in) (?P<end>{_AMOUNT})",
    )
]

# What may stand between the phrases of one claim, and what may follow its last.
_JOINS = re.compile(
    r"(?:[ ,:;→]|\b(?:and|but|then|which|that|this|it|the|also|again|only|has|had|have|I|we|when|while"
    r"|as|after|by|with|caus(?:e[sd]|ing)|made|makes|(?:led|leads|leading) to|result(?:s|ed|ing) in"
    r"|produce[sd]|gave|gives|left|leaves)\b)*+",
    re.I,
)
# Any words may stand before one of these: "C fell, which raised the denominator, leading to D rising".
_LEADS_TO = re.compile(r"\b(?:caus(?:ed|ing)|(?:led|leading) to|result(?:ed|ing) in) (?:an? |the )?$")
# The remark in "from 125 (5^3) to 180" is taken out.
_REMARK_ON_START = re.compile(r"(?<=\d) \([^()]{1,120}\)(?=(?: back)?(?: up| down)? to -?\d)")
_CAUSE_FOLLOWS = re.compile(r"\b(?:when|as|after|by|with)\b", re.I)
_ENDS_CLAIM = re.compile(
    r" ?(?:[.!;]*$|[;()=]|,? ?(?:and|but|so|which|while|whereas|because|since)\b"
    r"|,? ?as (?:well|expected|predicted)\b|, (?:(?:further )?\w+ing|consistent|an?|this)\b)",
    re.I,
)
# "While keeping B constant" says nothing more, so it is taken out.
_HELD = re.compile(
    r",? ?\(?\b(?:(?:(?:[Ww]hile|and) )?(?:[Kk]eeping|[Hh]olding|leaving)|[Ww]ith) [\w ,=]{1,40}?"
    r" (?:constant|fixed|unchanged|the same)(?: at \d+)?\)?"
)
_NOT_ASSERTED = re.compile(
    r"\b(?:if|whether|unless|suppose|assum\w+|would|should|will|might|could|may|maybe|perhaps|can|cannot|must"
    r"|expect\w*|predict\w*|hypothes\w+|formula|equation|model|test\w*|check\w*|try|let|next|want|need|plan"
    r"|not|never|no|none|neither|wrong\w*|false|thought|said|claimed)\b|n't|'ll",
    re.I,
)
_PAST = re.compile(
    r"\b(?:\w+ed|rose|risen|fell|fallen|grew|shrank|went|took|was|did|had|made|gave|left)\b", re.I
)
_PRESENT = re.compile(
    r"\b(?:is|are|does|has no|goes|(?:caus|mak|giv|produc|leav)es|(?:lead|result)s)\b", re.I
)
_PLAIN_CHANGE = r"(?:chang|vari|increas|decreas|rais|lower|mov)ed"
_LOOKS_BACK = re.compile(
    r"\b(?:earlier|previously|before|first|initial\w*|so far|overall|summar\w+|recap|recall|between"
    r"|(?:experiment|observation|trial|run|row|step)(?:s|s? #?\d+))\b",
    re.I,
)


class _Phrase(NamedTuple):
    """A change, and where its words stand in the sentence."""

    change: Change
    start: int
    end: int


def read_claims(text: str, inputs: tuple[str, ...], output: str) -> list[Claim]:
    """The claims in a cleaned Thought."""
    if not _names_output(output).search(text):
        return []
    claims: list[Claim] = []
    carried = ""
    for sentence in sentences_of(text):
        sentence = _REMARK_ON_START.sub("", _HELD.sub("", sentence)).strip()
        phrases = list(_phrases(sentence, inputs, output))
        on_output = [phrase.change.name == output for phrase in phrases]
        if carried and on_output == [True]:
            # "I increased A. D fell by 3." reads as one sentence.
            sentence = f"{carried}, {sentence}"
            phrases = list(_phrases(sentence, inputs, output))
        carried = sentence.rstrip(".!") if phrases and not any(on_output) else ""
        if not sentence.endswith("?"):
            found = list(_claims_in(sentence, phrases, inputs, output))
            claims += found or _bare_reports_in(sentence, phrases, output)
    is_latest = len(claims) == 1 and claims[0].is_report and not _LOOKS_BACK.search(text)
    credited = {cause.name for claim in claims for cause in claim.causes}
    also_changed = frozenset(_said_to_change(text, inputs) - credited if credited else ())
    return [replace(claim, is_latest=is_latest, also_changed=also_changed) for claim in claims]


def _claims_in(
    sentence: str, phrases: list[_Phrase], inputs: tuple[str, ...], output: str
) -> Iterator[Claim]:
    """Claims from the start of a sentence, up to the first thing that is not understood."""
    if not phrases or not _is_neutral(sentence[: phrases[0].start], inputs):
        return
    for group in _groups(sentence, phrases, inputs, output):
        said = sentence[group[0].start : group[-1].end]
        if not _ENDS_CLAIM.match(sentence, group[-1].end):
            return
        effect, start, end = next(phrase for phrase in group if phrase.change.name == output)
        causes = tuple(phrase.change for phrase in group if phrase.change.name != output)
        is_report = not _PRESENT.search(said) and bool(_PAST.search(said) or effect.start)
        if (effect.direction is not None or effect.has_size) and (causes or is_report):
            yield Claim(causes, effect, is_report, sentence[start:end])


def _bare_reports_in(sentence: str, phrases: list[_Phrase], output: str) -> Iterator[Claim]:
    """Phrases such as "D fell from 3 to 2", which can be checked whatever the sentence gives as the cause."""
    for change, start, end in phrases:
        is_whole = change.name == output and change.start and _ENDS_CLAIM.match(sentence, end)
        if is_whole and not _NOT_ASSERTED.search(sentence[:start]):
            yield Claim((), change, True, sentence[start:end])


def _is_neutral(words: str, inputs: tuple[str, ...]) -> bool:
    """Whether words before a phrase leave it a plain assertion. "When B is negative" or "I expect" do not."""
    return not _NOT_ASSERTED.search(words) and set(inputs).isdisjoint(re.findall(r"\w+", words))


def _groups(
    sentence: str, phrases: list[_Phrase], inputs: tuple[str, ...], output: str
) -> Iterator[list[_Phrase]]:
    """Each phrase on the output, with the causes before it or, as in "D fell when B rose", after it."""
    group: list[_Phrase] = []
    for phrase in phrases:
        between = sentence[group[-1].end : phrase.start] if group else ""
        if not (_JOINS.fullmatch(between) or (_LEADS_TO.search(between) and _is_neutral(between, inputs))):
            break
        if any(one.change.name == output for one in group):
            follows_effect = group[0].change.name == output and phrase.change.name != output
            if not (follows_effect and (len(group) > 1 or _CAUSE_FOLLOWS.search(between))):
                yield group
                group = []
        group.append(phrase)
    if any(one.change.name == output for one in group):
        yield group


def _said_to_change(text: str, inputs: tuple[str, ...]) -> set[str]:
    """The inputs in words such as "B and C changed too" or "I also raised B"."""
    name = "(?:" + "|".join(map(re.escape, inputs)) + r")\b"
    names = rf"\b{name}(?:(?:,|,? and) {name}){{0,20}}"
    helpers = r"(?: (?:also|both|was|were|had|have|has|been)){0,3}"
    lists = re.findall(rf"({names}){helpers} {_PLAIN_CHANGE}|{_PLAIN_CHANGE} (?:both )?({names})", text)
    return {word for pair in lists for word in re.findall(r"\w+", " ".join(pair))} & set(inputs)


def _phrases(sentence: str, inputs: tuple[str, ...], output: str) -> Iterator[_Phrase]:
    """Each phrase in the sentence, with the sizes that follow its verb."""
    position = 0
    while found := _phrase_pattern(inputs, output).search(sentence, position):
        name = found["object"] or found["subject"] or found["listed"]
        verb = found["before"] or found["after"] or "changed"
        direction, factor = next(_VERBS[words] for words in _VERBS if re.fullmatch(words, verb, re.I))
        hedged = bool(re.search(HEDGE, found[0], re.I))
        said = {"factor": Amount(factor, hedged)} if factor else {}
        position = found.end()
        while size := next(filter(None, (pattern.match(sentence, position) for pattern in _SIZES)), None):
            hedged = bool(re.search(HEDGE, size[0], re.I))
            numbers = {key: text for key, text in size.groupdict().items() if key != "hedge"}
            said |= {key: Amount(re.findall(_NUMBER, text)[-1], hedged) for key, text in numbers.items()}
            position = size.end()
        yield _Phrase(Change(name if name in inputs else output, direction, **said), found.start(), position)


@lru_cache(maxsize=256)
def _names_output(output: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{re.escape(output)}|[Oo]utput|[Rr]esult)\b")


@lru_cache(maxsize=256)
def _phrase_pattern(inputs: tuple[str, ...], output: str) -> re.Pattern[str]:
    symbols = "|".join(map(re.escape, sorted((*inputs, output), key=len, reverse=True)))
    name = rf"(?:(?-i:{symbols})|output|result)(?![\w'])"
    the = r"(?:the )?(?:values? of )?(?:the )?(?:(?:input|output|variable) (?=(?-i:" + symbols + r")\b))?"
    helpers = rf"(?: (?:value|was|is|has|had|been|also|then|to|now|again|only|just|exactly|{HEDGE}))*"
    verb_first = rf"(?:an? )?(?:{HEDGE} )?(?P<before>{_VERB})(?: in| of| to)? {the}(?P<object>{name})"
    name_first = rf"{the}(?P<subject>{name}){helpers} (?P<after>{_VERB})\b"
    listed = rf"(?P<listed>{name}):?(?= (?:from )?{_NUMBER} (?:→|to) )"
    return re.compile(rf"(?<![\w*/^+-])(?<![*/^+=-] )(?:{verb_first}|{name_first}|{listed})", re.I)
