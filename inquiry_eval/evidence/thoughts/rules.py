"""Labels a Thought by rules. docs/scores.md gives their measured agreement with labelled Thoughts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from inquiry_eval.equations.answers.reading import readable
from inquiry_eval.equations.numeric.evaluation import evaluate
from inquiry_eval.equations.syntax.numbers import show
from inquiry_eval.evidence.thoughts import lexicon as words
from inquiry_eval.evidence.thoughts.arithmetic import NUMBER, check_sums
from inquiry_eval.evidence.thoughts.checking import check_claims
from inquiry_eval.evidence.thoughts.claims import read_claims
from inquiry_eval.evidence.thoughts.cleaning import cleaned, sentences_of
from inquiry_eval.steps import Observation

Kind = Literal["quantitative", "qualitative", "statement", "other"]
KINDS: tuple[Kind, ...] = ("quantitative", "qualitative", "statement", "other")

_GAP = re.compile(rf"(?<![\w.)])(?<![-+*/^] )(?<![-+*/^])({NUMBER}) ?[-/] ?\(?({NUMBER})\)? ?= ?")
_CHOICE = re.compile(r"\bset \w+ ?(?:=|to) ?[\d +*/^().-]{1,60}=")
_FORMULA = re.compile(
    r"(?:OUT ?= ?)?[-(]{0,20}(?:INP|\d++)\)*+(?: ?(?:[-+*/^]|\*\*) ?\(*(?:INP|\d+)\)*|\(*INP\)*){1,40}"
)
# The word "A" at the start of a sentence, where it is not the input.
_ARTICLE = re.compile(
    r"(?:^|(?<=[.!?:] )|(?<=\n))A "
    r"(?=\d|\w+er\b|(?!(?:is|was|has|does|went|rose|fell|grew|became)\b)[a-z]+[^sd\W] (?!\d))"
)
_TAG_OR_CAPITAL = re.compile(r"(INP|OUT)|[A-Z]")
_ENTITY = re.compile(r"INP|OUT")
_FARTHEST_OWNER = 200  # characters
_LEADS_TO_OWNER = re.compile(
    r" ?(?:(?:units?|points?|more|to|of|on|in|off|onto|from|the|its|value|rise|drop|increase|decrease) ){0,4}"
    r"(INP|OUT)"
)


class ThoughtLabel(NamedTuple):
    kind: Kind
    verification: bool = False
    calculation: bool = False
    correct: bool | None = None
    """None where there is no calculation, or none that could be checked."""
    claim_true: bool | None = None
    """Whether the observations bear out what it says of changes. None where that cannot be checked."""

    @property
    def words(self) -> list[str]:
        applies = {
            "verification": self.verification,
            "calculation": self.calculation,
            "calculation_correct": self.correct is True,
            "calculation_wrong": self.correct is False,
            "claim_true": self.claim_true is True,
            "claim_false": self.claim_true is False,
        }
        return [self.kind, *(word for word in applies if applies[word])]


@dataclass(frozen=True)
class Setting:
    """What a Thought is about."""

    inputs: tuple[str, ...]
    output: str
    seen: Sequence[Observation]
    hypothesis: str | None = None
    descriptions: Mapping[str, str] = field(default_factory=dict)
    noise: float = 0.0
    digits: int | None = None

    @cached_property
    def shown(self) -> set[str]:
        """The outputs so far, as they were written."""
        return {show(one.result) for one in self.seen}


def label_thought(text: str, setting: Setting) -> ThoughtLabel:
    text = cleaned(text)
    claims = read_claims(text, setting.inputs, setting.output)
    claim_true = check_claims(claims, setting.seen, setting.noise, setting.digits)
    sentences = sentences_of(_tagged(text, setting))
    if "=" in text and not words.CLAIM.search(" ".join(sentences)):
        text = _without_measuring(text, setting)
    sums = check_sums(text, setting.inputs, setting.output, setting.seen)
    asserted = [part for sentence in sentences if (part := _asserted(sentence))]

    verification = bool(setting.seen) and _verifies(sentences, asserted, bool(sums), setting)
    predicted = verification and not sums and words.PREDICTED.search(" ".join(sentences))
    if predicted:
        sums = _check_prediction(predicted[0], setting)
    calculation = verification and bool(sums or predicted)

    facts = [part for part in asserted if not words.SUPPOSING.search(part)]
    kind = _link(facts) if setting.seen else None
    if len(setting.seen) > 1 and any(map(words.MEASURED_EFFECT.search, facts)):
        kind = "quantitative"
    if kind is None:
        kind = "statement" if not verification and _only_restates(sentences, setting) else "other"
    correct = all(sums) if calculation and sums else None
    return ThoughtLabel(kind, verification, calculation, correct, claim_true)


def _without_measuring(text: str, setting: Setting) -> str:
    """Working out how far the output moved, or what to set an input to, tests nothing."""
    text = _GAP.sub(lambda gap: "" if {gap[1], gap[2]} <= setting.shown else gap[0], text)
    return _CHOICE.sub("", text)


def _tagged(text: str, setting: Setting) -> str:
    """The text in lower case, with INP for each input, OUT for the output and FORM for each formula."""
    text = _ARTICLE.sub("a ", text)
    names, tags = _namer(setting.inputs, setting.output, tuple(setting.descriptions.items()))
    text = names.sub(lambda match: tags.get(match[0]) or tags.get(match[0].lower()) or "INP*INP", text)
    text = _TAG_OR_CAPITAL.sub(lambda match: match[1] or match[0].lower(), text)
    return _FORMULA.sub(lambda match: "FORM" if "INP" in match[0] else match[0], text)


@lru_cache(maxsize=256)
def _namer(
    inputs: tuple[str, ...], output: str, meanings: tuple[tuple[str, str], ...]
) -> tuple[re.Pattern[str], dict[str, str]]:
    tags = {word: "OUT" if output in symbols.split() else "INP" for word, symbols in words.QUANTITIES.items()}
    del tags["work"], tags["current"], tags["pull"], tags["power"]  # more often not quantities
    tags |= {meaning.lower(): "OUT" if name == output else "INP" for name, meaning in meanings}
    for tag, pattern in (("OUT", words.OUTPUT_WORDS), ("INP", words.INPUT_WORDS)):
        tags |= {
            form: tag for word in pattern.split("|") for form in (word.removesuffix("s?"), word.rstrip("?"))
        }
    symbols = dict.fromkeys(inputs, "INP") | {output: "OUT"}
    if "I" in symbols:
        symbols.pop("I")
    parts = ["(?i:" + "|".join(map(re.escape, sorted(tags, key=len, reverse=True))) + ")"]
    parts += [
        r"a(?= ?[.,=*/+]| (?:is|was|by|from|to|went|\w+ed)\b)" if name == "a" else re.escape(name)
        for name in symbols
    ]
    if letters := "".join(name for name in inputs if len(name) == 1 and name.isupper() and name != "I"):
        parts.append(f"[{letters}]{{2,5}}")
    return re.compile(
        rf"(?:(?<![A-Za-z_'])|(?<=Delta))(?:{'|'.join(parts)})(?![\w'])|{re.escape(output)}(?='s)"
    ), tags | symbols


def _asserted(sentence: str) -> str:
    """The part of a sentence that is neither a question nor a plan."""
    if sentence.rstrip().endswith("?"):
        sentence = re.split(r"[;:]|, (?:so|maybe|perhaps|or)\b|, (?=[^,]*$)", sentence)[0]
        if sentence.rstrip().endswith("?"):
            return ""
    intent = words.INTENT.search(sentence)
    if intent and not re.match(r"\w+ can (?:see|tell|observe|conclude|say)", sentence[intent.start() :]):
        return sentence[: intent.start()].strip()
    return sentence.strip()


def _link(parts: list[str]) -> Kind | None:
    """Whether a change of an input is linked to the output, and whether the effect has a size."""
    parts = [words.INPUT_LEFT_ALONE.sub("", part) for part in parts if "FORM" not in part or "OUT" in part]
    text = " ; ".join(parts)
    if (
        any(
            words.PROPORTION.search(part) and ("OUT" in part or words.ANY_CHANGE.search(part))
            for part in parts
        )
        and "INP" in text
    ):
        return "quantitative"
    changes = [part for part in parts if words.CHANGE.search(part) or words.NO_EFFECT.search(part)]
    caused = any("INP" in part and words.ANY_CHANGE.search(part) for part in parts)
    effects = [part for part in changes if "OUT" in part]
    if not effects and caused:
        # The output often goes unnamed: "doubling B doubled it".
        effects = [
            part
            for part in changes
            if len(words.CHANGE.findall(part)) > 1 and re.search(r"\b(?:it|things)\b", part)
        ]
    if effects and (caused or any("INP" in part for part in effects) or len(words.CHANGE.findall(text)) > 1):
        sized = any(_output_has_size(part) for part in changes) or words.BEFORE_AND_AFTER.search(text)
        return "quantitative" if sized else "qualitative"
    if "INP" in text and (words.DIRECTION.search(text) or words.NO_EFFECT.search(text)):
        return "qualitative"
    return None


def _output_has_size(part: str) -> bool:
    """A size belongs to the variable right after it ("halved D"), or else to the last one before it."""
    for size in words.SIZE.finditer(part):
        if following := _LEADS_TO_OWNER.match(part, size.end()):
            if following[1] == "OUT":
                return True
            continue
        before = part[max(0, size.start() - _FARTHEST_OWNER) : size.start()]
        owners = _ENTITY.findall(before)
        if owners and (owners[-1] == "OUT" or re.search(r"\b(?:it|that's)\b[^,;]{0,12}$", before)):
            return True
    return False


def _verifies(sentences: list[str], asserted: list[str], has_sums: bool, setting: Setting) -> bool:
    text = " ".join(asserted)
    if has_sums:
        return bool(words.TESTED.search(text) or not words.DERIVING.search(" ".join(sentences)))
    about_a_claim = words.CLAIM.search(" ".join(sentences)) or (
        setting.hypothesis and words.EVIDENCE.search(text)
    )
    if re.search(r"\bverifier|\bverdict", text) and not words.EVIDENCE.search(text):
        return False
    if about_a_claim and any(
        words.TESTED.search(part) and not re.search(r"haven't|not yet|\bif\b", part) for part in asserted
    ):
        return True
    predicted = words.PREDICTED.search(text)
    return bool(
        predicted and re.search(r"\b(?:but|yet|whereas|while|instead|got|saw|observed|actual\w*)\b", text)
    )


def _check_prediction(claim: str, setting: Setting) -> list[bool]:
    """Whether the latest hypothesis has, at some observation, the value that the Thought says it has."""
    expression = readable(setting.hypothesis or "", setting.inputs, setting.output)
    if expression is None:
        return []
    stated = re.findall(NUMBER, claim)[-1]
    values = [show(evaluate(expression, seen.values)) for seen in setting.seen]
    return [any(value == stated or ("." in stated and value.startswith(stated[:-1])) for value in values)]


def _only_restates(sentences: list[str], setting: Setting) -> bool:
    text = " ".join(sentences)
    plans = any(
        words.INTENT.search(sentence)
        and not re.search(r"can see|let me (?:re|note|list|write|summar|record)", sentence)
        for sentence in sentences
    )
    if not setting.seen or plans or words.GUESS.search(re.sub(r"\bso far\b|(?:^|[.!] +)so\b", "", text)):
        return False
    quoted = re.findall(rf"{NUMBER}|undefined", text)
    return bool(words.REPORT.search(text)) or any(number in setting.shown for number in quoted)
