"""The command `inquiry export`, which writes episodes as chats for fine-tuning."""

import json
from pathlib import Path

import click

from inquiry_eval.errors import InquiryError

_OUTCOMES = ("correct", "incorrect", "unreadable", "missing")


@click.command("export")
@click.argument("logs", nargs=-1, required=True)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="episodes.jsonl",
    show_default=True,
    help="The file to write. It must not exist yet.",
)
@click.option(
    "--outcome",
    "outcomes",
    type=click.Choice([*_OUTCOMES, "all"]),
    multiple=True,
    default=["correct"],
    show_default=True,
    help="Which episodes to take. May be repeated.",
)
def command(logs: tuple[str, ...], out: Path, outcomes: tuple[str, ...]) -> None:
    """Write the episodes in LOGS as chat JSON Lines, for fine-tuning.

    LOGS are folders of logs, or single ones. TRL's SFTTrainer loads the file as it is.
    """
    from inquiry_eval.report.data.logs import find_logs
    from inquiry_eval.training.export import chats_in

    found, notes = find_logs(logs)
    for note in notes:
        click.echo(f"Note: {note}", err=True)
    chosen, written = _OUTCOMES if "all" in outcomes else outcomes, 0
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("x", encoding="utf-8") as file:
            for log in found:
                protocol = log.provenance["settings"]["protocol"]
                for row in chats_in(log.location, chosen, protocol):
                    file.write(json.dumps(row) + "\n")
                    written += 1
    except OSError as error:
        raise InquiryError(f"Cannot write {out}: {error.strerror}. Choose another --out.") from None
    if not written:
        out.unlink()
        raise InquiryError(f"No episode in the logs has the outcome {' or '.join(chosen)}.")
    click.echo(f"Wrote {written:,} chats to {click.format_filename(out)}")
