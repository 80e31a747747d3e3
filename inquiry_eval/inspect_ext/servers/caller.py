"""Calls a model, and absorbs the ways in which servers and models differ."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass

import anyio
from inspect_ai.event import ModelEvent
from inspect_ai.model import ChatMessage, ContentReasoning, Model, ModelOutput
from inspect_ai.tool import ToolInfo
from inspect_ai.util import LimitExceededError

from inquiry_eval.chat.reading.reasoning import has_reasoning, without_reasoning
from inquiry_eval.inspect_ext.servers.misconfigured import tools_refused
from inquiry_eval.inspect_ext.servers.outages import NO_CHOICES, Faults, Outage, latest_call
from inquiry_eval.inspect_ext.servers.request_settings import Draw, RequestSettings

logger = logging.getLogger(__name__)

# Where a model starts to write the environment's part. The parser drops that anyway; this saves the tokens.
STOP_STRINGS = ["\nObservation:", "\n**Observation"]

_CONTEXT_FULL = re.compile(
    r"longer than the (?:maximum model|model's context) length|maximum context length"
    r"|context[_ ]length[_ ]exceeded|exceeds? the (?:available )?context (?:size|window)"
    r"|exceeds the maximum allowed length|exceed context window",
    re.IGNORECASE,
)
_NO_TOOLS = re.compile(
    r"enable-auto-tool-choice|tool-call-parser|--jinja|not support (?:tools|function|tool)"
    r"|tools?(?: use| calling| choice)? (?:is|are) not supported",
    re.IGNORECASE,
)
_RETRIES = 5
_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 60
_FEWEST_CUT_OFF_FOR_A_WARNING = 5
_SHARE_CUT_OFF_FOR_A_WARNING = 0.1


class ContextFull(Exception):
    """The prompt does not fit the model's context. The argument is what the server said."""


@dataclass(frozen=True)
class Reply:
    event: ModelEvent
    text: str
    cut_off: bool

    @property
    def output(self) -> ModelOutput:
        return self.event.output


@dataclass(frozen=True)
class _Prompt:
    messages: list[ChatMessage]
    tools: Sequence[ToolInfo]
    draw: Draw | None


