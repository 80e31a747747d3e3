"""The command `inquiry show`, which prints the prompts that a model would get."""

import json
from io import StringIO
from typing import Any

import click

from inquiry_eval.cli.arguments import task_arguments
from inquiry_eval.errors import unknown


@click.command("show")
@click.argument("guide", default="gil")
@task_arguments
@click.option("--sample-id", help="The equation to show. The default is the task's first.")
@click.option("--learner", default="novice", show_default=True, help="The reference learner that stands in.")
@click.option(
    "--templates", is_flag=True, help="Print the prompt templates instead, as a file for -T prompts=."
)
def command(
    guide: str, arguments: dict[str, Any], sample_id: str | None, learner: str, templates: bool
) -> None:
    """Print exactly the prompts that a model would get under GUIDE. No model is called.

    A stand-in answers for a tutor.

    Example: inquiry show gil -T shots=1 -T protocol=tools
    """
    if templates:
        return _print_templates()

    from inquiry_eval.inspect_ext.building.assembly import build_lab
    from inquiry_eval.learners import players

    lab, player = build_lab(guide, arguments), players.learner(learner)
    problems = {problem.id: problem for problem in lab.problems}
    if sample_id and sample_id not in problems:
        raise unknown("sample id", sample_id, problems)
    chat = lab.rehearsal(problems[sample_id] if sample_id else lab.problems[0])
    if chat.tools:
        _print("tools", json.dumps(chat.tools, indent=2))
    shown = 0
    while messages := chat.request():
        for message in messages[shown:] or messages:
            _print(message.role, "\n".join(filter(None, [message.content, *map(str, message.calls)])))
        shown = len(messages)
        reply = player.reply(messages, with_tools=bool(chat.tools))
        chat.reply(reply.content, reply.calls)
    return None


def _print(role: str, text: str) -> None:
    click.secho(f"──── {role} ────", dim=True)
    click.echo(text + "\n")


def _print_templates() -> None:
    from ruamel.yaml import YAML

    from inquiry_eval.chat.writing.examples import BUILT_IN_FILE
    from inquiry_eval.prompts import DEFAULTS

    prompts = StringIO()
    YAML().dump(DEFAULTS, prompts)
    click.echo(f"# Keep only what you change.\n{prompts.getvalue()}")
    click.echo(BUILT_IN_FILE.read_text(encoding="utf-8"), nl=False)
