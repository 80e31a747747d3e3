"""The commands `inquiry labels export` and `inquiry labels agree`."""

from pathlib import Path

import click


@click.group("labels")
def command() -> None:
    """Check the labels of Thoughts against people's."""


@command.command()
@click.argument("logs", metavar="LOGS...", nargs=-1, required=True)
@click.option(
    "--out", type=click.Path(path_type=Path), default="labels.csv", show_default=True, help="The sheet."
)
@click.option(
    "--count", type=click.IntRange(1), default=100, show_default=True, help="How many Thoughts to draw."
)
@click.option("--seed", type=int, default=0, show_default=True, help="Another seed draws another sample.")
def export(logs: tuple[str, ...], out: Path, count: int, seed: int) -> None:
    """Write a blind sample of the Thoughts in LOGS (files or folders), to label in a spreadsheet."""
    from inquiry_eval.analysis.judging import RUBRIC
    from inquiry_eval.report.data.logs import find_logs
    from inquiry_eval.spot_check.sample import export_sample, key_path

    found, notes = find_logs(logs)
    for note in notes:
        click.echo(f"Note: {note}", err=True)
    written = export_sample([log.location for log in found], out, count, seed)
    click.echo(f"Wrote {written} Thoughts to {out}. Keep {key_path(out)} from whoever labels them.")
    click.echo(
        f"Fill in these columns, the last three with yes or no:\n\n{RUBRIC}\n\n"
        f"Then run: inquiry labels agree {out}"
    )


@command.command()
@click.argument("sheet", type=click.Path(path_type=Path))
@click.option(
    "--key", type=click.Path(path_type=Path), help="The key. The default is NAME.key.json beside SHEET."
)
def agree(sheet: Path, key: Path | None) -> None:
    """Give Cohen's kappa and the confusion table for a filled-in SHEET (CSV, xlsx, xls or ods)."""
    from inquiry_eval.spot_check.agreement import confusion_table, kappa, paired_labels
    from inquiry_eval.spot_check.sample import key_path

    pairs_by_field, total = paired_labels(sheet, key or key_path(sheet))
    for field, pairs in pairs_by_field.items():
        if pairs:
            agreed = sum(left == right for left, right in pairs) / len(pairs)
            click.echo(
                f"{field}: kappa {kappa(pairs):.3f}, {agreed:.1%} agree, on {len(pairs)} of {total} Thoughts"
            )
            click.echo(confusion_table(pairs) + "\n")
