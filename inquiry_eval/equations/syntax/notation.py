"""Turns Unicode and LaTeX into the plain characters that the tokenizer reads."""

import re
import unicodedata

from inquiry_eval import limits
from inquiry_eval.equations.syntax.functions import BUILT_IN
from inquiry_eval.errors import Unreadable

_SUPERSCRIPTS = re.compile("[⁰¹²³⁴-⁻⁽⁾ⁿⁱʰ-ʸˡ-ˣᴬ-ᵡᶜᶠᶻ]+")
_SYMBOLS = str.maketrans(
    dict.fromkeys("×·⋅∙•∗✕✖⨯⁢", "*")
    | dict.fromkeys("−–‐‑‒➖", "-")
    | dict.fromkeys("÷∕⁄➗", "/")
    | dict.fromkeys("\u200b\u200c\u200d\u2060\u2061\ufe0f\ufeff", "")
    | {"。": ".", "、": ","}
    | {"√": " sqrt ", "∛": " cbrt ", "ħ": "hbar", "⩾": "≥", "⩽": "≤"}
    | {"∆": "Delta", "➕": "+", "≡": "=", "≔": "=", "“": '"', "”": '"', "‘": "'", "’": "'"}
)
# Single characters that stand for LaTeX constructs between here and the parser.
FRACTION = "\ue000"  # \frac
OVER = "⁄"  # TeX's \over, which divides all before it by all after it
UPRIGHT_E = "ⅇ"  # \mathrm{e}, which is Euler's number

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau"
LETTER_NAMES = frozenset({*_GREEK.split(), "upsilon", "phi", "chi", "psi", "omega", "hbar"})

_COMMANDS = (
    dict.fromkeys(("cdot", "cdotp", "centerdot", "bullet", "times", "ast"), "* ")
    | dict.fromkeys(("lvert", "rvert", "vert", "mid"), "| ")
    | dict.fromkeys(("equiv", "coloneqq"), "= ")
    | dict.fromkeys(("ne", "neq"), "≠ ")
    | dict.fromkeys(("ge", "geq", "geqslant"), "≥ ")
    | dict.fromkeys(("le", "leq", "leqslant"), "≤ ")
    | dict.fromkeys(("land", "wedge"), "and ")
    | dict.fromkeys(("lor", "vee"), "or ")
    | dict.fromkeys(("lnot", "neg"), "not ")
    | dict.fromkeys(("quad", "qquad"), "\t")
    | {
        "pm": "± ",
        "mp": "∓ ",
        "div": "/ ",
        "over": OVER,
        "gt": "> ",
        "lt": "< ",
        "ell": "l",
        "hslash": "hbar",
    }
    | {"lbrace": "{ ", "rbrace": "} ", "lbrack": "[ ", "rbrack": "] ", "lparen": "( ", "rparen": ") "}
    | {"var" + letter: letter for letter in ("epsilon", "phi", "theta", "rho", "kappa", "sigma")}
    # The space parts a function from a bare argument, as in \sin2B.
    | {name: name + " " for name in BUILT_IN if name != "log"}
)
_INVISIBLE = re.compile(
    r"\\(?:begin|end)\{(?:equation|align|aligned|gather|gathered|split|displaymath|math)\*?\}"
    r"|\\(?:hspace|label|tag)\*?\{[^{}]*\}|\\(?:left|right)\."
    r"|\\(?:m?left|m?right|middle|[Bb]igg?[lrm]?|(?:display|text|script)style|(?:thin|med|thick|en)space"
    r"|rm|it|bf|nonumber|notag|(?:no)?limits)(?![A-Za-z])"
    r"|\\\\(?=\s*(?:\\end|$))|\\[,;:!> ()\[\]]|\$|&(?= ?=)|(?<=[^\s=~])~(?![~=])"
)
_FONTS = (
    r"\\(?:text(?:rm|bf|it|up|normal)?|math(?:rm|it|bf|sf|tt|cal|normal|op)"
    r"|mbox|bm|boldsymbol|operatorname\*?)"
)
_FONT = re.compile(rf"{_FONTS}(?:\s*\{{([^{{}}]*)\}}|\s(\w))")
_FRAME = re.compile(rf"(?:\\boxed|\\fbox|{_FONTS})\s*(?=\{{)")
# An upright e, but not in a subscript, and not in a number such as 1\mathrm{e}-3.
_UPRIGHT_E = re.compile(
    r"(?<!_)(?<!_\{)(?:\\(?:mathrm|text|textrm|operatorname)(?:\{ ?e ?\}| e\b)|\{\\rm e\})"
    r"(?!_|(?<=\d\\mathrm\{e\})\{?[-+]?\d|(?<=\d\\text\{e\})\{?[-+]?\d)"
)
_FRACTION = re.compile(r"\\(?:[dtcs]|nice)?frac(?![a-z])\s*(?:(\w)\s*(\w)?)?")
_BARE_ROOT = re.compile(r"(\\sqrt(?![A-Za-z])(?:\[\w+\])?)\s*([\d.]+|[A-Za-z](?!_)|\\pi\b)")
_SUBSCRIPT_AFTER_POWER = re.compile(
    r"(?<=[A-Za-z]) ?(?P<power>(?:\^|\*\*) ?(?:-?[\d.]+|\{(?:[^{}]|\{[^{}]*\})*\}|\([^()]*\)))"
    r" ?(?P<subscript>_(?: ?\{[\w ]+\}|\d+|[A-Za-z]+))"
)
# x[0], or a column of a table in NumPy: X[:, 0].
_INDEXED = re.compile(r"\b(?P<name>[A-Za-z]\w*)\[(?:(?::|\.\.\.), ?)? ?(?P<index>\d+) ?\]")

