"""Calls a model, and absorbs the ways in which servers and models differ."""

import copy
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass

import anyio
from inspect_ai.event import ModelEvent
from inspect_ai.model import ChatMessage, ContentReasoning, GenerateConfig, Model, ModelOutput
from inspect_ai.tool import ToolInfo
from inspect_ai.util import LimitExceededError

from inquiry_eval.chat.reasoning import has_reasoning, without_reasoning
from inquiry_eval.errors import InquiryError
from inquiry_eval.inspect_ext.outages import Faults, Outage, latest_call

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
# What a server says when it refuses a request, and the setting that mends it. The first match is tried.
_REMEDIES = (
    (re.compile(r"top_p must be 1", re.I), "top_p", 1.0),
    (re.compile(r"\btemperature\b", re.I), "temperature", None),
    (re.compile(r"\bstop(?:_seq\w*)?\b", re.I), "stop_seqs", None),
)
_CANNOT_SAMPLE_GREEDILY = "do_sample=False"  # transformers' own advice, when the temperature is 0
_ATTEMPT_SECONDS = 900
_RETRIES = 5
_FIRST_WAIT_SECONDS = 0.5
_MANY_CUT_OFF = (5, 0.1)  # at least this many replies, and this share of all


class ContextFull(Exception):
    pass


@dataclass(frozen=True)
class Reply:
    event: ModelEvent
    text: str
    cut_off: bool

    @property
    def output(self) -> ModelOutput:
        return self.event.output


