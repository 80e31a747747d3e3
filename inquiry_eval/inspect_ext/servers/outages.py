"""Tells a failure of the server from a reply of the model, by the model calls in the transcript."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript

from inquiry_eval.errors import excerpt
from inquiry_eval.inspect_ext.servers.misconfigured import tokens_undecoded
from inquiry_eval.inspect_ext.servers.quirks import means
from inquiry_eval.inspect_ext.servers.replies import has_separate_reasoning, has_undecoded_call
from inquiry_eval.inspect_ext.servers.truncation import truncation_in

NO_CHOICES = "the server answered with no choices"


class Outage(RuntimeError):
    """The server failed, so the episode is an error to run again, and has no score."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause} The episode has no score. Run it again with inspect eval-retry; "
            "--continue-on-fail lets the others go on."
        )


class Refused(RuntimeError):
    """The provider refuses the episode's prompt each time, so the episode has no score."""

    def __init__(self, model: str, refusal: str) -> None:
        super().__init__(
            f"{refusal[0].upper()}{refusal[1:]}. The episode has no score, and {model} is likely to "
            "refuse it again. --continue-on-fail lets the others go on."
        )


class RequestFailed(RuntimeError):
    """The server answered a request with an error. The message is the server's own."""

    def __init__(self, model: str, said: str, status: int | None) -> None:
        code = "" if status is None or str(status) in said else f"Error code: {status} - "
        super().__init__(f"{code}{excerpt(said, 1000)} (from {model})")


class Faults:
    """Finds the failures that one model's server delivered as successes. Give it the replies in order.

    Two signs are failures on most servers and normal on a few, so it learns which kind this server is: a stop
    reason that Inspect does not know, and a count of no prompt tokens.
    """

    def __init__(self) -> None:
        self._has_known_ends = self._has_unknown_ends = False
        self._counts_tokens: bool | None = None

    def of(self, event: ModelEvent) -> str | None:
        """Why this reply is not the model's own, or None if it is."""
        output = event.output
        wrote_tokens = output.usage is not None and output.usage.output_tokens > 0
        if output.empty or (not wrote_tokens and means(output.completion, "reply is missing")):
            return NO_CHOICES
        if refusal := refusal_in(event):
            return refusal
        if self._was_never_read(event):
            return "the server sent an empty reply, and counted no tokens of the prompt"
        if output.stop_reason in ("stop", "tool_calls"):
            self._has_known_ends = True
        if output.stop_reason != "unknown" or means(output.completion, "model malformed its call"):
            return None
        return self._of_unknown_end(event)

    def _was_never_read(self, event: ModelEvent) -> bool:
        """Whether the reply is empty because no model saw the prompt."""
        output, message = event.output, event.output.message
        if output.input_context_tokens:
            self._counts_tokens = True
            return False
        if output.stop_reason == "model_length":
            return False
        if message.text.strip() or message.tool_calls or has_separate_reasoning(message):
            self._counts_tokens = bool(self._counts_tokens)
            return False
        # Until a reply shows otherwise, a server is expected to count, and a model in this process is not.
        return bool(output.response_id) if self._counts_tokens is None else self._counts_tokens

    def _of_unknown_end(self, event: ModelEvent) -> str | None:
        """Judges by the raw finish reason, which the transcript keeps for a sample's first few calls only.

        After those, an unknown end is a fault unless that is how this server has ended every reply.
        """
        response = event.call.response if event.call else None
        if reason := next(values_under(response, "finish_reason", "finishReason"), None):
            if not means(str(reason), "reply ended normally"):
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


def refusal_in(event: ModelEvent) -> str | None:
    """The provider's refusal of this call, with its category and message, or None if it did not refuse."""
    if event.output.empty:
        return None
    choice = event.output.choices[0]
    details = choice.stop_details
    if choice.stop_reason != "content_filter" and not (details and details.type == "refusal"):
        return None
    category = details and (", ".join(one.category for one in details.categories) or details.type)
    said = (details and details.explanation) or choice.message.text
    about = f"category: {category or 'not given'}; message: {excerpt(said, 300) or 'none'}"
    return f"the provider's content filter refused the request ({about})"


def faults_in(calls: Sequence[ModelEvent]) -> list[str | None]:
    """For each call, the failure that the server delivered as a success, or None."""
    by_model: dict[str, Faults] = defaultdict(Faults)
    return [None if one.error or one.pending else by_model[one.model].of(one) for one in calls]


def check_nothing_dropped(calls: Sequence[ModelEvent]) -> None:
    """Raises an error unless the latest of an agent's own calls had its whole prompt and a sound reply."""
    if not calls:
        return
    latest = calls[-1]
    if refusal := refusal_in(latest):
        raise Refused(latest.model, refusal)
    # A reply with a tool call and this stop reason is sound, whatever came before it.
    if latest.output.stop_reason != "tool_calls" and (fault := faults_in(calls)[-1]):
        raise Outage(f"The agent acted on a reply although {fault}.")
    if has_undecoded_call(latest.output.message):
        raise tokens_undecoded()
    if truncation := truncation_in(calls):
        raise Outage(truncation)


def model_calls() -> list[ModelEvent]:
    """This sample's calls so far, to any model."""
    return [event for event in transcript().events if isinstance(event, ModelEvent)]


def latest_call() -> ModelEvent | None:
    """This sample's latest call, to any model."""
    event = transcript().history.find_last(lambda event: isinstance(event, ModelEvent))
    return event if isinstance(event, ModelEvent) else None


def values_under(data: object, *keys: str) -> Iterator[Any]:
    """Every value under those keys, at any depth, since each provider nests its fields in its own way."""
    if isinstance(data, dict):
        yield from (data[key] for key in keys if key in data)
        data = list(data.values())
    if isinstance(data, list):
        for item in data:
            yield from values_under(item, *keys)
