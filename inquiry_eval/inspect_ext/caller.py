"""Calls the model under test, and absorbs the ways in which servers and models differ."""

import copy
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessage, ContentReasoning, GenerateConfig, Model, ModelOutput
from inspect_ai.tool import ToolInfo
from inspect_ai.util import LimitExceededError

from inquiry_eval.chat.messages import Message
from inquiry_eval.chat.replies import has_reasoning, without_reasoning
from inquiry_eval.errors import InquiryError
from inquiry_eval.inspect_ext.chat import from_inspect

logger = logging.getLogger(__name__)

# Where a model starts to write the environment's part. The parser drops that anyway; this saves the tokens.
STOP_STRINGS = ["\nObservation:", "\n**Observation"]

_CONTEXT_FULL = re.compile(
    r"longer than the maximum model length|maximum context length|context[_ ]length[_ ]exceeded"
    r"|exceeds? the (?:available )?context (?:size|window)",
    re.IGNORECASE,
)
_NO_TOOLS = re.compile(
    r"enable-auto-tool-choice|tool-call-parser|--jinja|not support (?:tools|function|tool)"
    r"|tools?(?: use| calling| choice)? (?:is|are) not supported",
    re.IGNORECASE,
)
_REFUSED = {
    "temperature": re.compile(r"\btemperature\b", re.I),
    "stop_seqs": re.compile(r"\bstop(?:_seq\w*)?\b", re.I),
}
_MANY_CUT_OFF = (5, 0.1)  # at least this many replies, and this share of all


class ContextFull(Exception):
    pass


@dataclass(frozen=True)
class Reply:
    output: ModelOutput
    message: Message
    cut_off: bool


class Caller:
    """One for each model in a run, so that what one episode learns of the server serves the rest."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._config: GenerateConfig | None = None
        self._refused: set[str] = set()
        self._seen_plain = self._seen_reasoning = self._reasons_in_text = False
        self._calls = self._cut_off = 0
        self._warned = False

    async def call(self, messages: list[ChatMessage], tools: Sequence[ToolInfo]) -> Reply:
        # Servers apply stop strings inside reasoning too, so they wait until the model is seen not to reason.
        stops = self._seen_plain and not self._seen_reasoning and "stop_seqs" not in self._refused
        stops = stops and not tools and not (self._config and self._config.stop_seqs)
        output = await self._generate(messages, tools, stops)
        reply = self._reply(output)
        if (
            stops
            and self._seen_reasoning
            and not reply.cut_off
            and not without_reasoning(reply.message.content).strip()
        ):
            reply = self._reply(await self._generate(messages, tools, stops=False))
        self._count(reply)
        return reply

    async def _generate(
        self, messages: list[ChatMessage], tools: Sequence[ToolInfo], stops: bool
    ) -> ModelOutput:
        model, refused = self._model, set(self._refused)
        stops = stops and "stop_seqs" not in refused
        try:
            output = await model.generate(
                messages, tools, config=GenerateConfig(stop_seqs=STOP_STRINGS if stops else None)
            )
        except LimitExceededError:
            raise
        except Exception as error:
            said = str(getattr(error, "provider_message", None) or error)
            if _CONTEXT_FULL.search(said):
                self._raise_if_nothing_fits(messages, said)
                raise ContextFull from error
            if tools and _NO_TOOLS.search(said):
                raise InquiryError(
                    "The server refused tool calls. Start vLLM with --enable-auto-tool-choice and "
                    f"--tool-call-parser NAME, or use -T protocol=text. It said: {said}"
                ) from error
            is_refusal = getattr(error, "status_code", None) in (400, 422)
            if (
                names := {name for name, pattern in _REFUSED.items() if is_refusal and pattern.search(said)}
                - refused
            ):
                self._leave_out(names, stops)
                return await self._generate(messages, tools, stops)
            raise
        self._config = self._config or (None if stops else _last_config())
        if output.choices and output.stop_reason == "model_length":
            self._raise_if_nothing_fits(messages, output.completion)
            raise ContextFull
        return output

    def _raise_if_nothing_fits(self, messages: list[ChatMessage], said: str) -> None:
        """A server that cannot take even a first prompt is set up wrongly, which must not be scored."""
        if not self._calls and len(messages) == 1:
            raise InquiryError(
                "Even the first prompt does not fit the model's context. Lower --max-tokens or shots, or "
                f"raise the server's --max-model-len. It said: {said}"
            )

    def _leave_out(self, names: set[str], stops: bool) -> None:
        """A config cannot unset what the eval's own sets, but a copy of the model does not inherit that."""
        for name in names - self._refused:
            logger.warning("The server refused the setting %s, so it is left out from here on.", name)
        self._refused |= names
        dropped = dict.fromkeys(self._refused | ({"stop_seqs"} if stops else set()))
        self._model = copy.copy(self._model)
        self._model.config = _last_config().model_copy(update=dropped)

    def _reply(self, output: ModelOutput) -> Reply:
        if not output.choices:
            return Reply(output, Message("assistant", ""), cut_off=False)
        message, usage = from_inspect(output.message), output.usage
        most = self._config.max_tokens if self._config else None
        # The hf provider never gives a stop reason.
        at_limit = output.stop_reason == "unknown" and bool(usage and most and usage.output_tokens >= most)
        cut_off = at_limit or output.stop_reason == "max_tokens"

        parts = output.message.content
        separate = isinstance(parts, list) and any(isinstance(part, ContentReasoning) for part in parts)
        tagged = has_reasoning(message.content)
        self._reasons_in_text |= tagged
        self._seen_reasoning |= separate or tagged or bool(usage and usage.reasoning_tokens)
        self._seen_plain |= not cut_off and bool(message.content.strip())
        if cut_off and self._reasons_in_text and not tagged and not separate:
            # This model's template opens the reasoning for it, and the reply never got as far as closing it.
            message = Message("assistant", "")
        return Reply(output, message, cut_off)

    def _count(self, reply: Reply) -> None:
        self._calls += 1
        self._cut_off += reply.cut_off
        if not self._warned and self._cut_off >= max(_MANY_CUT_OFF[0], _MANY_CUT_OFF[1] * self._calls):
            self._warned = True
            logger.warning(
                "%d of %d replies were cut off for length. Raise --max-tokens (max_tokens), and the server's "
                "--max-model-len if that is the limit.",
                self._cut_off,
                self._calls,
            )


def _last_config() -> GenerateConfig:
    """The settings of this sample's latest call, with the eval's, the task's and the model's merged."""
    event = transcript().history.find_last(lambda event: isinstance(event, ModelEvent))
    return event.config if isinstance(event, ModelEvent) else GenerateConfig()
