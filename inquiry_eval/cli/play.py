"""The command `inquiry play`, which lets a person play in the terminal."""

from typing import Any

import click

from inquiry_eval.cli.arguments import task_arguments


@click.command("play")
@click.argument("guide", default="gil")
@task_arguments
@click.option(
    "--name", default="player", show_default=True, help="Your name in the log, as the model human/NAME."
)
@click.option(
    "--limit", default=1, show_default=True, type=click.IntRange(1), help="How many equations to play."
)
@click.option("--sample-id", multiple=True, help="Play this equation. May be repeated.")
@click.option("--log-dir", help="Where the log goes. The default is Inspect's, ./logs.")
def command(
    guide: str,
    arguments: dict[str, Any],
    name: str,
    limit: int,
    sample_id: tuple[str, ...],
    log_dir: str | None,
) -> None:
    """Play GUIDE yourself, with the prompts that a model gets, and keep an ordinary Inspect log.

    Type one line for each reply, such as: A=1, B=2, C=3. Ctrl-D stops, and keeps the episodes that you
    finished. For other equations, add -T seed=N. A stand-in answers for a tutor.
    """
    from inquiry_eval.inspect_ext.playing.person import play

    if not play(guide, arguments, name, limit, sample_id, log_dir):
        raise SystemExit(1)
