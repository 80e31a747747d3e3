"""Notices a server that silently drops part of a full context, as Ollama does.

The sign is a count of prompt tokens that stops growing although the prompt grows.
"""

from collections.abc import Sequence
from os.path import commonprefix

from inspect_ai.event import ModelEvent
from inspect_ai.model import ChatMessageAssistant

from inquiry_eval.inspect_ext.servers.quirks import means
from inquiry_eval.inspect_ext.servers.replies import holds_reasoning

_CHARACTERS_FOR_A_TOKEN_MORE = 40
_FEWEST_CHARACTERS_PER_TOKEN = 2


def truncation_in(calls: Sequence[ModelEvent]) -> str | None:
    """The evidence that the server read only part of the latest prompt, if there is any.

    Args:
        calls: The answered calls of one conversation, in order.
    """
    if len(calls) < 2 or not 0 < _tokens_read(calls[-1]) <= _tokens_read(calls[-2]):
        return None  # the usual case, which reads two calls however long the episode is
    counts = [_tokens_read(call) for call in calls]
    if not all(counts):
        return None
    latest, now = calls[-1], counts[-1]
    is_a_placeholder = len(set(counts)) == 1 and not _is_ollama(latest)
    if is_a_placeholder or _counts_only_uncached(calls[-2], latest):
        return None
    # A router may pass each call to another server, whose template takes somewhat fewer tokens.
    leeway = 0 if _is_ollama(latest) else counts[0] / 3
    for earlier, before in zip(calls[:-1], counts[:-1], strict=True):
        has_stalled = earlier is calls[-2] and now == before
        if (has_stalled or now < before - leeway) and _must_be_longer(latest, earlier):
            return (
                f"The server read {now:,} tokens of a prompt that was longer than one of {before:,}, so it "
                "drops part of the conversation. Give it a longer context: for Ollama, OLLAMA_CONTEXT_LENGTH."
            )
    return None


def _tokens_read(call: ModelEvent) -> int:
    return call.output.input_context_tokens or 0


def _counts_only_uncached(previous: ModelEvent, latest: ModelEvent) -> bool:
    """Whether the count could be that of the new text alone, which is what some servers report."""
    text = _text(latest)
    new = len(text) - len(commonprefix([_text(previous), text]))  # noqa: RUF071 (these are not paths)
    return _tokens_read(latest) <= new / _FEWEST_CHARACTERS_PER_TOKEN


def _must_be_longer(latest: ModelEvent, earlier: ModelEvent) -> bool:
    """Whether the latest prompt has more tokens than the earlier one, under any chat template."""
    has_grown = len(_text(latest)) - len(_text(earlier)) > _CHARACTERS_FOR_A_TOKEN_MORE
    if not has_grown or not _prompt_holds_reasoning(earlier):
        return has_grown
    # A server rightly leaves earlier reasoning out. Ollama does so only when a user's message follows it.
    added = latest.input[len(earlier.input) :]
    keeps_all = _is_ollama(latest) and latest.config.reasoning_history != "last"
    return keeps_all and all(message.role != "user" for message in added)


def _is_ollama(call: ModelEvent) -> bool:
    return means(call.model, "server is Ollama")


def _text(call: ModelEvent) -> str:
    parts = []
    for message in call.input:
        parts.append(message.text)
        if isinstance(message, ChatMessageAssistant):
            parts += [f"{one.function}({one.arguments})" for one in message.tool_calls or []]
    return "\n".join(parts)


def _prompt_holds_reasoning(call: ModelEvent) -> bool:
    return any(holds_reasoning(message) for message in call.input if message.role == "assistant")
