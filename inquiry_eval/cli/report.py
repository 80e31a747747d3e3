"""The command `inquiry report`."""

import os
from pathlib import Path

import click

from inquiry_eval.errors import InquiryError

_MOST_WORKERS = 4


@click.command("report")
@click.argument("logs", nargs=-1, required=True)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="report",
    show_default=True,
    help="The folder for the page, the tables and the figures.",
)
@click.option(
    "--baseline",
    "baselines",
    multiple=True,
    metavar="[GUIDE=]BASELINE",
    help="What every guide, or one guide, is measured against. May be repeated. "
    "By default il_matched and il for a guided run, and il for a free one.",
)
@click.option(
    "--name",
    "names",
    multiple=True,
    metavar="OLD=NEW",
    help="Shows a model, by its id or label, or a guide under another name. May be repeated.",
)
def command(logs: tuple[str, ...], out: Path, baselines: tuple[str, ...], names: tuple[str, ...]) -> None:
    """Write a report on LOGS: folders of logs, or single ones.

    It is one HTML page, each table as CSV and LaTeX, and each figure as PDF and PNG. No model is called.
    """
    from inquiry_eval.report.data.results import read_results
    from inquiry_eval.report.render.output import check_folder, write_report
    from inquiry_eval.report.sections.coverage import summary
    from inquiry_eval.report.sections.findings import gap_notes
    from inquiry_eval.report.stats.baselines import pair_up

    check_folder(out)
    workers, display = min(_MOST_WORKERS, os.cpu_count() or 1), dict(map(_old_and_new, names))
    results = read_results(logs, workers, display, with_profiles=True)
    pairing = pair_up(results.conditions, baselines)
    for note in results.notes + gap_notes(pairing):
        click.echo(f"Note: {note}", err=True)
    options = [f"--baseline={one}" for one in baselines] + [f"--name={one}" for one in names]
    page = write_report(results, out, pairing, options)
    click.echo(f"{summary(results)}\nWrote {click.format_filename(page)}")


def _old_and_new(choice: str) -> tuple[str, str]:
    old, _, new = (part.strip() for part in choice.partition("="))
    if not old or not new:
        raise InquiryError(f"--name takes OLD=NEW, such as gil=Guided, not {choice!r}.")
    return old, new
