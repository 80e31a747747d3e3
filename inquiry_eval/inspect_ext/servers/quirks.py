"""What servers and models are known to say, and what it means. To teach us a new wording, add a row."""

import re
from functools import cache
from typing import Literal

Meaning = Literal[
    "context is full",
    "tools are refused",
    "top_p is refused",
    "temperature is refused",
    "stop strings are refused",
    "sampling must be off",
    "content is a list",
    "choices are null",
    "reply ended normally",
    "reply is missing",
    "model malformed its call",
    "tokens are undecoded",
    "model reasons",
    "server is Ollama",
]

# Each row has a meaning, who says it, and a pattern, which is searched for without regard to case.
_QUIRKS: tuple[tuple[Meaning, str, str], ...] = (
    # In the message of an error. Inspect recognises many wordings of a full context itself.
    ("context is full", "vLLM, SGLang", r"longer than the (?:maximum model|model's context) length"),
    ("context is full", "OpenAI and its imitators", r"maximum context length|context[_ ]length[_ ]exceeded"),
    ("context is full", "llama.cpp", r"exceeds? (?:the )?(?:available )?context (?:size|window)"),
    ("context is full", "SGLang", r"exceeds the maximum allowed length"),
    ("tools are refused", "vLLM", r"enable-auto-tool-choice|tool-call-parser"),
    ("tools are refused", "llama.cpp", r"--jinja"),
    ("tools are refused", "Ollama and others", r"not support (?:function|tool)"),
    ("tools are refused", "gateways", r"tools?(?: use| calling| choice)? (?:is|are) not supported"),
    ("top_p is refused", "Mistral", r"top_p must be 1"),
    ("temperature is refused", "reasoning models", r"\btemperature\b"),
    ("stop strings are refused", "reasoning models", r"\bstop(?:_seq\w*)?\b"),
    ("sampling must be off", "transformers", r"do_sample=False"),
    ("content is a list", "Inspect, in a TypeError", r"string or bytes-like object, got 'list'"),
    ("choices are null", "Inspect, in a TypeError or AttributeError", r"'NoneType' object"),
    # In a finish reason that Inspect does not know. Any other, such as abort, is a failure of the server.
    ("reply ended normally", "TGI, Together", r"(?:^|_)(?:eos|stop|end|completed?|done)(?:_|$)"),
    ("reply ended normally", "vLLM, gateways", r"(?:^|_)(?:tool|length|repetition)(?:_|$)"),
    # In the text of a reply.
    ("reply is missing", "Inspect, for Gemini", r"\A\(no content\)\Z"),
    ("model malformed its call", "Inspect, for Gemini", r"I seem to have had trouble calling a function"),
    ("tokens are undecoded", "byte-level tokenizers", r"(?-i:[ĠĊ])"),
    ("tokens are undecoded", "SentencePiece", r"<0x0A>|▁(?![^<>\s]{0,40}>)"),  # not in <end▁of▁turn>
    # In the name of a model. Inspect's own database says which hosted models reason.
    ("model reasons", "Qwen", r"qwq|qwen3(?!.*(?:instruct|coder|base))"),
    ("model reasons", "DeepSeek, OpenAI, Mistral", r"deepseek-r1|gpt-oss|magistral"),
    ("model reasons", "many makers", r"(?<!non)-(?:think|reason)"),
    ("server is Ollama", "Ollama", r"ollama"),
)


def means(text: str, meaning: Meaning) -> bool:
    """Whether the text holds any wording that has this meaning."""
    return bool(wordings(meaning).search(text))


@cache
def wordings(meaning: Meaning) -> re.Pattern[str]:
    """One pattern for all the rows with this meaning."""
    return re.compile("|".join(pattern for row, _, pattern in _QUIRKS if row == meaning), re.IGNORECASE)