# The innermost table of cases: `cases`, or an array after a lone brace.
_CASES = re.compile(
    r"(?:\\+left\\+\{\s*\\+begin\{(?:array\}\{[lcr@{} ]{1,9}|aligned|matrix)|(?<!\\)\\+begin\{d?cases\*?)\}"
    r"(?P<rows>(?:(?!\\(?:begin|end)\{).)*)\\end\{\w+\*?\}(?:\s*\\+right\.)?",
    re.DOTALL,
)

_MARKUP_TAGS = (
    "answer|ans|final|final[_ -]?answer|solution|result|response|output"
    "|hypothesis|equation|formula|expression|boxed|code|math|b|strong"
)
_SPECIAL_TOKEN = re.compile(
    r"<[|｜][\w▁:./ -]{1,40}[|｜]>|<[|｜][a-z_]{3,40}>|<[a-z_]{3,40}[|｜]>"
    r"|</?(?:s|eos|bos|pad|eot|seed:[be]os|(?:start|end)_of_\w{1,20})>|\[e~\["
    r"|<(?:[A-Z_]{1,20}_TOKEN|SPECIAL_\d+|extra_id_\d+|EOS|BOS)>"
    r"|\[/?(?:INST|EOS|ANSWER|SOLUTION)\]|\[(?:BEGIN|END) FINAL RESPONSE\]"
    rf"|</(?i:{_MARKUP_TAGS})>|<(?i:answer|final|final_answer|solution)>"
)
_CLOSED_TAG = re.compile(rf"</({_MARKUP_TAGS})>", re.IGNORECASE)


def without_special_tokens(text: str, blank: str = " ") -> str:
    """The text with `blank` for each token of a chat template, such as `<|im_end|>`, and each answer tag.

    What stands between them stays, so take out reasoning first. `<formula>` with no closing tag also stays:
    it is a placeholder that the model copied.
    """
    for tag in set(_CLOSED_TAG.findall(text)):
        text = text.replace(f"<{tag}>", blank)
    return _SPECIAL_TOKEN.sub(blank, text)


