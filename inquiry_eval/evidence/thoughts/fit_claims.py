"""Reads and checks a Thought's claims that a formula matches the observations, or that it does not.

A sentence gives a claim only if it is clear which formula it is about.
"""

import re
from collections.abc import Iterator
from fractions import Fraction

from inquiry_eval.equations.answers.reading import readable
from inquiry_eval.equations.syntax.tree import Expression, plain, variables
from inquiry_eval.errors import excerpt
from inquiry_eval.evidence.hypotheses import first_misfit, refutation
from inquiry_eval.evidence.thoughts import lexicon
from inquiry_eval.evidence.thoughts.arithmetic import NUMBER, mathematics_in
from inquiry_eval.evidence.thoughts.cleaning import sentences_of
from inquiry_eval.evidence.thoughts.context import Context, Finding
from inquiry_eval.steps import Observation

_MOST_CLAIMS = 10

# These patterns apply to text in lower case.
_VERB = re.compile(
    r"\b(?:(?P<against>inconsistent|contradict(?:s|ed)?|disagrees?|refute[sd]|conflicts?)"
    r"|match(?:e[sd]|ing)?|fit(?:s|ted)?|align(?:s|ed|ing)?|agree(?:s|d|ing)?|consistent|lines? up|in line"
    r"|confirm(?:s|ed|ing)|support(?:s|ed|ing)|satisfie[sd]|explains?|accounts? for|reproduces?|checks out"
    r"|(?P<vague>holds?|held|work(?:s|ed)?))\b"
)
_NEGATED = re.compile(r"(?:\bnot|n't|\bno longer|\bnever|\bfail(?:s|ed)? to) (?:\w+ ){0,3}$")
_NEW_CLAUSE = re.compile(r"\b(?:but|whereas|however|yet|although)\b|;")
# Before the verb, these make it a plan, a condition or a search: "I need a formula that fits".
_NOT_ASSERTED = re.compile(
    r"\b(?:if|whether|unless|would|should|will|might|could|may|can|must|let|need|want|try|find|to see|no|none"
    r"|nothing|neither|thought)\b(?! longer)|'ll"
    r"|(?<!seems )(?<!seem )(?<!appears )(?<!fails )\bto $|\w that $"
)
# Anywhere in the clause, these make it a claim about less than the formula's values, or about the verifier.
_QUALIFIED = re.compile(
    r"\b(?:except|only|partl?y|partial\w*|almost|close\w*|roughly|approximate\w*|some\w*|most\w*|better"
    r"|nearly|best|trend|direction|terms?|part|sign|slope|changes?|until|verifier|verdict|hidden"
    r"|true equation)\b"
)
_CALLS_IT_A_FORMULA = r"\b(?:hypothesis|formula|equation|guess|expression)"
_INTRODUCES_FORMULA = re.compile(rf"{_CALLS_IT_A_FORMULA}(?: (?:that|of|is))?[:,]? \(?$")
_REFERS_TO_HYPOTHESIS = re.compile(
    rf"\b(?:the|my|our|this) (?:(?:current|previous|last|latest|proposed) )?{_CALLS_IT_A_FORMULA}\b"
    r"(?! (?:that|of)\b)"
)
_FORMULA_GOES_ON = re.compile(r"(?:plus|minus|times|over|divided|multiplied|squared|cubed|with|to the)\b")
_ALL_DATA = re.compile(
    r"\b(?:all|every\w*|each|both|so far|data(?! point)|observations|values|experiments|results|points|cases"
    r"|rows|outputs|tests|trials|inputs)\b"
)
_SOME_DATA = re.compile(
    r"\b(?:first|second|third|fourth|earlier|initial\w*|these|those|other|(?:last|latest) \d+"
    r"|(?:previous|prior) (?!hypothesis|formula|equation|guess)\w+"
    r"|(?:experiment|observation|trial|run|row)s? #?\d+)\b"
)
_REPORTS_A_CHANGE = re.compile(rf"(?:{lexicon.MOVED}|{lexicon.FACTOR})(?!.{{0,80}}\bto -?\d)")