class Caller:
    """One for each model in a run, so that what one episode learns of the server serves the rest."""

    def __init__(self, model: Model) -> None:
        self._settings = RequestSettings(model)
        self._faults = Faults()
        self._seen_plain = self._seen_reasoning = self._reasons_in_text = False
        self._calls = self._cut_off = 0
        self._warned = False
        self.has_called_a_tool = False

    async def call(
        self,
        messages: list[ChatMessage],
        tools: Sequence[ToolInfo] = (),
        *,
        with_stops: bool = True,
        draw: tuple[int, float] | None = None,
    ) -> Reply:
        """The model's own reply. Raises `Outage` if the server gives none, or `ContextFull`.

        Args:
            messages: The prompt.
            tools: The tools on offer.
            with_stops: Whether the reply may be stopped where it starts to invent an Observation.
            draw: The number and temperature of one among several independent answers.
        """
        prompt = _Prompt(messages, tools, Draw(*draw) if draw else None)
        # Servers apply stop strings inside reasoning too, so they wait until the model is seen not to reason.
        stops = with_stops and not tools and self._seen_plain and not self._seen_reasoning
        reply = self._read(await self._outlasting_faults(prompt, stops))
        if stops and self._seen_reasoning and not reply.cut_off and not without_reasoning(reply.text).strip():
            reply = self._read(await self._outlasting_faults(prompt, stops=False))
        self._count(reply)
        return reply

    async def _outlasting_faults(self, prompt: _Prompt, stops: bool) -> ModelEvent:
        """Inspect retries a failed request. This retries a failure that came as a success."""
        event = await self._generate(prompt, stops)
        retries = 0
        most_retries = _RETRIES if event.config.max_retries is None else event.config.max_retries
        while fault := NO_CHOICES if event.error else self._faults.of(event):
            if retries >= most_retries:
                raise Outage(f"{event.model} gave no usable reply in {retries + 1} tries: {fault}.")
            await anyio.sleep(min(_FIRST_WAIT_SECONDS * 2**retries, _LONGEST_WAIT_SECONDS))
            retries += 1
            # A cache would give the failure again, and a stop string may be what the server named oddly.
            event = await self._generate(prompt, stops=False, may_use_cache=False)
        return event

    async def _generate(self, prompt: _Prompt, stops: bool, may_use_cache: bool = True) -> ModelEvent:
        """The event has an error only if the response had no choices."""
        request = self._settings.request(STOP_STRINGS if stops else None, prompt.draw)
        if not may_use_cache:
            request.config.cache = False
        earlier, error = latest_call(), None
        try:
            await request.model.generate(prompt.messages, prompt.tools, config=request.config)
        except LimitExceededError:
            raise
        except Exception as raised:
            if latest_call() is earlier:
                raise  # no request was made
            error = raised
        event = latest_call()
        assert event, "every call leaves an event"
        self._settings.learn(event.config, prompt.draw)
        if error and not _lacks_choices(error):
            said = str(getattr(error, "provider_message", None) or error)
            _raise_if_recognised(error, said, bool(prompt.tools))
            if not self._settings.mend(request, event.config, said, getattr(error, "status_code", None)):
                raise error
            return await self._generate(prompt, stops, may_use_cache)
        if not event.output.empty and event.output.stop_reason == "model_length":
            raise ContextFull(event.output.completion)
        return event

    def _read(self, event: ModelEvent) -> Reply:
        output = event.output
        text, usage = output.message.text, output.usage
        cut_off = was_cut_off(event)
        separate = any(isinstance(part, ContentReasoning) for part in output.message.content_list)
        tagged = has_reasoning(text)
        self._reasons_in_text |= tagged
        self._seen_reasoning |= separate or tagged or bool(usage and usage.reasoning_tokens)
        self._seen_plain |= not cut_off and bool(text.strip())
        self.has_called_a_tool |= bool(output.message.tool_calls)
        if cut_off and self._reasons_in_text and not tagged and not separate:
            # This model's template opens the reasoning for it, and the reply never got as far as closing it.
            text = ""
        return Reply(event, text, cut_off)

    def _count(self, reply: Reply) -> None:
        self._calls += 1
        self._cut_off += reply.cut_off
        many = max(_FEWEST_CUT_OFF_FOR_A_WARNING, _SHARE_CUT_OFF_FOR_A_WARNING * self._calls)
        if self._warned or self._cut_off < many:
            return
        self._warned = True
        most = reply.event.config.max_tokens
        logger.warning(
            "%d of %d replies were cut off for length. Raise --max-tokens (%s), and the server's "
            "--max-model-len if that is the limit.",
            self._cut_off,
            self._calls,
            f"it is {most:,}, from your flags or from the provider's default" if most else "it is not set",
        )


def was_cut_off(call: ModelEvent) -> bool:
    """The hf provider gives no stop reason, and Mistral's always gives "stop", so the count is read too.

    A count above the limit includes reasoning to which the limit did not apply.
    """
    usage = call.output.usage
    used_every_token = usage is not None and usage.output_tokens == call.config.max_tokens
    return call.output.stop_reason == "max_tokens" or used_every_token


def _raise_if_recognised(error: Exception, said: str, has_tools: bool) -> None:
    if isinstance(error, TimeoutError):
        # Inspect would take this for the end of the solver, and score the episode.
        raise Outage("The call to the model timed out.") from error
    if _CONTEXT_FULL.search(said):
        raise ContextFull(said) from error
    if has_tools and _NO_TOOLS.search(said):
        raise tools_refused(said) from error


def _lacks_choices(error: Exception) -> bool:
    """Inspect's OpenAI-compatible providers trip over a response whose `choices` or `message` is null."""
    return isinstance(error, TypeError | AttributeError) and "'NoneType' object" in str(error)
