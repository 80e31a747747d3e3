"""The `inquiry` command. `_MODULES` names the module of each subcommand, so start with the one you need.

Each imports its heavy parts only when it runs, which keeps `--help` quick. Other folders use only `main`.
"""

from importlib import import_module
from typing import Any

import click

from inquiry_eval.errors import InquiryError

_MODULES = {
    "list": "listing",
    "show": "show",
    "check": "check",
    "play": "play",
    "serve": "serve",
    "study": "study",
    "summary": "summary",
    "compare": "compare",
    "report": "report",
    "labels": "labels",
    "export": "export",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = import_module(f"{__name__}.{_MODULES[cmd_name]}").command
        return command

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
