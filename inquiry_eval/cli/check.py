"""The command `inquiry check`, which checks a plugin or an equation file."""

from typing import Any

import click

from inquiry_eval.cli.arguments import task_arguments
from inquiry_eval.cli.watchdog import watchdog


@click.command("check")
@click.argument("targets", metavar="TARGET...", nargs=-1, required=True)
@task_arguments
def command(targets: tuple[str, ...], arguments: dict[str, Any]) -> None:
    """Check a plugin or an equation file, with no model called.

    A TARGET is a plugin file, an equation file, or the name of a guide, a set or an installed plugin. A guide
    must end, keep to the budget, and carry no state between episodes. The exit status is 1 if anything fails.
    """
    from inquiry_eval.lab.checks import run_checks

    for target in targets:
        for line in run_checks(target, arguments, watchdog):
            click.echo(f"ok  {line}")
