"""Says what a reply holds, and repairs one that the server delivered in the wrong form."""

import warnings
from contextlib import suppress
from typing import Any

from inspect_ai.model import ChatMessageAssistant, ContentReasoning, ContentText, ModelAPI, ModelOutput

from inquiry_eval.chat.reading.reasoning import has_reasoning, without_reasoning
from inquiry_eval.inspect_ext.servers.quirks import wordings

# A byte-level tokenizer writes each byte that is not printable as a letter from U+0100 on: a space is Ġ.
_UNPRINTABLE_BYTES = (*range(33), *range(127, 161), 173)
_BYTE_OF_LETTER = {0x100 + place: byte for place, byte in enumerate(_UNPRINTABLE_BYTES)}


def has_separate_reasoning(message: ChatMessageAssistant) -> bool:
    """Whether the server took reasoning out of the text, and delivered it as a part of its own."""
    return any(isinstance(part, ContentReasoning) for part in message.content_list)


def holds_reasoning(message: ChatMessageAssistant) -> bool:
    """Whether the message has reasoning, separately or in its text."""
    return has_separate_reasoning(message) or has_reasoning(message.text)


def holds_answer(message: ChatMessageAssistant) -> bool:
    """Whether the message has a tool call, or any text besides reasoning."""
    return bool(message.tool_calls or without_reasoning(message.text).strip())


def is_undecoded(text: str) -> bool:
    """Whether the text is a tokenizer's raw tokens, with marks such as Ġ and Ċ for spaces and line breaks."""
    marks = wordings("tokens are undecoded")
    return bool(marks.search(text)) and len(marks.findall(text)) > text.count(" ")


def has_undecoded_call(message: ChatMessageAssistant) -> bool:
    """Whether an argument of a tool call is raw tokens."""
    values = (value for call in message.tool_calls or [] for value in call.arguments.values())
    return any(isinstance(value, str) and is_undecoded(value) for value in values)


def decoded(output: ModelOutput) -> ModelOutput:
    """The output itself or, if it holds raw tokens, a copy with the text that they stand for."""
    if not is_undecoded(output.message.text) and not has_undecoded_call(output.message):
        return output
    output = output.model_copy(deep=True)
    message = output.message
    message.content = [
        ContentText(text=_decoded_text(part.text)) if isinstance(part, ContentText) else part
        for part in message.content_list
    ]
    for call in message.tool_calls or []:
        for name, value in call.arguments.items():
            call.arguments[name] = _decoded_text(value) if isinstance(value, str) else value
    output.completion = message.text
    return output


def _decoded_text(text: str) -> str:
    if not is_undecoded(text):
        return text
    text = text.replace("<0x0A>", "\n").replace("▁", " ").translate(_BYTE_OF_LETTER)
    with suppress(UnicodeError):  # some servers have joined the bytes of other characters already
        text = text.encode("latin-1").decode()
    return text


class ErrorInBody(RuntimeError):
    """An error that came in the body of an HTTP 200. As in Inspect's for OpenRouter, `response` holds it."""

    def __init__(self, response: dict[str, Any]) -> None:
        super().__init__(f"The server answered with an error: {response}")
        self.response = response


def read_unusual_responses(api: ModelAPI) -> None:
    """Teaches an OpenAI-compatible provider two responses on which it would raise a bare TypeError.

    They are a `content` that is a list of parts, and an error in place of the choices. This wraps the method
    in which those providers read a response, so it serves agents too. Any other response is read as before.
    """
    name = "chat_choices_from_completion"
    if not hasattr(api, name) or name in vars(api):
        return
    read_choices = getattr(api, name)

    def read(completion: Any, tools: Any) -> Any:
        if not completion.choices and isinstance(error := getattr(completion, "error", None), dict):
            raise ErrorInBody(error)
        for choice in completion.choices:
            if isinstance(choice.message.content, list):
                _join_parts(choice.message)
        return read_choices(completion, tools)

    setattr(api, name, read)


def _join_parts(message: Any) -> None:
    """Turns the parts of an OpenAI message into its text and its reasoning, in place."""
    # Inspect logs a response before it reads it, at which pydantic would warn of every such reply.
    warnings.filterwarnings("ignore", r"(?s)Pydantic serializer.*field_name='content'")
    parts = message.content
    message.content = _text_in([part for part in parts if not _is_reasoning_part(part)])
    if reasoning := _text_in([part for part in parts if _is_reasoning_part(part)]):
        message.reasoning_content = reasoning


def _is_reasoning_part(part: object) -> bool:
    return isinstance(part, dict) and part.get("type") in ("thinking", "reasoning")


def _text_in(content: object) -> str:
    """The text of a part or a list of parts. Parts of reasoning nest theirs under one of several keys."""
    if isinstance(content, list):
        return "".join(map(_text_in, content))
    if isinstance(content, dict):
        return _text_in([content.get(key) for key in ("text", "thinking", "reasoning", "summary")])
    return content if isinstance(content, str) else ""
