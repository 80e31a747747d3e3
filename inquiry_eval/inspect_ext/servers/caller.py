"""Calls a model, and absorbs the ways in which servers and models differ."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import anyio
from inspect_ai.event import ModelEvent
from inspect_ai.model import ChatMessage, GenerateConfig, Model, ModelAPI, ModelOutput, ModelRefusalError
from inspect_ai.tool import ToolInfo
from inspect_ai.util import LimitExceededError

from inquiry_eval.chat.reading.reasoning import has_reasoning
from inquiry_eval.errors import excerpt
from inquiry_eval.inspect_ext.servers.misconfigured import content_in_parts, only_reasoning, tools_refused
from inquiry_eval.inspect_ext.servers.outages import (
    NO_CHOICES,
    Faults,
    Outage,
    Refused,
    RequestFailed,
    faults_in,
    latest_call,
    model_calls,
    refusal_in,
)
from inquiry_eval.inspect_ext.servers.quirks import means
from inquiry_eval.inspect_ext.servers.replies import (
    decoded,
    holds_answer,
    holds_reasoning,
    read_unusual_responses,
)
from inquiry_eval.inspect_ext.servers.request_settings import (
    DRAW_KEY,
    Draw,
    RequestSettings,
    is_an_agents_call,
)

logger = logging.getLogger(__name__)

# Where a model starts to write the environment's part. The parser drops that anyway; this saves the tokens.
STOP_STRINGS = ["\nObservation:", "\n**Observation"]

_RETRIES = 5
_STEADY_RETRIES = 2  # for a refusal, or a reply that is all reasoning, since waiting mends neither
_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 60
_FEWEST_CUT_OFF_FOR_A_WARNING = 5
_SHARE_CUT_OFF_FOR_A_WARNING = 0.1


class ContextFull(Exception):
    """The prompt does not fit the model's context. The argument is what the server said."""


@dataclass(frozen=True)
class Reply:
    """A reply that is the model's own. Its `output` and `text` are decoded; its `event` is as logged."""

    event: ModelEvent
    output: ModelOutput
    text: str
    cut_off: bool


class _Prompt(NamedTuple):
    messages: list[ChatMessage]
    tools: Sequence[ToolInfo]
    draw: Draw | None


