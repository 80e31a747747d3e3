"""The words before and after a formula. Only those known to leave it as it is may be dropped."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from inquiry_eval.equations.answers import vocabulary
from inquiry_eval.equations.equivalence.deciding import equivalent
from inquiry_eval.equations.equivalence.landmarks import Landmarks, divisors
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.parser import parse_normalised
from inquiry_eval.equations.syntax.tokens import BRACKETS, closing_bracket
from inquiry_eval.equations.syntax.tree import Expression, variables
from inquiry_eval.errors import Unreadable

_LONGEST = 500  # characters of a lead-in or a remark
_MOST_JOINTS = 24  # inside one clause, which leaves room to list every input
_WORD = re.compile(r"[A-Za-z]\w*(?:'[a-z]+)?")
_LIST = r"\w+(?:(?:, ?| and |, and )\w+)*"

_MARK = re.compile(r"\**(?::(?!=)|[,.!](?=\s)| *(?=\r?\n))")
_LEAD_IN_PART = re.compile(rf"[*_#> \t\r\n]*(?P<word>{_WORD.pattern}|\d+\b)(?P<mark>{_MARK.pattern})?")
_OPENING_ASIDE = re.compile(r"[(\[]([A-Za-z ,]{1,60})[)\]]:?")
_EMPHASIS_END = re.compile(r"[*_]+(?=\s)")

_EMPHASISED_ASIDE = r"[*_]{1,2}\([a-z ]{3,60}\)[*_]"
_REMARK_START = re.compile(
    rf"(?P<mark>[#,;!\n\t—(\[]|(?<=\s)(?://|{_EMPHASISED_ASIDE})|\.(?=\s))|\s[-:]\s|\s(?=[A-Za-z])"
)
_NEXT_OPERAND = re.compile(r"(?:\s+(?P<operator>[-+*/])| )(?P<operand>.+?)(?:,|\band\b)")
_SENTENCE_END = re.compile(r"[#;\n\t—]|//|[.!](?=\s|$)")
_CLAUSE_JOINT = re.compile(r"\s*(?:[,:(\[]|\s-\s|\band\b|(?=\b(?:because|since|where|which|for|with)\b))\s*")
_EMPHASIS = " \r*_`\"',:?✅✔✓☑"

_INPUT_A = re.compile(r"\bA\b(?<!^A)")  # it would pass for the word "a"
_REASON = re.compile(
    r"(?P<approval>.*?)\b(?:because|since|explains why|as(?= \w+ing\b))\b(?P<reason>.+)", re.I
)
_FORMULA_ITSELF = vocabulary.CLAIMS | {"this", "that", "these", "those"}
_NO_CHANGE = frozenset({"no", "not", "unchanged", "same", "constant", "fixed"})
_ORDINAL = re.compile(r"(first|second|third) (?:input|variable)")
_DEFINITION = re.compile(
    rf"(?:where |with |here )?(?P<names>{_LIST}?) (?:is|are|being|as|denotes?|represents?|stands? for) "
    r"(?P<meaning>[a-z ]+)",
    re.I,
)
_UNUSED = re.compile(
    rf"(?:note that |where |so )?(?P<before>{_LIST}?) "
    r"(?:ha(?:s|ve) no (?:effect|influence|impact)(?: on [\w ]+)?"
    r"|(?:is|are) (?:irrelevant|unused|not (?:used|needed|involved))|plays? no (?:role|part)"
    r"|do(?:es)?(?: not|n't) (?:matter|appear|affect [\w ]+))"
    r"|(?:(?:which is |it is )?(?:independent|regardless) of|(?:with )?no dependence on"
    rf"|(?:\w+ )?does(?: not|n't) depend on) (?P<after>{_LIST})",
    re.I,
)
_RESTATEMENT = re.compile(r"(?:(?:or )?equivalently|that is|in other words|i\.e)\W*(?:\w+ ?=)?", re.I)
_SPOKEN = {"times": "*", "multiplied by": "*", "divided by": "/", "over": "/", "plus": "+", "minus": "-"}
_OPERATIONS = {"product": "times", "sum": "plus", "ratio": "over", "quotient": "over", "difference": "minus"}
_NAMED_OPERATION = re.compile(rf"\b(?:the )?({'|'.join(_OPERATIONS)}) of (\w+) (?:and|to) (\w+)$")
_SPOKEN_OPERATOR = re.compile(rf",? \b({'|'.join(_SPOKEN)})\b")

_IF = (
    r"(?:for ?all|∀|for(?: any)?|when(?:ever)?|where(?:ver)?|with|if|at"
    r"|(?:provided|assuming|given)(?: that)?|(?:as|so) long as)"
)
_SIDE = r"[^,:=\n]{1,40}"
_LEADING_CONDITION = re.compile(rf"(?P<condition>{_IF} {_SIDE}(?:[≠≥>]|[!>]=){_SIDE})[,:]\s", re.I)
_ANY_VALUES = re.compile(
    rf"(?:{_IF} )?(?:real (?:numbers |values of )?(?P<after>{_LIST})"
    rf"|(?P<before>{_LIST}?) (?:in|∈) (?:mathbb ?)?\{{?R\}}?)"
)
_CONDITION = re.compile(
    rf"(?:note:? (?:that )?)?(?:(?:which is |it is )?(?:valid|defined|holds) (?:only )?)?"
    rf"(?:{_IF} |requires )?"
    r"(?P<left>.+?) ?(?:"
    r"(?:≠|!=|=/=|<>|(?:is |are )?not equal to |(?:does not|cannot|must not) (?:equal|be equal to) "
    r"|is different from |differs from ) ?(?P<excluded>.+)"
    r"|(?P<nonzero>(?:is |are |must be )?(?:non-?zero|not (?:zero|0))"
    r"|(?:must not|cannot|can't) be (?:zero|0)|must differ|(?:are|must be) (?:different|distinct))"
    r"|(?:>=?|≥|<=?|≤) ?(?P<bound>.+)"
    r"|(?:is|are) (?:positive|non-?negative))",
    re.I,
)
_ADJECTIVE_FIRST = re.compile(rf"\b(non-?zero|positive|non-?negative) ({_LIST})$", re.I)
_EXCEPTION = re.compile(
    rf"(?:(?:which is |it is |\w+ is )?(?:undefined|not defined) {_IF}|except(?: {_IF})?|unless) "
    r"(?P<left>.+?) ?(?:==?|\bis\b|\bequals\b) ?(?P<excluded>.+)",
    re.I,
)


def with_condition_last(text: str) -> str:
    """Moves the condition of `For B ≠ 0, D = A/B` to the end, so that it is judged like any remark."""
    match = _LEADING_CONDITION.match(text)
    return f"{text[match.end() :].rstrip('. ')}, {match['condition']}" if match else text


def without_lead_in(text: str, names: Names) -> str:
    """The text after words such as `I think the equation is:`."""
    aside = _OPENING_ASIDE.match(text)
    position = end = aside.end() if aside and _doubts(aside[1]) else 0
    has_prose = lists_names = False
    while part := _LEAD_IN_PART.match(text, position, _LONGEST):
        word, position = part["word"], part.end()
        phrase = vocabulary.PHRASES.match(text, part.start("word"))
        if phrase:
            position = phrase.end()
            if mark := _MARK.match(text, position):
                position = end = mark.end()
        elif word.lower() in vocabulary.OPENING_WORDS:
            has_prose = has_prose or _is_prose(word, names)
            introduces = part["mark"] is not None or word.lower() in vocabulary.INTRODUCERS
            if has_prose and introduces and len(word) > 1:
                end, lists_names = position, False
        elif word.lower() in ("between", "relating", "terms"):
            lists_names = True
        elif word == names.all[-1] or (lists_names and word in names.all):
            if has_prose and ":" in (part["mark"] or ""):
                end = position
        else:
            break
    emphasis = _EMPHASIS_END.match(text, end) if end else None
    return text[emphasis.end() if emphasis else end :]


def remark_starts(text: str, names: Names) -> Iterator[int]:
    """Each place where a closing remark could begin, from the left."""
    for match in _REMARK_START.finditer(text, max(1, len(text) - _LONGEST)):
        word = _WORD.match(text, match.end())
        # With no mark before it, the a of `m a fits` is part of the formula.
        could_begin = match["mark"] or (word and _is_prose(word[0], names))
        if could_begin and not _is_more_formula(text[match.start() :], names):
            yield match.start()


def is_harmless(
    remark: str, names: Names, formula: Callable[[], Expression], judged: dict[str, bool]
) -> bool:
    """Whether every clause of a closing remark is of a known kind that leaves the formula as it is.

    Args:
        remark: From one of `remark_starts` to the end of the answer.
        names: The inputs, and last the output.
        formula: Reads what stands before the remark. It is called only for clauses that depend on that.
        judged: A cache of verdicts on clauses, shared by the possible remarks of one answer.
    """
    if not _WORD.search(remark):
        return False
    reader = _Clauses(names, formula, judged)
    try:
        return all(map(reader.harmless, _SENTENCE_END.split(remark.replace("i.e.", "i.e,"))))
    except Unreadable:
        return False


def _is_more_formula(rest: str, names: Names) -> bool:
    """Whether it opens with a further factor or term, such as the `(A + B)` of `2(A + B)/C, C ≠ 0`.

    A condition would otherwise take that for the first of the things that it lists.
    """
    if rest[0] in BRACKETS:
        end = closing_bracket(rest, 0)
        return end is not None and _is_formula(rest[1:end], names)
    match = _NEXT_OPERAND.match(rest)
    if not match:
        return False
    opens_bullet = rest[0] == "\n" and match["operator"] in ("-", "*")  # - A, B ≠ 0
    if opens_bullet and names.variable(match["operand"].strip()):
        return False
    return _is_formula(match["operand"], names)


def _is_formula(text: str, names: Names) -> bool:
    try:
        parse_normalised(text, names)
    except Unreadable:
        return False
    return True


def _is_prose(word: str, names: Names) -> bool:
    """Whether the word cannot be a run of variables and functions."""
    try:
        names.split(word)
    except Unreadable:
        return True
    return False


class _Clauses:
    """Judges the clauses of a remark. Each kind of harmless clause has a method."""

    def __init__(self, names: Names, formula: Callable[[], Expression], judged: dict[str, bool]) -> None:
        self._names = names
        self._formula = formula
        self._judged = judged

    def harmless(self, text: str) -> bool:
        """Whether it is one harmless clause, or one followed by more."""
        text = _trimmed(text)
        if text not in self._judged:
            self._judged[text] = self._is_clause(text) or any(
                self._is_clause(_trimmed(text[: joint.start()])) and self.harmless(text[joint.end() :])
                for joint in islice(_CLAUSE_JOINT.finditer(text, 1), _MOST_JOINTS + 1)
            )
        return self._judged[text]

    def _is_clause(self, text: str) -> bool:
        by_words = (_approves, _doubts, vocabulary.ASIDES.fullmatch, self._defines)
        by_formula = (self._reasons, self._names_unused, self._states_domain, self._restates)
        return not text or any(kind(text) for kind in (*by_words, *by_formula))

    def _reasons(self, text: str) -> bool:
        """Whether it reports what was seen: `because doubling C halves the output`."""
        match = _REASON.fullmatch(text)
        if not match or not _only(match["approval"], vocabulary.CLOSING_WORDS):
            return False
        if re.search(rf"\b{self._names.all[-1]} ?= ?[-(]*[A-Za-z]|\bnot (?!change|affect)", match["reason"]):
            return False
        found = _WORD.findall(vocabulary.PHRASES.sub(" ", match["reason"]))
        words = {word.lower() for word in found if not self._names.variable(word)}
        if not words <= vocabulary.CLOSING_WORDS | vocabulary.EFFECTS:
            return False
        # "because D is this minus C" and "because C is subtracted" go on with the formula.
        if words & vocabulary.EFFECTS and words & _FORMULA_ITSELF:
            return False
        inputs = set(found) & set(self._names.all[:-1])
        return bool(words & _NO_CHANGE) or inputs <= variables(self._formula())

    def _defines(self, text: str) -> bool:
        """Whether it says what a variable is: `where m is the mass`."""
        match = _DEFINITION.fullmatch(text)
        if not match or not self._listed(match["names"]):
            return False
        if ordinal := _ORDINAL.search(match["meaning"]):
            place = ("first", "second", "third").index(ordinal[1])
            if self._listed(match["names"]) != set(self._names.all[place : place + 1]):
                return False  # it gives the name to another input
        nouns = vocabulary.QUANTITIES | {"input", "inputs", "output", "values", "variables"}
        meaning = set(vocabulary.PHRASES.sub(" ", match["meaning"]).lower().split())
        return bool(meaning & nouns) and meaning <= nouns | (vocabulary.FILLERS - {"and", "a", "with"})

    def _names_unused(self, text: str) -> bool:
        """Whether it says `C has no effect`, of an input that the formula lacks."""
        match = _UNUSED.fullmatch(text)
        if not match or not (listed := self._listed(match["before"] or match["after"])):
            return False
        affected = re.search(r" (?:on|affect) (.+)", text)
        if (
            match["before"]
            and affected
            and affected[1] not in (self._names.all[-1], "it", "the output", "the result")
        ):
            return False
        return not listed & variables(self._formula())

    def _states_domain(self, text: str) -> bool:
        """Whether it says where the formula has a value: `where B ≠ 0`.

        An inequality must be on what stands in a root, logarithm or divisor. `A*B for A > 0` has no such
        cause, so it is half of a formula in pieces.
        """
        if match := _ANY_VALUES.fullmatch(text):
            return bool(self._listed(match["before"] or match["after"]))
        match = _EXCEPTION.fullmatch(text) or _CONDITION.fullmatch(_ADJECTIVE_FIRST.sub(r"\2 is \1", text))
        if not match:
            return False
        parts = match.groupdict()
        other = re.sub(r"\bzero\b", "0", parts.get("excluded") or parts.get("bound") or "0")
        try:
            sides = [parse_normalised(one, self._names) for one in (*_items(match["left"]), other)]
        except Unreadable:
            return False
        named = set().union(*map(variables, sides))
        if not named or self._names.all[-1] in named:
            return False
        if match.re is _CONDITION and (parts["excluded"] or parts["nonzero"]):
            return True
        causes = Landmarks(self._formula()).edges
        if match.re is _EXCEPTION or (other == "0" and not re.search("[<≤]", text)):
            causes = [*causes, *divisors(self._formula())]
        return any(named & variables(cause) for cause in causes)

    def _restates(self, text: str) -> bool:
        """Whether it is the same formula again: `A times B, minus C`, or `equivalently D = B*A - C`."""
        text = _NAMED_OPERATION.sub(lambda match: f"{match[2]} {_OPERATIONS[match[1]]} {match[3]}", text)
        lead = _RESTATEMENT.match(text)
        if not lead and not _SPOKEN_OPERATOR.search(text):
            return False
        spoken = _SPOKEN_OPERATOR.sub(lambda match: _SPOKEN[match[1]], text[lead.end() if lead else 0 :])
        try:
            again = parse_normalised(spoken, self._names)
        except Unreadable:
            return False
        return equivalent(again, self._formula())

    def _listed(self, text: str) -> set[str]:
        """The variables of a list such as `A, B and C`, or none if it holds anything else."""
        found = [self._names.variable(item) for item in _items(text)]
        return {name for name in found if name} if all(found) else set()


def _approves(text: str) -> bool:
    """Whether it only commends the formula: `which fits all 7 observations`, `for every trial`."""
    words = {word.lower() for word in _WORD.findall(text)}
    is_universal = bool(words & {"all", "every", "each"}) and len(words) > 2
    has_point = is_universal or bool(words & (vocabulary.APPROVAL | vocabulary.CLAIMS))
    return has_point and _only(text, vocabulary.CLOSING_WORDS) and not _INPUT_A.search(text)


def _doubts(text: str) -> bool:
    """Whether it says only how sure the writer is: `tentative`, `still to be tested`."""
    rest, phrases = vocabulary.DOUBT_PHRASES.subn(" ", text)
    has_point = phrases > 0 or not vocabulary.DOUBTS.isdisjoint(_WORD.findall(rest.lower()))
    return has_point and _only(rest, vocabulary.DOUBTING_WORDS) and not _INPUT_A.search(text)


def _only(text: str, words: frozenset[str]) -> bool:
    text = vocabulary.PHRASES.sub(" ", text)
    return all(word in words for word in text.lower().replace(",", " ").split())


def _items(text: str) -> list[str]:
    return re.split(r",? and |, ?", text)


def _trimmed(text: str) -> str:
    """The text with single spaces, and without emphasis or the brackets of an aside."""
    text = " ".join(text.split()).replace(" ,", ",").strip(_EMPHASIS)
    text = re.sub(r"^- (?=[A-Za-z]{2})", "", text)
    for opening, closing in ("()", "[]"):
        if text.startswith(opening) and text.endswith(closing):
            text = text[1:-1]
        elif text.endswith(closing) and text.count(closing) > text.count(opening):
            text = text[:-1]
        elif text.startswith(opening) and text.count(opening) > text.count(closing):
            text = text[1:]
    return text.strip(_EMPHASIS)
