"""The patterns of a step's label, a call and a blank form, with the Markdown or LaTeX round them."""

import re

TEX_OPENING = (
    r"(?:(?:\$|\\[\[(]|\\displaystyle|\\(?:boxed|fbox|(?:text|math)[a-z]{0,6}|operatorname) ?\{) ?){0,6}"
)
LINE_START = rf"^[ \t>#*_`+•-]{{0,20}}(?:(?:step ?)?\d{{1,3}} ?[.):][ \t*_`]{{0,6}})?{TEX_OPENING}"
LABELS = "thought|hypothesis|action|observation|verdict"
_ADJECTIVES = "(?:(?:my|final|next|new|first|revised|updated|current) ){0,2}"
_LABEL_END = r"(?: ?#?\d{1,3})?(?: \([\w ]{1,30}\))?[*_`}]{0,3} ?[:：](?:[*_]{2,3}|[*_](?=\s)| ?\})?"
_AFTER_A_WORD = r"(?<=[^\"'`“‘\s] )[*_]{0,2}"
_HEADING_START = rf"^#{{1,6}} [*_]{{0,2}}{_ADJECTIVES}"
_HEADING_END = r"(?: \d{1,3})?[*_ ]{0,4}$"

# The group that matches says where the label stands: it starts a `line`, a `sentence` or a `heading`, or it
# is `inline`, after another word.
LABEL = re.compile(
    rf"(?:{LINE_START}{_ADJECTIVES}(?P<line>{LABELS})"
    rf"|(?<=[.!?;)] )[*_]{{0,2}}(?P<sentence>(?-i:{LABELS.title()}))"
    rf"|{_AFTER_A_WORD}(?P<inline>action)){_LABEL_END}"
    rf"|{_HEADING_START}(?P<heading>{LABELS}){_HEADING_END}",
    re.IGNORECASE | re.MULTILINE,
)
ACTION_LABEL = (
    rf"(?:(?:{LINE_START}{_ADJECTIVES}|{_AFTER_A_WORD})action{_LABEL_END}"
    rf"|{_HEADING_START}action{_HEADING_END})"
)
# Models that were trained on other tasks end with this in place of a call to finish.
FINAL_ANSWER = re.compile(
    rf"(?:{LINE_START}(?:[✅✔🎯👉] ?[*_]{{0,2}})?(?:(?:so|thus|therefore),? )?"
    r"(?:(?:my |the )?final[ _](?:answer|equation|formula)|finish(?=[*_]*:))"
    rf"|(?<=[.!:] )[*_]{{0,2}}(?-i:Final [Aa]nswer))(?:(?: is)?{_LABEL_END}|{_HEADING_END}| is\b)",
    re.IGNORECASE | re.MULTILINE,
)
INPUT_LABEL = r"[*_`]{0,3}(?:(?:action|tool)[ _]?)?(?:input|arguments|args|parameters)[*_]{0,3} ?:[*_]{0,3}"

# A small model may go on to write our next request itself: an instruction, then our line on how to reply.
INVENTED_REQUEST = re.compile(
    r"(?:(?<=\n\n)[^\n:]{1,300}\n)?^Reply with (?:exactly one step|your next steps)[^\n]{0,60}:$",
    re.MULTILINE,
)

_VERB = r"(set|finish|calculate|final_answer)"
_BEFORE_BRACKET = r"(?: \})? ?(?:\\[,;! ] ?)?(?:\\{1,2}(?:left|bigg?l?) ?)?"
# Group 1 is the verb, and the match ends at the opening bracket.
CALL = re.compile(rf"(?<![A-Za-z]){_VERB}[*`}}]{{0,2}}{_BEFORE_BRACKET}(?=[(\[])", re.IGNORECASE)
CALL_STARTING_A_LINE = re.compile(
    rf"{LINE_START}(?:functions\.)?{_VERB}\}}{{0,2}}{_BEFORE_BRACKET}(?=\()", re.IGNORECASE | re.MULTILINE
)


_GAP = re.compile(
    r"\.\.\.|…|<(?:text|formula|number|name|expression|input|output|code)>|followed by your[^\n]{0,60}"
)
_FORM_WORDS = re.compile(rf"{_GAP.pattern}|\b\w{{1,64}}[*_`]{{0,3}} ?[:=(]|\bor\b")


def is_blank_form(text: str) -> bool:
    """Whether the text is a form from the request, such as `D = <formula>`, copied and not filled in."""
    return bool(_GAP.search(text)) and not re.search(r"[^\W_]", _FORM_WORDS.sub("", text))
