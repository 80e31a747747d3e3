"""`inquiry study`: plan and run a grid of models, guides and task arguments."""

import math
import shlex
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from inquiry_eval.errors import InquiryError

if TYPE_CHECKING:
    from rich.console import Console

    from inquiry_eval.study.spec.study_file import Study

_AT_CAP = 3
_INTERRUPTED = 130


@click.group("study")
def command() -> None:
    """Plan and run a grid of models, guides and task arguments."""


def _study_options(function: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.argument("file", type=click.Path(path_type=Path)),
        click.option("--log-dir", metavar="DIR", help="Where the logs go.  [default: logs/STUDY_NAME]"),
        click.option(
            "--model",
            "models",
            metavar="MODEL",
            multiple=True,
            help="Replaces the file's models; repeatable. One that the file lists keeps its settings.",
        ),
        click.option(
            "--limit", type=click.IntRange(1), metavar="N", help="Only each cell's first N equations."
        ),
        click.option(
            "--max-cost",
            type=click.FloatRange(0),
            metavar="DOLLARS",
            help="Stop when the study has spent this much, over all its runs. Needs `prices` in the file.",
        ),
    )
    for option in reversed(options):
        function = option(function)
    return function


@command.command()
@_study_options
@click.option(
    "--workers",
    type=click.IntRange(1, 256),
    default=1,
    metavar="N",
    help="Run N cells at once, as processes.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run the cells on this Dask cluster.")
def run(workers: int, scheduler: str | None, **choices: Any) -> None:
    """Run the study in FILE, or what is left of it.

    Exits with 1 if a cell failed, 3 at the cap on cost, and 130 if interrupted. Run it again to go on.
    """
    from inquiry_eval.study.running.display import say
    from inquiry_eval.study.running.outcome import print_summary
    from inquiry_eval.study.running.runner import run_study
    from inquiry_eval.study.store.ledger import holds_other_cells

    study, log_dir = _read(**choices)
    console = _console()
    earlier_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)  # as Slurm ends a job
    try:
        outcome = run_study(study, log_dir, workers, scheduler, console)
    finally:
        signal.signal(signal.SIGTERM, earlier_handler)
    print_summary(console, outcome)
    if outcome.was_interrupted:
        say(console, "Stopped. Finished episodes are kept. The same command runs the rest.")
        sys.exit(_INTERRUPTED)
    if outcome.stopped_at_cap:
        say(console, "Stopped at the cap. Finished episodes are kept. A higher --max-cost runs the rest.")
        sys.exit(_AT_CAP)
    if outcome.errors:
        say(console, "Finished episodes are kept. The same command runs the rest.")
        sys.exit(1)
    has_surplus = any(outcome.tally(cell).surplus for cell in outcome.cells)
    if has_surplus or holds_other_cells(outcome.cells, log_dir):
        say(console, "The folder also holds episodes from earlier runs, and a report counts those too.")
    say(console, f"Next: inquiry report {shlex.quote(str(log_dir))} --out report")


@command.command()
@_study_options
@click.option(
    "--reply-tokens",
    type=click.IntRange(1, 10**6),
    default=60,
    show_default=True,
    metavar="N",
    help="The length of a usual reply.",
)
def plan(reply_tokens: int, **choices: Any) -> None:
    """Show the cells of FILE, their cost, and what they could detect.

    Calls no model.
    """
    from inquiry_eval.study.cost.plan import print_plan

    print_plan(_console(), *_read(**choices), reply_tokens)


def _read(
    file: Path, log_dir: str | None, models: tuple[str, ...], limit: int | None, max_cost: float | None
) -> tuple["Study", Path]:
    """Returns the study and its log folder."""
    from dotenv import find_dotenv, load_dotenv

    from inquiry_eval.study.spec.cells import file_name
    from inquiry_eval.study.spec.study_file import read_study

    if log_dir and "://" in log_dir:
        raise InquiryError(
            "--log-dir must be a folder on this machine or on mounted storage, not an address."
        )
    if max_cost is not None and not math.isfinite(max_cost):
        raise InquiryError("--max-cost must be a number of dollars, such as 20.")
    # Inspect loads .env too, but the workers run in the study file's folder, and might miss it.
    load_dotenv(find_dotenv(usecwd=True))
    study = read_study(file, models, limit, max_cost)
    return study, Path(log_dir).expanduser() if log_dir else Path("logs", file_name(study.name))


def _console() -> "Console":
    from rich.console import Console

    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 200  # a file has no edge at which to fold the names
    return console
