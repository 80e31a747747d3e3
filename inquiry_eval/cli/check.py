"""The command `inquiry check`, which checks a plugin or an equation file."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from inquiry_eval import limits
from inquiry_eval.cli.arguments import task_arguments
from inquiry_eval.errors import InquiryError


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
        for line in run_checks(target, arguments, _watchdog):
            click.echo(f"ok  {line}")


class _Stuck(BaseException):
    """Not an Exception, so that a guide's own `except Exception` cannot swallow it."""


def _interrupt(*_: object) -> None:
    raise _Stuck


@contextmanager
def _watchdog() -> Iterator[None]:
    """Stops a guide that loops. It takes a signal, so only our own command may use it. Windows has none."""
    if not hasattr(signal, "setitimer"):
        yield
        return
    earlier = signal.signal(signal.SIGVTALRM, _interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, limits.GUIDE_CPU_SECONDS)
    try:
        yield
    except _Stuck:
        raise InquiryError(
            f"The check took {limits.GUIDE_CPU_SECONDS:g} s of CPU time. The guide may loop with no move."
        ) from None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