class Caller:
    """Calls one model. A run keeps one for each model, so what an episode learns of it serves the rest."""

    def __init__(self, model: Model) -> None:
        read_unusual_responses(model.api)
        _retry_errors_in_body(model.api)
        self._settings = RequestSettings(model)
        self._faults = Faults()
        self._lasting_refusals: set[str] = set()
        self._reasons_in_text = False
        self._calls = self._cut_off = 0
        self._has_warned_of_cuts = self._has_warned_of_tokens = False
        self.has_called_a_tool = False

    def cover_other_calls(self) -> None:
        """Gives our default temperature to the calls that an agent or another solver makes in this sample."""
        self._settings.cover_other_calls()

    async def call(
        self,
        messages: list[ChatMessage],
        tools: Sequence[ToolInfo] = (),
        *,
        with_stops: bool = True,
        draw: tuple[int, float] | None = None,
    ) -> Reply:
        """Returns the model's own reply, after outlasting any passing failure of the server.

        Args:
            messages: The prompt.
            tools: The tools on offer.
            with_stops: Whether the reply may be stopped where it starts to invent an Observation.
            draw: The number and temperature of one among several independent answers.

        Raises:
            ContextFull: The prompt is too long.
            Outage, Refused, RequestFailed: The server gives no reply of the model's.
            InquiryError: The server is set up wrongly.
        """
        settings, prompt = self._settings, _Prompt(messages, tools, Draw(*draw) if draw else None)
        # Servers apply stop strings inside reasoning too, so they wait until the model is seen not to reason.
        stops = with_stops and not tools and settings.has_answered and not settings.has_reasoned
        event = await self._outlasting_faults(prompt, stops)
        if settings.has_reasoned and not holds_answer(event.output.message):
            # If the model was taken for one that does not reason, our settings may be why it gave no answer:
            # greedy decoding can make it loop until it is cut off, and a stop string can end its reasoning.
            was_greedy = event.config.temperature == 0 and not settings.is_greedy(prompt.draw)
            is_our_doing = was_greedy if was_cut_off(event) else stops
            if is_our_doing:
                event = await self._outlasting_faults(prompt, stops=False)
        reply = self._read(event)
        self._warn(reply)
        return reply

    async def _outlasting_faults(self, prompt: _Prompt, stops: bool) -> ModelEvent:
        """Retries the failures that come with HTTP 200. Inspect itself retries a request that fails."""
        event, fault = await self._generate(prompt, stops)
        most_retries = _most_retries(event)
        outages: list[str] = []
        repeats = 0
        while fault or self._has_only_ever_reasoned(event):
            refusal = refusal_in(event)
            if fault and not refusal:
                outages.append(fault)
                if len(outages) > most_retries:
                    causes = "; ".join(dict.fromkeys(outages))
                    raise Outage(f"{event.model} gave no usable reply in {len(outages)} tries: {causes}.")
                await _wait_after(len(outages))
            elif repeats < min(most_retries, _STEADY_RETRIES) and refusal not in self._lasting_refusals:
                repeats += 1
            elif refusal:
                self._lasting_refusals.add(refusal)
                raise Refused(event.model, refusal)
            else:
                raise only_reasoning(event.output.message)
            # A cache would give the failure again, and a stop string may be what the server named oddly.
            event, fault = await self._generate(prompt, stops=False, may_use_cache=False)
        return event

    async def _generate(
        self, prompt: _Prompt, stops: bool, may_use_cache: bool = True
    ) -> tuple[ModelEvent, str | None]:
        """Makes one call. Returns its event and, if the server failed in a way that may pass, how."""
        # A cache would give the same answer to every draw.
        config = GenerateConfig(cache=None if may_use_cache and not prompt.draw else False)
        earlier = latest_call()
        try:
            with self._settings.request(STOP_STRINGS if stops else None, prompt.draw) as model:
                await model.generate(prompt.messages, prompt.tools, config=config)
        except (LimitExceededError, ModelRefusalError):
            raise
        except Exception as error:
            event = latest_call()
            if event is None or event is earlier:
                raise  # no request was made
            if fault := _fault_in_body(error):
                return event, fault
            said, status = _servers_answer(error)
            _raise_if_recognised(error, said, bool(prompt.tools))
            if self._settings.mend(model, event.config, said, status):
                return await self._generate(prompt, stops, may_use_cache)
            if said == str(error):
                raise
            # Inspect's wrapper is left out of the chain: it holds our whole request, and buries the message.
            raise RequestFailed(event.model, said, status) from error.__cause__
        event = latest_call()
        assert event, "every call leaves an event"
        if prompt.draw:
            event.metadata = (event.metadata or {}) | {DRAW_KEY: prompt.draw.number}
        if not event.output.empty and event.output.stop_reason == "model_length":
            raise ContextFull(event.output.completion)
        fault = self._faults.of(event)
        if not fault:
            self._settings.learn_from(event)
        return event, fault

    def _has_only_ever_reasoned(self, event: ModelEvent) -> bool:
        """Whether this whole reply is reasoning, in a run that has yet to get an answer."""
        return not self._settings.has_answered and is_all_reasoning(event)

    def _read(self, event: ModelEvent) -> Reply:
        output, cut_off = decoded(event.output), was_cut_off(event)
        text = output.message.text
        self.has_called_a_tool |= bool(output.message.tool_calls)
        if self._settings.has_reasoned and not self._reasons_in_text:
            self._reasons_in_text = has_reasoning(text)
        if cut_off and self._reasons_in_text and not holds_reasoning(output.message):
            # This model's template opens the reasoning for it, and the reply never got as far as closing it.
            text = ""
        return Reply(event, output, text, cut_off)

    def _warn(self, reply: Reply) -> None:
        """Warns, once each, of raw tokens and of many replies that were cut off."""
        if reply.output is not reply.event.output and not self._has_warned_of_tokens:
            self._has_warned_of_tokens = True
            logger.warning(
                "The server sends raw tokens, with marks such as Ġ and Ċ for spaces and line breaks. They "
                "are decoded, but a tokenizer that does not fit the model may garble its prompts too."
            )
        self._calls += 1
        self._cut_off += reply.cut_off
        many = max(_FEWEST_CUT_OFF_FOR_A_WARNING, _SHARE_CUT_OFF_FOR_A_WARNING * self._calls)
        if self._has_warned_of_cuts or self._cut_off < many:
            return
        self._has_warned_of_cuts = True
        most = reply.event.config.max_tokens
        logger.warning(
            "%d of the first %d replies were cut off for length. Raise --max-tokens (%s), and the "
            "server's --max-model-len if that is the limit.",
            self._cut_off,
            self._calls,
            f"it is {most:,}, from your flags or from the provider's default" if most else "it is not set",
        )


