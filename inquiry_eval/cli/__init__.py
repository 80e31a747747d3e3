"""The `inquiry` command. Each subcommand has a module of its own, so start with the one you need.

Each imports its heavy parts only when it runs, which keeps `--help` quick. Other folders use only `main`.
"""

from typing import Any

import click

from inquiry_eval.cli import (
    check,
    compare,
    export,
    labels,
    listing,
    play,
    report,
    serve,
    show,
    study,
    summary,
)
from inquiry_eval.errors import InquiryError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in our order, and not the alphabet's

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InquiryError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="inquiry-eval")
def main() -> None:
    """Tools around the inquiry-eval benchmark.

    To evaluate one model under one guide, run: inspect eval inquiry_eval/gil --model MODEL
    """


for _module in (listing, show, check, play, serve, study, summary, compare, report, labels, export):
    main.add_command(_module.command)