class Caller:
    """One for each model in a run, so that what one episode learns of the server serves the rest."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._faults = Faults()
        self._in_force: GenerateConfig | None = None
        self._mended: dict[str, float | None] = {}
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
        """`draw` is the number and temperature of one among several independent answers."""
        # Servers apply stop strings inside reasoning too, so they wait until the model is seen not to reason.
        stops = with_stops and not tools and self._seen_plain and not self._seen_reasoning
        reply = self._read(await self._outlasting_faults(messages, tools, stops, draw))
        if stops and self._seen_reasoning and not reply.cut_off and not without_reasoning(reply.text).strip():
            reply = self._read(await self._outlasting_faults(messages, tools, False, draw))
        self._count(reply)
        return reply

    async def _outlasting_faults(
        self,
        messages: list[ChatMessage],
        tools: Sequence[ToolInfo],
        stops: bool,
        draw: tuple[int, float] | None,
    ) -> ModelEvent:
        """Inspect retries a failed request. This retries a failure that came as a success."""
        retries = 0
        while True:
            event = await self._generate(messages, tools, stops, draw, is_retry=retries > 0)
            fault = "the server answered with no choices" if event.error else self._faults.of(event)
            if fault is None:
                return event
            if retries >= (_RETRIES if event.config.max_retries is None else event.config.max_retries):
                raise Outage(
                    f"{event.model} gave no usable reply in {retries + 1} tries: {fault}. The episode has no "
                    "score. Run it again with inspect eval-retry; --continue-on-fail lets the others go on."
                )
            await anyio.sleep(_FIRST_WAIT_SECONDS * 2 ** min(retries, 7))
            retries += 1

    async def _generate(
        self,
        messages: list[ChatMessage],
        tools: Sequence[ToolInfo],
        stops: bool,
        draw: tuple[int, float] | None,
        is_retry: bool,
    ) -> ModelEvent:
        config, mended = self._config(stops, draw), dict(self._mended)
        # A cache would give the same failure again, or the same answer to every draw.
        config.cache = False if is_retry or draw else None
        try:
            await self._model.generate(messages, tools, config=config)
        except LimitExceededError:
            raise
        except Exception as error:
            if not _lacks_choices(error):
                self._mend_or_raise(error, messages, bool(tools), mended)
                return await self._generate(messages, tools, stops, draw, is_retry)
        event = latest_call()
        assert event, "every call leaves an event"
        if self._in_force is None and not draw:
            self._in_force = event.config
        if not event.error and event.output.choices and event.output.stop_reason == "model_length":
            raise self._full(messages, event.output.completion)
        return event

    def _config(self, stops: bool, draw: tuple[int, float] | None) -> GenerateConfig:
        """What we add to the run's own settings, which the first call has shown."""
        config, in_force = GenerateConfig(), self._in_force
        if in_force and stops and not in_force.stop_seqs and "stop_seqs" not in self._mended:
            config.stop_seqs = STOP_STRINGS
        # Inspect would wait for ever. A batch may take a day, and would be billed again for each retry.
        if in_force and not in_force.batch and in_force.attempt_timeout is None:
            config.attempt_timeout = _ATTEMPT_SECONDS
        if draw:
            number, temperature = draw
            config.temperature = None if "temperature" in self._mended else temperature
            config.seed = None if in_force is None or in_force.seed is None else in_force.seed + number + 1
        return config

    def _mend_or_raise(
        self, error: Exception, messages: list[ChatMessage], has_tools: bool, tried: dict[str, float | None]
    ) -> None:
        """Returns only if the call is worth making again. `tried` holds the remedies that it already had."""
        said = str(getattr(error, "provider_message", None) or error)
        if _CONTEXT_FULL.search(said):
            raise self._full(messages, said) from error
        if has_tools and _NO_TOOLS.search(said):
            raise InquiryError(
                "The server refused tool calls. Start vLLM with --enable-auto-tool-choice and "
                f"--tool-call-parser NAME, or use -T protocol=text. It said: {said}"
            ) from error
        if (
            _CANNOT_SAMPLE_GREEDILY in said
            and hasattr(self._model.api, "do_sample")
            and "do_sample" not in tried
        ):
            self._model.api.do_sample = False
            self._mended["do_sample"] = None
            return
        if getattr(error, "status_code", None) in (400, 422):
            for complaint, name, value in _REMEDIES:
                if name not in tried and complaint.search(said):
                    return self._change(name, value)
        raise error

    def _change(self, name: str, value: float | None) -> None:
        """A config cannot unset what the eval's own sets, but a copy of the model does not inherit that."""
        if name not in self._mended:
            how = "left out" if value is None else f"set to {value:g}"
            logger.warning("The server refused the setting %s, so it is %s from here on.", name, how)
        self._mended[name] = value
        refused = latest_call()
        settings = self._in_force or (refused.config if refused else GenerateConfig())
        changes = {key: one for key, one in self._mended.items() if key in GenerateConfig.model_fields}
        self._model = copy.copy(self._model)
        self._model.config = settings.model_copy(update=changes)

    def _full(self, messages: list[ChatMessage], said: str) -> Exception:
        """A server that cannot take even a first prompt is set up wrongly, which must not be scored."""
        if self._calls or any(message.role == "assistant" for message in messages):
            return ContextFull(said)
        return InquiryError(
            "Even the first prompt does not fit the model's context. Lower --max-tokens or shots, or "
            f"raise the server's --max-model-len. It said: {said}"
        )

    def _read(self, event: ModelEvent) -> Reply:
        output, most = event.output, event.config.max_tokens
        text, usage = output.message.text, output.usage
        # The hf provider gives no stop reason, and Mistral's always gives "stop".
        cut_off = output.stop_reason == "max_tokens" or bool(usage and most and usage.output_tokens >= most)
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
        if not self._warned and self._cut_off >= max(_MANY_CUT_OFF[0], _MANY_CUT_OFF[1] * self._calls):
            self._warned = True
            most = reply.event.config.max_tokens
            logger.warning(
                "%d of %d replies were cut off for length. Raise --max-tokens (%s), and the server's "
                "--max-model-len if that is the limit.",
                self._cut_off,
                self._calls,
                f"it is {most:,}, from your flags or from the provider's default"
                if most
                else "it is not set",
            )


def _lacks_choices(error: Exception) -> bool:
    """Inspect's OpenAI-compatible providers trip over a response whose `choices` is missing or null."""
    return isinstance(error, TypeError) and "'NoneType' object is not" in str(error)
