"""The reference learners as models: `inquiry/ideal`, `inquiry/climber` and the others in `LEARNERS`.

People and outside agents are registered here too, so that `inspect score` can open their logs.
"""

from inspect_ai.model import (
    ChatCompletionChoice,
    ChatMessage,
    ChatMessageAssistant,
    GenerateConfig,
    ModelAPI,
    ModelOutput,
    ModelUsage,
    modelapi,
)
from inspect_ai.tool import ToolChoice, ToolInfo

CHARACTERS_PER_TOKEN = 4


@modelapi(name="inquiry")
class ReferenceLearner(ModelAPI):
    def __init__(
        self,
        model_name: str,
        base_url: str | None = None,
        api_key: str | None = None,
        config: GenerateConfig | None = None,
    ) -> None:
        from inquiry_eval.learners.players import learner

        super().__init__(model_name, base_url, api_key, [], config or GenerateConfig())
        self._learner = learner(model_name)

    async def generate(
        self, input: list[ChatMessage], tools: list[ToolInfo], tool_choice: ToolChoice, config: GenerateConfig
    ) -> ModelOutput:
        from inquiry_eval.inspect_ext.playing.messages import from_inspect, to_inspect

        messages = [from_inspect(message) for message in input if message.role != "system"]
        reply = self._learner.reply(messages, with_tools=bool(tools))
        message = to_inspect(reply)
        assert isinstance(message, ChatMessageAssistant)
        read = sum(len(one.content) for one in messages) // CHARACTERS_PER_TOKEN
        wrote = (
            1 + (len(reply.content) + sum(len(str(c.arguments)) for c in reply.calls)) // CHARACTERS_PER_TOKEN
        )
        return ModelOutput(
            model=self.model_name,
            choices=[
                ChatCompletionChoice(message=message, stop_reason="tool_calls" if reply.calls else "stop")
            ],
            usage=ModelUsage(input_tokens=read, output_tokens=wrote, total_tokens=read + wrote),
        )

    async def count_text_tokens(self, text: str) -> int:
        """Estimates the count, so that no tokenizer is downloaded."""
        return len(text) // CHARACTERS_PER_TOKEN


@modelapi(name="human")
def human() -> type[ModelAPI]:
    from inquiry_eval.inspect_ext.playing.person import Person

    return Person


@modelapi(name="agent")
def outside_agent() -> type[ModelAPI]:
    from inquiry_eval.inspect_ext.playing.person import OutsideAgent

    return OutsideAgent
