"""Turns Unicode and LaTeX into the plain characters that the tokenizer reads."""

import re
import unicodedata

from inquiry_eval.errors import Unreadable

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿ", "0123456789+-()n")
_SYMBOLS = str.maketrans(
    dict.fromkeys("×·⋅∙•∗✕✖⨯⁢", "*")
    | dict.fromkeys("−–‐‑‒➖", "-")
    | dict.fromkeys("÷∕⁄➗", "/")
    | dict.fromkeys("\u200b\u200c\u200d\u2060\u2061\ufe0f\ufeff", "")
    | {"。": ".", "、": ","}
    | {"√": " sqrt ", "∆": "Delta", "➕": "+", "≡": "=", "≔": "=", "“": '"', "”": '"', "‘": "'", "’": "'"}
)
_OPERATORS = {"cdot": "*", "times": "*", "ast": "*", "div": "/", "lvert": "|", "rvert": "|", "vert": "|"}
_OPERATORS |= {"lbrace": "{", "rbrace": "}", "equiv": "=", "ell": "l"}
_INVISIBLE = re.compile(
    r"\\(?:begin|end)\{(?:equation|align|aligned|displaymath|math)\*?\}"
    r"|\\(?:left|right|[Bb]igg?[lr]?|displaystyle|textstyle|q?quad)(?![A-Za-z])"
    r"|\\[,;:! ()\[\]]|\$|&(?= ?=)"
)
_FONT = re.compile(r"\\(?:text|textrm|textbf|textit|math(?:rm|it|bf|sf|tt)|operatorname)\s*\{([^{}]*)\}")
_FRACTION = re.compile(r"\\[dtc]?frac(?![a-z])\s*(?:(\w)\s*(\w)?)?")
FRACTION = "\ue000"

_MARKUP_TAGS = "answer|final|final_answer|solution|result|response|output|equation|formula|code|math|b|strong"
_SPECIAL_TOKEN = re.compile(
    r"<[|｜][\w▁:./ -]{1,40}[|｜]>|<[|｜][a-z_]{3,40}>|<[a-z_]{3,40}[|｜]>"
    r"|</?(?:s|eos|bos|pad|eot|seed:[be]os|(?:start|end)_of_\w{1,20})>|\[/?INST\]|\[e~\["
    rf"|</(?i:{_MARKUP_TAGS})>|<(?i:answer|final|final_answer|solution)>"
)
_CLOSED_TAG = re.compile(rf"</({_MARKUP_TAGS})>", re.IGNORECASE)


def without_special_tokens(text: str) -> str:
    """The text with a space for each token of a chat template, such as `<|im_end|>`, and each answer tag.

    What stands between them stays, so take out reasoning first. `<formula>` with no closing tag also stays:
    it is a placeholder that the model copied.
    """
    for tag in set(_CLOSED_TAG.findall(text)):
        text = text.replace(f"<{tag}>", " ")
    return _SPECIAL_TOKEN.sub(" ", text)


def normalise(text: str) -> str:
    if FRACTION in text:
        raise Unreadable("it holds a character that is not part of any formula")
    if not text.isascii():
        text = _from_unicode(text)
    if "\\" in text or "$" in text:
        text = _from_latex(text)
    # A subscript joins its name; the space keeps it from swallowing the next one.
    return re.sub(r"_\s*\{\s*([\w ]{1,64}?)\s*\}", lambda match: f"_{match[1].replace(' ', '')} ", text)


def _from_unicode(text: str) -> str:
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿ]+", lambda match: f"^({match[0].translate(_SUPERSCRIPTS)})", text)
    text = re.sub("[₀-₉ₐ-ₜᵢ-ᵥ]+", lambda match: f"_{match[0]}", text)
    if re.search(r"\d ?[¼-¾⅐-⅞]", text):
        raise Unreadable("a mixed number is ambiguous")
    text = re.sub("[¼-¾⅐-⅞]", lambda match: f"({match[0]})", text)
    text = unicodedata.normalize("NFKC", text).translate(_SYMBOLS)
    return re.sub("[Α-Ωα-ω]", _greek_name, text)


def _greek_name(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0], "?").split()[-1].lower().replace("lamda", "lambda")
    return name.capitalize() if letter[0].isupper() else name


def _from_latex(text: str) -> str:
    # A doubled backslash before a command is one that was escaped for JSON.
    text = re.sub(r"\\\\(?=[A-Za-z(\[)\]])", r"\\", text)
    if len(re.findall(r"\\(?:boxed|fbox)", text)) > 1 or re.search(r"[^\s$=]\s*\$\s+\$\s*[^\s$=]", text):
        raise Unreadable("it gives more than one formula")
    text = _INVISIBLE.sub(" ", text)
    for _ in range(3):
        text = _FONT.sub(r" \1 ", text)
    text = re.sub(r"\\(?:boxed|fbox|mathbf|boldsymbol)\s*(?=\{)", " ", text)
    text = _FRACTION.sub(lambda match: FRACTION + "".join(f"{{{c}}}" for c in match.groups() if c), text)
    text = re.sub(r"\\([*_{}|])", r"\1", text)
    text = re.sub(r"\\([A-Za-z]+)", lambda match: " " + _command(match[1]), text)
    return re.sub(r"(?<=\w) *_ +(?=\w)|(?<=\w) +_(?=[\w{])", "_", text)


def _command(name: str) -> str:
    if name in _OPERATORS:
        return _OPERATORS[name] + " "
    return name.removeprefix("var") if name in ("varepsilon", "varphi", "vartheta", "varrho") else name
