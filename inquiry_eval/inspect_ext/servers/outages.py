"""Tells a failure of the server from a reply of the model, by the model calls in the transcript."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript

from inquiry_eval.inspect_ext.servers.truncation import truncation_in

NO_CHOICES = "the server answered with no choices"

# Inspect reports every finish reason that it does not know as "unknown". One that holds any of these words,
# such as eos_token or stop_sequence, is the model's own doing. Any other, such as abort, is the server's.
_WORDS_FOR_AN_END = {"eos", "stop", "end", "complete", "completed", "done", "tool", "length", "repetition"}
# What Inspect writes in Gemini's place, for a response with no candidates and for a malformed call.
_NO_CANDIDATES = "(no content)"
_MALFORMED_CALL = "I seem to have had trouble calling a function"


class Outage(RuntimeError):
    """The server failed, so the episode is an error to run again, and has no score."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause} The episode has no score. Run it again with inspect eval-retry; "
            "--continue-on-fail lets the others go on."
        )


class Faults:
    """Judges the replies of one model.

    The transcript keeps the raw response, with its finish reason, for a sample's first few calls only. After
    those, an unknown stop reason is a fault unless that is how this server has ended every reply.
    """

    def __init__(self) -> None:
        self._has_known_ends = self._has_unknown_ends = False

    def of(self, event: ModelEvent) -> str | None:
        """Why this reply is not the model's own, if it is not."""
        output = event.output
        wrote_tokens = output.usage is not None and output.usage.output_tokens > 0
        if output.empty or (output.completion == _NO_CANDIDATES and not wrote_tokens):
            return NO_CHOICES
        if output.stop_reason == "content_filter":
            return "a content filter blocked the reply"
        if output.stop_reason in ("stop", "tool_calls"):
            self._has_known_ends = True
        if output.stop_reason != "unknown" or _MALFORMED_CALL in output.completion:
            return None
        return self._of_unknown_end(event)

    def _of_unknown_end(self, event: ModelEvent) -> str | None:
        response = event.call.response if event.call else None
        if reason := next(_values(response, "finish_reason", "finishReason"), None):
            if _WORDS_FOR_AN_END.isdisjoint(str(reason).lower().split("_")):
                self._has_known_ends = True
                return f"the server ended the reply with finish_reason {reason}"
            self._has_unknown_ends = True
            return None
        # Some servers never give a reason. Nor does a model in this process, which has no response id.
        if response or not event.output.response_id:
            self._has_unknown_ends = True
        if self._has_unknown_ends and not self._has_known_ends:
            return None
        return "the server broke off the reply (--log-model-api records its reason)"


def faults_in(calls: Sequence[ModelEvent]) -> list[str | None]:
    """For each call, the fault that came as a success, if there was one."""
    by_model: dict[str, Faults] = defaultdict(Faults)
    return [None if one.error or one.pending else by_model[one.model].of(one) for one in calls]


def check_nothing_dropped(calls: Sequence[ModelEvent]) -> None:
    """For an agent's own calls: raises `Outage` if the latest lost part of its reply or of its prompt."""
    if calls and (fault := faults_in(calls)[-1]):
        raise Outage(f"The agent acted on a reply although {fault}.")
    if truncation := truncation_in(calls):
        raise Outage(truncation)


def decoding_sent(event: ModelEvent) -> dict[str, float | None]:
    """Inspect leaves the temperature out for some models, and sets a `max_tokens` of its own for others."""
    sent: dict[str, float | None] = {"max_tokens": event.config.max_tokens}
    if event.config.temperature is None:
        sent["temperature"] = None
    elif event.call:
        # An input may be called temperature too, and then a tool's schema has that key.
        numbers = (one for one in _values(event.call.request, "temperature") if isinstance(one, int | float))
        sent["temperature"] = next(numbers, None)
    return sent


def model_calls() -> list[ModelEvent]:
    """This sample's calls so far, to any model."""
    return [event for event in transcript().events if isinstance(event, ModelEvent)]


def latest_call() -> ModelEvent | None:
    event = transcript().history.find_last(lambda event: isinstance(event, ModelEvent))
    return event if isinstance(event, ModelEvent) else None


def _values(data: object, *keys: str) -> Iterator[Any]:
    """Every value under those keys, at any depth, since each provider nests its fields in its own way."""
    if isinstance(data, dict):
        yield from (data[key] for key in keys if key in data)
        data = list(data.values())
    if isinstance(data, list):
        for item in data:
            yield from _values(item, *keys)
