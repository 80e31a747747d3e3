"""`inquiry serve`."""

import gc
import socket
from pathlib import Path
from typing import Any

import click

from inquiry_eval import limits
from inquiry_eval.cli.arguments import task_arguments
from inquiry_eval.errors import InquiryError


@click.command("serve", context_settings={"show_default": True})
@click.argument("guide", default="gil")
@task_arguments
@click.option("--port", default=8765, type=click.IntRange(0, 65535), help="0 picks a free one.")
@click.option(
    "--log-dir",
    default="logs/serve",
    type=click.Path(file_okay=False),
    help="Where the logs and journals go. Give the same one again to go on.",
)
@click.option("--episodes", default=4, type=click.IntRange(1), help="The most equations for each player.")
@click.option("--cohort", default="cohort", help="People are logged as the model human/COHORT.")
@click.option("--max-players", default=limits.PLAYERS, type=click.IntRange(1), help="People and agents.")
@click.option("--host", default="127.0.0.1", help="The address to bind. Any other needs a join code.")
@click.option("--join-code", envvar="INQUIRY_JOIN_CODE", show_envvar=True, help="What players give to join.")
@click.option("--allow-host", multiple=True, help="A host name that players use. May be repeated.")
def command(
    guide: str,
    arguments: dict[str, Any],
    port: int,
    log_dir: str,
    episodes: int,
    cohort: str,
    max_players: int,
    host: str,
    join_code: str | None,
    allow_host: tuple[str, ...],
) -> None:
    """Serve GUIDE to people in a browser and to agents over MCP, and keep ordinary Inspect logs."""
    from inquiry_eval.serve.door import Door

    door = Door(host, join_code, allow_host)
    if "://" in log_dir:
        raise InquiryError("--log-dir must be a folder on this machine, since it holds the journals.")

    import uvicorn
    from filelock import FileLock, Timeout

    from inquiry_eval.inspect_ext.building.assembly import build_lab
    from inquiry_eval.serve.app import HAS_MCP, NO_MCP, create_app
    from inquiry_eval.serve.room import Room, check_servable

    lab, folder = build_lab(guide, arguments), Path(log_dir).expanduser()
    check_servable(lab)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with (
            FileLock(folder / ".lock", timeout=0),
            socket.create_server((host, port), family=family) as bound,
        ):
            app = create_app(Room(lab, folder, cohort, episodes, max_players), door, arguments)
            bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            url = f"http://{f'[{host}]' if ':' in host else host}:{bound.getsockname()[1]}"
            click.echo(f"People: {url}/")
            click.echo(f"Agents: {url}/mcp" if HAS_MCP else NO_MCP)
            click.echo(f"Ctrl-C stops. For the results, run: inquiry report {log_dir}")
            # An access log would hold the players' addresses.
            config = uvicorn.Config(app, access_log=False, log_level="warning", timeout_graceful_shutdown=5)
            gc.freeze()  # a collection of all that was imported would hold every player up for 100 ms
            uvicorn.Server(config).run([bound])
    except Timeout:
        raise InquiryError(f"Another server is using {log_dir}. Give another --log-dir.") from None
    except OSError as error:
        raise InquiryError(f"The server cannot start: {error}") from error
    except KeyboardInterrupt:
        click.echo(f"Stopped. The logs are in {log_dir}.")
