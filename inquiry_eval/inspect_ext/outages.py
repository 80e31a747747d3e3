"""Tells a failure of the server from a reply of the model, by the model calls in the transcript."""

from collections.abc import Iterator, Sequence
from typing import Any

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import ContentReasoning

# These come with HTTP 200, and Inspect reports each as the stop reason "unknown".
_FAILED = ("abort", "error", "insufficient_system_resource")
_CHARACTERS_FOR_A_TOKEN_MORE = 40
_MOST_CHARACTERS_PER_TOKEN = 10


class Outage(RuntimeError):
    """The server failed, so the episode is an error to run again, and has no score."""


class Faults:
    """Judges the replies of one model, and learns from them how its server reports a normal end."""

    def __init__(self) -> None:
        self._gives_reasons = self._unknown_is_usual = False

    def of(self, event: ModelEvent) -> str | None:
        """Why this reply is not the model's own, if it is not."""
        output = event.output
        if not output.choices:
            return "the server answered with no choices"
        if output.stop_reason == "content_filter":
            return "a content filter blocked the reply"
        if output.stop_reason != "unknown":
            self._gives_reasons = True
            return None
        # The transcript keeps the raw response of a sample's first few calls only.
        if event.call and event.call.response:
            reason = next(_values(event.call.response, "finish_reason"), None)
            if reason in _FAILED:
                return f"the server ended the reply with finish_reason {reason}"
            self._unknown_is_usual = True
        if self._gives_reasons and not self._unknown_is_usual:
            return "the server broke off the reply"
        return None


def check_nothing_dropped(events: Sequence[ModelEvent]) -> None:
    """Ollama drops the oldest messages from a full context, rules and all. Its token count shows it."""
    if len(events) < 2 or not all(event.output.usage for event in events[-2:]):
        return
    counts = [_tokens_read(event) for event in (events[0], *events[-2:])]
    first, before, now = counts
    # A count that never moved is no measurement.
    if now > before or first == before == now:
        return
    earlier, sent = (sum(len(message.text) for message in event.input) for event in events[-2:])
    # Some servers count only what was not cached, and some leave earlier reasoning out.
    is_whole_count = now * _MOST_CHARACTERS_PER_TOKEN >= sent
    may_drop_reasoning = _holds_reasoning(events[-1]) and not events[-1].model.startswith("ollama/")
    if sent - earlier > _CHARACTERS_FOR_A_TOKEN_MORE and is_whole_count and not may_drop_reasoning:
        raise Outage(
            f"The server read {now:,} tokens of a prompt that was longer than one of {before:,}, so it "
            "drops part of the conversation. Give it a longer context: for Ollama, OLLAMA_CONTEXT_LENGTH."
        )


def decoding_sent(event: ModelEvent) -> dict[str, float | None]:
    """Inspect leaves the temperature out for some models, and sets a `max_tokens` of its own for others."""
    sent: dict[str, float | None] = {"max_tokens": event.config.max_tokens}
    if event.call:
        settings = {
            key: value for key, value in event.call.request.items() if key not in ("messages", "tools")
        }
        sent["temperature"] = next(_values(settings, "temperature"), None)
    return sent


def model_calls() -> list[ModelEvent]:
    """This sample's calls so far, to any model."""
    return [event for event in transcript().events if isinstance(event, ModelEvent)]


def latest_call() -> ModelEvent | None:
    event = transcript().history.find_last(lambda event: isinstance(event, ModelEvent))
    return event if isinstance(event, ModelEvent) else None


def _tokens_read(event: ModelEvent) -> int:
    usage = event.output.usage
    if usage is None:
        return 0
    return usage.input_tokens + (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)


def _holds_reasoning(event: ModelEvent) -> bool:
    return any(isinstance(part, ContentReasoning) for message in event.input for part in message.content_list)


def _values(data: object, key: str) -> Iterator[Any]:
    """Every value under that key, at any depth, since each provider nests its fields in its own way."""
    if isinstance(data, dict):
        if data.get(key) is not None:
            yield data[key]
        data = list(data.values())
    if isinstance(data, list):
        for item in data:
            yield from _values(item, key)
