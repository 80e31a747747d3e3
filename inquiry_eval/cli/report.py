"""`inquiry report`."""

import os
from pathlib import Path

import click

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
    "By default il; for gil also il_ver; for a plugin's guide, gil.",
)
def command(logs: tuple[str, ...], out: Path, baselines: tuple[str, ...]) -> None:
    """Write a report on LOGS: folders of logs, or single ones.

    It is one HTML page, each table as CSV and LaTeX, and each figure as PDF and PNG. No model is called.
    """
    from inquiry_eval.report.output import check_folder, write_report
    from inquiry_eval.report.results import read_results
    from inquiry_eval.report.sections.coverage import summary

    check_folder(out)
    results = read_results(logs, workers=min(_MOST_WORKERS, os.cpu_count() or 1))
    for note in results.notes:
        click.echo(f"Note: {note}", err=True)
    page = write_report(results, out, baselines)
    click.echo(f"{summary(results.conditions)}\nWrote {click.format_filename(page)}")
