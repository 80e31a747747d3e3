"""The command `inquiry list`, which lists the guides and equation sets."""

from typing import Any

import click

from inquiry_eval.cli.arguments import task_arguments


@click.command("list")
@task_arguments
def command(arguments: dict[str, object]) -> None:
    """List the guides and equation sets, and where each comes from.

    Add -T plugin=mine.py to include a plugin that is not installed.
    """
    import inspect

    from inquiry_eval.lab.settings import Settings
    from inquiry_eval.plugins.catalogue import Catalogue, Entry

    catalogue = Catalogue(Settings.read(arguments).plugin)
    entries: list[tuple[str, Entry[Any]]] = [*catalogue.guides.items(), *catalogue.sets.items()]
    names, owners = max(len(name) for name, _ in entries), max(len(str(entry.owner)) for _, entry in entries)
    for title, listed in (
        ("Guides (-T guide=)", catalogue.guides),
        ("\nEquation sets (-T equations=)", catalogue.sets),
    ):
        click.echo(title)
        for name, entry in listed.items():
            parameters = (
                list(inspect.signature(entry.value).parameters.values())[1:] if callable(entry.value) else []
            )
            options = ", ".join(
                one.name if one.default is one.empty else f"{one.name}={one.default}" for one in parameters
            )
            about = entry.description + (f" Options: {options}." if options else "")
            click.echo(f"  {name:<{names}}  {entry.owner!s:<{owners}}  {about}".rstrip())
    for name, why in catalogue.broken.items():
        click.echo(f"\nBroken plugin {name}: {why}")