def normalise(text: str) -> str:
    """The text in plain syntax: `\\rho` and `ρ` as `rho`, `v²₀` as `v_0^(2)`, and `x[0]` as `x0`."""
    if FRACTION in text:
        raise Unreadable("it holds a character that is not part of any formula")
    if "</su" in text:
        text = re.sub(r"<sup>([^<>]*)</sup>", r"^(\1)", re.sub(r"<sub>([^<>]*)</sub>", r"_{\1}", text))
    if not text.isascii():
        text = _from_unicode(text)
    if "\\" in text or "$" in text:
        text = _from_latex(text)
    if "_" in text:
        text = _SUBSCRIPT_AFTER_POWER.sub(r"\g<subscript>\g<power>", text)
    if "[" in text:
        text = _INDEXED.sub(_indexed_name, text)
    # A subscript joins its name; the space keeps it from swallowing the next one.
    return re.sub(r"_\s*\{\s*([\w ]{1,64}?)\s*\}", lambda match: f"_{match[1].replace(' ', '')} ", text)


def unknown_commands(text: str) -> list[str]:
    """The LaTeX commands, such as `\\nabla`, that `normalise` would turn into a plain word."""
    known = _COMMANDS.keys() - {"pm", "mp"} | BUILT_IN.keys()
    commands = re.findall(r"\\([A-Za-z]+)", _without_layout(text))
    return [f"\\{name}" for name in commands if name not in known and name.lower() not in LETTER_NAMES]


def _indexed_name(match: re.Match[str]) -> str:
    return match[0] if match["name"].lower() in BUILT_IN else match["name"] + match["index"]


def _from_unicode(text: str) -> str:
    text = _SUPERSCRIPTS.sub(r"^(\g<0>)", text)
    text = re.sub(r"√(\d+) ", r"√(\1) ", text)
    text = re.sub("[₀-₉ₐ-ₜᵢ-ᵥ]+", lambda match: f"_{match[0]}", text)
    if re.search(r"\d ?[¼-¾⅐-⅞]", text):
        raise Unreadable("a mixed number is ambiguous")
    text = re.sub("[¼-¾⅐-⅞]", lambda match: f"({match[0]})", text)
    text = unicodedata.normalize("NFKC", text).translate(_SYMBOLS)
    return re.sub("[Α-Ωα-ω]", _greek_name, text)


def _greek_name(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0], "?").split()[-1].lower().replace("lamda", "lambda")
    return name.capitalize() if letter[0].isupper() else name


def _without_layout(text: str) -> str:
    """The LaTeX without spacing, fonts and frames, and with `FRACTION` for each kind of fraction."""
    for _ in range(limits.EXPRESSION_DEPTH if "\\begin" in text else 0):
        text, tables = _CASES.subn(_as_list, text)
        if not tables:
            break
    # A doubled backslash before a command is one that was escaped for JSON.
    text = re.sub(r"\\\\(?=[A-Za-z(\[)\]])", r"\\", text)
    text = _INVISIBLE.sub(" ", _UPRIGHT_E.sub(f" {UPRIGHT_E} ", text))
    for _ in range(3):
        text = _FONT.sub(r" \1\2 ", text)
    text = _BARE_ROOT.sub(r"\1{\2}", _FRAME.sub(" ", text))
    return _FRACTION.sub(lambda match: FRACTION + "".join(f"{{{c}}}" for c in match.groups() if c), text)


def _as_list(table: re.Match[str]) -> str:
    """A table of cases as a list in braces, with `;` after each row and `,` between its columns."""
    is_escaped = table[0].startswith("\\\\")
    rows = table["rows"].replace("\\\\", "\\").removesuffix("\\") if is_escaped else table["rows"]
    rows = re.sub(r"\\\\(?:\[[\w.]{1,9}\])?", ";", rows.replace("\\&", " and "))
    return "{" + " ".join(rows.replace("&", ",").split()) + "}"


def _from_latex(text: str) -> str:
    if len(re.findall(r"\\(?:boxed|fbox)", text)) > 1 or re.search(r"[^\s$=]\s*\$\s+\$\s*[^\s$=]", text):
        raise Unreadable("it gives more than one formula")
    text = _without_layout(text)
    text = re.sub(r"\\([*_{}|])", r"\1", text)
    text = re.sub(r"\\([A-Za-z]+)", lambda match: " " + _COMMANDS.get(match[1], match[1]), text)
    return re.sub(r"(?<=[\w}]) ?_ (?=\w)|(?<=\w) _(?=[\w{])", "_", re.sub(r"(?<=\S) +", " ", text))
