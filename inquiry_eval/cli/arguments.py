"""`-T name=value`, as `inspect eval` takes it."""

from typing import Any

import click

from inquiry_eval.errors import InquiryError
from inquiry_eval.user_files import parse_yaml


def _parse(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    arguments = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InquiryError(f"-T takes name=value, not {pair!r}.")
        arguments[name.replace("-", "_")] = parse_yaml(value, f"-T {name}")
    return arguments


task_arguments = click.option(
    "-T",
    "arguments",
    multiple=True,
    callback=_parse,
    metavar="NAME=VALUE",
    help="A task argument or guide option, as for inspect eval. May be repeated.",
)
