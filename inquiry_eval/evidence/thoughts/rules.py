"""Labels a Thought by rules. docs/scores.md gives their measured agreement with labelled Thoughts."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from inquiry_eval.equations.answers.reading import readable
from inquiry_eval.equations.numeric.evaluation import evaluate
from inquiry_eval.equations.syntax.numbers import show
from inquiry_eval.evidence.thoughts import lexicon as words
from inquiry_eval.evidence.thoughts.arithmetic import NUMBER, check_sums
from inquiry_eval.evidence.thoughts.change_checks import check_change_claims
from inquiry_eval.evidence.thoughts.change_claims import read_claims
from inquiry_eval.evidence.thoughts.cleaning import cleaned, sentences_of
from inquiry_eval.evidence.thoughts.context import Context, Finding
from inquiry_eval.evidence.thoughts.fit_claims import check_fit_claims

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
_MOST_FAULTS_SHOWN = 3
_FARTHEST_OWNER = 200  # characters
_LEADS_TO_OWNER = re.compile(
    r" ?(?:(?:units?|points?|more|to|of|on|in|off|onto|from|the|its|value|rise|drop|increase|decrease) ){0,4}"
    r"(INP|OUT)"
)


class ThoughtLabel(NamedTuple):
    """What kind of Thought it is, and how its arithmetic and claims stand up."""

    kind: Kind
    verification: bool = False
    calculation: bool = False
    correct: bool | None = None
    """Whether the calculation is right. None where there is none, or none that could be checked."""
    claim_true: bool | None = None
    """Whether the observations bear out its claims of change and of fit. None if they do not decide."""
    confounded: bool | None = None
    """Whether it credits a change to some inputs when others moved too. None if it credits no input."""
    fault: str = ""
    """What was false, confounded or wrongly calculated, in words. It quotes the Thought."""

    @property
    def words(self) -> tuple[str, ...]:
        applies = {
            "verification": self.verification,
            "calculation": self.calculation,
            "calculation_correct": self.correct is True,
            "calculation_wrong": self.correct is False,
            "claim_true": self.claim_true is True,
            "claim_false": self.claim_true is False,
            "confounded": self.confounded,
        }
        return self.kind, *(word for word in applies if applies[word])


def label_thought(text: str, context: Context) -> ThoughtLabel:
    """The labels of a Thought, given what the learner had seen by then."""
    text = cleaned(text)
    claims = check_change_claims(read_claims(text, context.inputs, context.output), context)
    claims += check_fit_claims(text, context)
    sentences = sentences_of(_tagged(text, context))
    if "=" in text and not words.HYPOTHESIS.search(" ".join(sentences)):
        text = _without_measuring(text, context)
    sums = check_sums(text, context)
    asserted = [part for sentence in sentences if (part := _asserted(sentence))]

    verification = bool(context.seen) and _verifies(sentences, asserted, bool(sums), context)
    predicted = verification and not sums and words.PREDICTED.search(" ".join(sentences))
    if predicted:
        sums = _check_prediction(predicted[0], context)
    calculation = verification and bool(sums or predicted)
    sums = sums if calculation else []

    facts = [part for part in asserted if not words.SUPPOSING.search(part)]
    kind = _cause_effect_kind(facts) if context.seen else None
    if len(context.seen) > 1 and any(map(words.MEASURED_EFFECT.search, facts)):
        kind = "quantitative"
    if kind is None:
        kind = "statement" if not verification and _only_restates(sentences, context) else "other"

    credits = [claim.confounded for claim in claims if claim.confounded is not None]
    confounded = any(credits) if credits else None
    claim_true = _all_hold(claims)
    if confounded and claim_true:  # its other claims do not make a confounded Thought true
        claim_true = None
    faults = list(dict.fromkeys(finding.fault for finding in (*claims, *sums) if finding.fault))
    fault = "; ".join(faults[:_MOST_FAULTS_SHOWN])
    return ThoughtLabel(kind, verification, calculation, _all_hold(sums), claim_true, confounded, fault)


def _all_hold(findings: list[Finding]) -> bool | None:
    """False if any is false, else True if any holds, else None."""
    decided = [finding.holds for finding in findings if finding.holds is not None]
    return all(decided) if decided else None


def _without_measuring(text: str, context: Context) -> str:
    """The text without sums that test nothing: how far the output moved, or what to set an input to."""
    text = _GAP.sub(lambda gap: "" if {gap[1], gap[2]} <= context.shown else gap[0], text)
    return _CHOICE.sub("", text)


def _tagged(text: str, context: Context) -> str:
    """The text in lower case, with INP for each input, OUT for the output and FORM for each formula."""
    text = _ARTICLE.sub("a ", text)
    names, tags = _variable_pattern(context.inputs, context.output, tuple(context.descriptions.items()))
    text = names.sub(lambda match: tags.get(match[0]) or tags.get(match[0].lower()) or "INP*INP", text)
    text = _TAG_OR_CAPITAL.sub(lambda match: match[1] or match[0].lower(), text)
    return _FORMULA.sub(lambda match: "FORM" if "INP" in match[0] else match[0], text)


@lru_cache(maxsize=256)
def _variable_pattern(
    inputs: tuple[str, ...], output: str, meanings: tuple[tuple[str, str], ...]
) -> tuple[re.Pattern[str], dict[str, str]]:
    """A pattern for every way to name a variable, and the tag, INP or OUT, of each."""
    tags = {word: "OUT" if output in symbols.split() else "INP" for word, symbols in words.QUANTITIES.items()}
    tags |= {meaning.lower(): "OUT" if name == output else "INP" for name, meaning in meanings}
    for tag, pattern in (("OUT", words.OUTPUT_WORDS), ("INP", words.INPUT_WORDS)):
        tags |= {
            form: tag for word in pattern.split("|") for form in (word.removesuffix("s?"), word.rstrip("?"))
        }
    symbols = dict.fromkeys(inputs, "INP") | {output: "OUT"}
    symbols.pop("I", None)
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


def _cause_effect_kind(parts: list[str]) -> Kind | None:
    """The kind of a Thought that links an input to the output, by whether the effect has a size; or None."""
    parts = [words.INPUT_LEFT_ALONE.sub("", part) for part in parts if "FORM" not in part or "OUT" in part]
    parts = [words.NO_CHANGE_TOLD.sub("", part) for part in parts]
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
    """Whether some size is the output's.

    A size belongs to the variable right after it ("halved D"), or else to the last one before it.
    """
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


def _verifies(sentences: list[str], asserted: list[str], has_sums: bool, context: Context) -> bool:
    """Whether the Thought tests a hypothesis against observations."""
    text = " ".join(asserted)
    if has_sums:
        return bool(words.TESTED.search(text) or not words.DERIVING.search(" ".join(sentences)))
    about_a_hypothesis = words.HYPOTHESIS.search(" ".join(sentences)) or (
        context.hypothesis and words.EVIDENCE.search(text)
    )
    if re.search(r"\bverifier|\bverdict", text) and not words.EVIDENCE.search(text):
        return False
    if about_a_hypothesis and any(
        words.TESTED.search(part) and not re.search(r"haven't|not yet|\bif\b", part) for part in asserted
    ):
        return True
    predicted = words.PREDICTED.search(text)
    return bool(
        predicted and re.search(r"\b(?:but|yet|whereas|while|instead|got|saw|observed|actual\w*)\b", text)
    )


def _check_prediction(claim: str, context: Context) -> list[Finding]:
    """Whether the latest hypothesis has, at some observation, the value that the Thought says it has."""
    expression = readable(context.hypothesis or "", context.inputs, context.output)
    if expression is None:
        return []
    stated = re.findall(NUMBER, claim)[-1]
    values = [show(evaluate(expression, seen.values)) for seen in context.seen]
    holds = any(value == stated or ("." in stated and value.startswith(stated[:-1])) for value in values)
    return [Finding(holds, "" if holds else f"the hypothesis gives {stated} at no observation")]


def _only_restates(sentences: list[str], context: Context) -> bool:
    """Whether the Thought reports observations, with no plan and no guess."""
    text = " ".join(sentences)
    plans = any(
        words.INTENT.search(sentence)
        and not re.search(r"can see|let me (?:re|note|list|write|summar|record)", sentence)
        for sentence in sentences
    )
    if not context.seen or plans or words.GUESS.search(re.sub(r"\bso far\b|(?:^|[.!] +)so\b", "", text)):
        return False
    quoted = re.findall(rf"{NUMBER}|undefined", text)
    return bool(words.REPORT.search(text)) or any(number in context.shown for number in quoted)