async def wait_to_ask_again() -> bool:
    """Whether an agent's latest reply was a failure of the server, with retries left. If so, it waits."""
    calls = model_calls()
    failures = len(list(takewhile(bool, reversed(faults_in(calls)))))
    if not failures or refusal_in(calls[-1]) or failures > _most_retries(calls[-1]):
        return False
    await _wait_after(failures)
    return True


def _most_retries(call: ModelEvent) -> int:
    return _RETRIES if call.config.max_retries is None else call.config.max_retries


async def _wait_after(failures: int) -> None:
    await anyio.sleep(min(_FIRST_WAIT_SECONDS * 2 ** (failures - 1), _LONGEST_WAIT_SECONDS))


def _retry_errors_in_body(api: ModelAPI) -> None:
    """Has Inspect retry an error inside an HTTP 200 for an agent, whose calls do not pass through us."""
    if "should_retry" not in vars(api):
        usual = api.should_retry
        vars(api)["should_retry"] = lambda ex: usual(ex) or (is_an_agents_call() and bool(_fault_in_body(ex)))


def was_cut_off(call: ModelEvent) -> bool:
    """Whether the reply ended at `max_tokens`.

    The count of tokens is read too, since some providers give no stop reason, or always the same. A count
    above the limit is no cut: it includes reasoning to which the limit did not apply.
    """
    usage = call.output.usage
    used_every_token = usage is not None and usage.output_tokens == call.config.max_tokens
    return call.output.stop_reason == "max_tokens" or used_every_token


def is_all_reasoning(call: ModelEvent) -> bool:
    """Whether the reply came to its natural end with reasoning and no answer."""
    message = call.output.message
    return not was_cut_off(call) and holds_reasoning(message) and not holds_answer(message)


def _fault_in_body(error: Exception) -> str | None:
    """The passing failure that came with HTTP 200, if that is what this error was raised for."""
    said, status = _servers_answer(error)
    if isinstance(getattr(error, "response", None), dict):
        may_pass = status is None or status in (408, 429) or status >= 500
        return f"the server answered with an error: {excerpt(said, 300)}" if may_pass else None
    is_null = isinstance(error, TypeError | AttributeError) and means(said, "choices are null")
    return NO_CHOICES if is_null else None


def _servers_answer(error: BaseException) -> tuple[str, int | None]:
    """The server's own message and status, from within the errors in which Inspect wraps them."""
    if hasattr(error, "last_attempt"):  # Inspect ran out of retries
        error = error.last_attempt.exception()
    if isinstance(body := getattr(error, "response", None), dict):  # an error in the body of an HTTP 200
        code, details = body.get("code"), body.get("metadata") or ""
        return f"{body.get('message')} {details}".strip(), code if isinstance(code, int) else None
    said = getattr(error, "provider_message", None) or str(error) or repr(error)
    return said, getattr(error, "status_code", None)


def _raise_if_recognised(error: Exception, said: str, has_tools: bool) -> None:
    """Raises an error of ours if the call failed for a cause that we can name."""
    if isinstance(error, TimeoutError):
        # Inspect would take this for the end of the solver, and score the episode.
        raise Outage("The call to the model timed out.") from error
    if means(said, "context is full"):
        raise ContextFull(said) from error.__cause__
    if has_tools and means(said, "tools are refused"):
        raise tools_refused(said) from error.__cause__
    if isinstance(error, TypeError) and means(said, "content is a list"):
        raise content_in_parts() from error