def check_fit_claims(text: str, context: Context) -> list[Finding]:
    """What the observations say of each such claim in a cleaned Thought."""
    if not context.seen or not _VERB.search(text.lower()):
        return []
    findings: list[Finding] = []
    # A formula that the Thought has written takes the place of the latest Hypothesis.
    hypothesis = readable(context.hypothesis or "", context.inputs, context.output)
    point: dict[str, Fraction] = {}
    for sentence in sentences_of(_with_formulas_for_words(text, context)):
        point = _values_set_in(sentence, context) or point
        *earlier, clause = _NEW_CLAUSE.split(sentence)
        hypothesis = [hypothesis, *_formulas_in(" ; ".join(earlier), context)][-1]
        written = list(_formulas_in(clause, context))
        hypothesis = [hypothesis, *written][-1]
        lower = clause.lower()
        is_clear = len(set(written)) == 1 or (not written and _REFERS_TO_HYPOTHESIS.search(lower))
        if hypothesis and is_clear and (finding := _check(lower, hypothesis, point, context)):
            findings.append(finding)
            if len(findings) == _MOST_CLAIMS:
                break
    return findings


def _check(clause: str, formula: Expression, point: dict[str, Fraction], context: Context) -> Finding | None:
    """The finding on a clause about `formula`. `point` holds the values that the Thought last spoke of."""
    verbs = list(_VERB.finditer(clause))
    if not verbs or clause.endswith("?") or _QUALIFIED.search(clause):
        return None
    before = clause[: verbs[0].start()]
    stances = {bool(verb["against"]) == bool(_NEGATED.search(clause[: verb.start()])) for verb in verbs}
    if len(stances) > 1 or _NOT_ASSERTED.search(before) or _REPORTS_A_CHANGE.search(before):
        return None

    def misfit(observations: list[Observation]) -> Observation | None:
        return first_misfit(
            formula, observations, context.inputs, context.output, context.noise, context.digits
        )

    name = excerpt(plain(formula), 80)
    if stances == {False}:
        if misfit(context.seen):
            return Finding(True)
        # A formula that fits may still "not work", since the verifier may have rejected it.
        return None if verbs[0]["vague"] else Finding(False, f"{name} does fit every observation")

    if _SOME_DATA.search(clause):
        # It is not known which observations are meant, so only all or none decides.
        meant = context.seen
        if misfit(meant) and not all(misfit([seen]) for seen in meant):
            return None
    elif _ALL_DATA.search(clause):
        meant = context.seen
    else:
        meant = [seen for seen in context.seen if point.items() <= seen.values.items()][-1:]
    if refuting := misfit(meant):
        return Finding(False, f"{name} {refutation(formula, refuting, context.output, context.digits)}")
    return Finding(True) if meant else None


def _with_formulas_for_words(text: str, context: Context) -> str:
    """The text with "D = A*B" in place of "D is the product of A and B", and likewise for sums."""
    name = "(?:" + "|".join(map(re.escape, context.inputs)) + r")\b"
    phrase = (
        rf"(\b{re.escape(context.output)} is )?the (product|sum) of ({name}(?:(?:,|,? and) {name}){{1,20}})"
    )

    def as_formula(match: re.Match[str]) -> str:
        formula = re.sub(r",? and |, ", "*" if match[2] == "product" else " + ", match[3])
        return f"{context.output} = {formula}" if match[1] else formula

    return re.sub(phrase, as_formula, text)


def _formulas_in(clause: str, context: Context) -> Iterator[Expression | None]:
    """Each formula of the inputs in the clause, or None for one that may be only part of an equation."""
    for start, end in mathematics_in(clause, (*context.inputs, context.output)):
        sides = [side.strip() for side in clause[start:end].split("=")]
        is_equation = len(sides) > 1 and sides[0].lstrip("(") == context.output
        text = _balanced(sides[is_equation])
        if not is_equation and not re.search(r"[A-Z]{2}|[-+*/^]", text):
            continue  # a lone input or number, as in "A = 2"
        formula = readable(text, context.inputs, context.output)
        if formula is None:
            yield None
        elif used := variables(formula):
            is_whole = is_equation or len(used) == len(context.inputs) or _is_introduced(clause, start)
            yield formula if is_whole and not _FORMULA_GOES_ON.match(clause, end) else None


def _is_introduced(clause: str, start: int) -> bool:
    """Whether words such as "the hypothesis" stand just before this place."""
    return bool(_INTRODUCES_FORMULA.search(clause[max(0, start - 30) : start].lower().rstrip() + " "))


def _balanced(text: str) -> str:
    """Without a bracket of the sentence's at its end, as in "(D = A*B)" or "A*B (which fits"."""
    text = text.rstrip("( ")
    return text[:-1] if text.count(")") > text.count("(") else text


def _values_set_in(sentence: str, context: Context) -> dict[str, Fraction]:
    """The values in words such as "for A=2". The B of "A + B = 5" is not set."""
    stated = re.findall(rf"(?<![-+*/^])(?<![-+*/^] )\b(\w{{1,64}}) ?(?:=|is) ?({NUMBER})", sentence)
    return {name: Fraction(value) for name, value in stated if name in context.inputs}
