"""A person at the terminal, as the model of an ordinary eval."""

import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import anyio
import click
import inspect_ai
from inspect_ai.model import (
    ChatMessage,
    GenerateConfig,
    Model,
    ModelAPI,
    ModelOutput,
    ModelUsage,
    get_model,
)
from inspect_ai.tool import ToolChoice, ToolInfo

from inquiry_eval import limits, tasks
from inquiry_eval.chat.writing.wording import kinds_asked_for
from inquiry_eval.environment.rehearsal import stand_in_answer
from inquiry_eval.errors import InquiryError, unknown
from inquiry_eval.guides.built_in import GUIDES
from inquiry_eval.inspect_ext.logs import episode_record
from inquiry_eval.steps import Set

_A_YEAR = 365 * 24 * 3600  # a person may take as long as they like


class Person(ModelAPI):
    def __init__(
        self,
        model_name: str,
        base_url: str | None = None,
        api_key: str | None = None,
        config: GenerateConfig | None = None,
    ) -> None:
        super().__init__(model_name, base_url, api_key, [], config or GenerateConfig())

    async def generate(
        self, input: list[ChatMessage], tools: list[ToolInfo], tool_choice: ToolChoice, config: GenerateConfig
    ) -> ModelOutput:
        click.echo(f"\n{'─' * 40}\n{input[-1].text}" if len(input) == 1 else f"\n{input[-1].text}")
        line = await anyio.to_thread.run_sync(_typed, abandon_on_cancel=True)
        if Set in kinds_asked_for(input[-1].text) and re.match(r"\w+ *=", line):
            line = f"Action: set({line})"
        output = ModelOutput.from_content(self.model_name, line)
        output.usage = ModelUsage()
        return output


class OutsideAgent(Person):
    """Stands for an agent that played through `inquiry serve`, so that its log can be scored."""

    async def generate(
        self, input: list[ChatMessage], tools: list[ToolInfo], tool_choice: ToolChoice, config: GenerateConfig
    ) -> ModelOutput:
        raise InquiryError(f"agent/{self.model_name} is only a name in a log of inquiry serve.")


def _typed() -> str:
    while True:
        try:
            click.echo("> ", nl=False)
            line = input().strip()
        except EOFError:
            raise InquiryError("The player stopped before the episode was over.") from None
        if line:
            return line


def _stand_in(role: str) -> Model:
    output = ModelOutput.from_content("stand-in", stand_in_answer(role))
    output.usage = ModelUsage()
    return get_model("mockllm/stand-in", custom_outputs=lambda *request: output, memoize=False)


def play(
    guide: str,
    arguments: Mapping[str, Any],
    name: str,
    limit: int,
    sample_ids: Sequence[str],
    log_dir: str | None,
) -> bool:
    """Runs an eval with a person as its model. Returns whether every episode was played to its end."""
    if str(arguments.get("protocol")).lower() == "tools":
        raise InquiryError("A person cannot make tool calls. Use protocol=text or protocol=single_prompt.")
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (gives input() its line editing)
    task = getattr(tasks, guide)(**arguments) if guide in GUIDES else tasks.inquiry(guide=guide, **arguments)
    known = [str(sample.id) for sample in task.dataset]
    if stray := [one for one in sample_ids if one not in known]:
        raise unknown("sample id", stray[0], known)
    tries = limits.CORRECTIONS_PER_STEP + 1
    click.echo(f"Type one line for each reply. Like a model, you get {tries} tries at a step. Ctrl-D stops.")
    logs = inspect_ai.eval(
        task,
        model=f"human/{name}",
        limit=None if sample_ids else limit,
        sample_id=list(sample_ids) or None,
        model_roles={role: _stand_in(role) for role in (task.metadata or {})["inquiry"]["roles"]},
        log_dir=log_dir,
        display="none",
        log_level="error",
        max_samples=1,
        attempt_timeout=_A_YEAR,
    )
    for log in logs:
        for sample in log.samples or []:
            if sample.scores:
                record = episode_record(sample)
                click.echo(f"\n{sample.id}: {record.outcome}. The equation was {record.equation.text}")
        click.echo(f"\n{'Log' if log.status == 'success' else 'Stopped early. Log'}: {log.location}")
    return bool(logs) and logs[0].status == "success"
